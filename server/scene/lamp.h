// The light component.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Light;
}

namespace scenecast::scene {

struct Lamp : Part {
  enum class Type { kDirectional, kPoint, kSpot };

  Type type = Type::kPoint;
  // Linear.
  glm::vec3 color{1};
  // Lux or candela.
  float intensity = 1;
  // Metres. Where the scene gives none, the distance at which the light no longer shows.
  float range = 0;
  // Radians from the axis.
  float inner_cone = 0;
  float outer_cone = 0;
  bool cast_shadows = false;

  Footprint footprint() const override;
};

absl::StatusOr<Lamp> CompileLamp(const v1::Light& light);

}  // namespace scenecast::scene
