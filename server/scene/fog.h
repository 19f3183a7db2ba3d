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
};

absl::StatusOr<Fog> CompileFog(const v1::Fog& message);

// The fog of one frame. For a distance d, weighted by height, let x = (d - start) * rate. The share
// of fog is then x, 1 - exp(-x) or 1 - exp(-x * x) by the mode, clamped from 0 to 1.
struct FrameFog {
  Fog::Mode mode = Fog::Mode::kLinear;
  glm::vec3 color{0};
  double start = 0;
  double rate = 0;
  // The weight of a point that is y above the camera is exp(thickening - falloff * y).
  double thickening = 0;
  double falloff = 0;
};

struct Settings;
struct Viewpoint;

// Nothing if the frame has no fog.
std::optional<FrameFog> FogOf(const Viewpoint& viewpoint, const Settings& settings);

}  // namespace scenecast::scene
