#include "server/scene/lamp.h"

#include "scenecast/v1/light.pb.h"
#include "server/scene/values.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

// A white surface under this much light is a third of a level above black.
constexpr float kInvisibleLux = 3e-4F;

}  // namespace

Footprint Lamp::footprint() const {
  return type == Type::kDirectional ? Footprint{.directional_lights = 1}
                                    : Footprint{.local_lights = 1};
}

float ReachOf(const assets::Light& light) {
  return light.range > 0 ? light.range
                         : std::max(0.01F, std::sqrt(light.intensity / kInvisibleLux));
}

absl::StatusOr<Lamp> CompileLamp(const v1::Light& light) {
  Lamp lamp;
  if (light.type() == v1::LIGHT_TYPE_DIRECTIONAL) lamp.type = Lamp::Type::kDirectional;
  if (light.type() == v1::LIGHT_TYPE_SPOT) lamp.type = Lamp::Type::kSpot;
  if (light.has_color()) lamp.color = ToLinear(light.color());
  if (light.has_intensity()) lamp.intensity = light.intensity();
  lamp.range = light.range();

  const float outer = light.has_outer_cone_degrees() ? light.outer_cone_degrees() : 45;
  if (light.inner_cone_degrees() >= outer) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "inner_cone_degrees",
                            fmt::format("is {}; it must be below outer_cone_degrees, {}",
                                        light.inner_cone_degrees(), outer));
  }
  lamp.inner_cone = glm::radians(light.inner_cone_degrees());
  lamp.outer_cone = glm::radians(outer);

  lamp.cast_shadows = light.cast_shadows();
  if (lamp.cast_shadows && lamp.type != Lamp::Type::kDirectional) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "cast_shadows",
                            "is true; only a directional light can cast shadows");
  }
  return lamp;
}

}  // namespace scenecast::scene
