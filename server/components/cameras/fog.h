// The fog of a camera, or a scene's default.
#pragma once

#include <optional>

#include <absl/status/statusor.h>
#include <glm/glm.hpp>

namespace scenecast::v1 {
class Fog;
}

namespace scenecast::scene {

// What is empty follows the camera or the background.
struct Fog {
  enum class Mode { kLinear, kExp, kExp2 };

  bool enabled = true;
  Mode mode = Mode::kLinear;
  std::optional<double> near;
  std::optional<double> far;
  std::optional<double> density;
  // Linear.
  std::optional<glm::vec3> color;
  double height = 0;
  double height_falloff = 0;
  float scattering = 0;
  // Empty if it was left out.
  std::optional<float> anisotropy{};
};

absl::StatusOr<Fog> CompileFog(const v1::Fog& message);

}  // namespace scenecast::scene
