// The fog volume component.
#pragma once

#include <optional>

#include "server/model/record.h"

namespace scenecast::v1 {
class FogVolume;
}

namespace scenecast::scene {

inline constexpr Quantity kFogVolumes{&Limits::max_fog_volumes, "fog volumes in the scene"};

// As in fog.proto.
struct FogVolume : Component {
  struct Noise {
    float amount = 1;
    double size = 1;
    glm::dvec3 velocity{0};
  };

  bool sphere = false;
  glm::dvec3 size{1};
  float density = 1;
  float blend = 0;
  // Linear.
  std::optional<glm::vec3> color;
  std::optional<Noise> noise;

  Footprint footprint() const override { return {.fixture = true}; }
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kFogVolumes, 1);
  }
};

absl::StatusOr<FogVolume> CompileFogVolume(const v1::FogVolume& message);

}  // namespace scenecast::scene
