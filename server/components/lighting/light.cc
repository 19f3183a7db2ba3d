#include "server/components/lighting/light.h"

#include <bit>
#include <numbers>

#include "scenecast/v1/light.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A white surface under this much light is a third of a level above black.
constexpr float kInvisibleLux = 3e-4F;
// As light.proto bounds it.
constexpr float kMostIntensity = 1e9F;

absl::StatusOr<ShadowSettings> CompileShadow(const v1::Light& light, Light::Type type,
                                             const glm::vec2& size) {
  using Filter = ShadowSettings::Filter;
  const v1::Shadow& in = light.shadow();
  const bool sun = type == Light::Type::kDirectional;
  if (sun ? in.has_light_radius() : in.cascades() > 1 || in.has_sun_degrees()) {
    const char* other = in.has_sun_degrees() ? "shadow.sun_degrees" : "shadow.cascades";
    return wire::FieldError(v1::REASON_INVALID_VALUE, sun ? "shadow.light_radius" : other,
                            sun ? "is set; a directional light takes sun_degrees"
                                : "is set; it is for a directional light");
  }
  const bool rectangle = type == Light::Type::kRectangle;
  const float radius = rectangle ? std::sqrt(size.x * size.y / std::numbers::pi_v<float>) : 0.1F;
  Filter filter =
      rectangle || in.has_sun_degrees() || in.has_light_radius() ? Filter::kSoft : Filter::kSmooth;
  if (in.filter() != v1::SHADOW_FILTER_UNSPECIFIED) filter = static_cast<Filter>(in.filter() - 1);
  const uint32_t local_size = type == Light::Type::kSpot ? 1024 : 512;
  return ShadowSettings{.cascades = FIELD_OR(in, cascades, 1),
                        .distance = FIELD_OR(in, distance, HUGE_VAL),
                        .darkness = FIELD_OR(in, darkness, 1),
                        .map_size = std::bit_ceil(FIELD_OR(in, map_size, sun ? 2048 : local_size)),
                        .bias = in.bias(),
                        .normal_bias = FIELD_OR(in, normal_bias, 1.5F),
                        .filter = filter,
                        .softness = sun ? std::tan(glm::radians(FIELD_OR(in, sun_degrees, 2)) / 2)
                                        : FIELD_OR(in, light_radius, radius),
                        .contact = in.contact()};
}

absl::Status AddProfile(const v1::Light& message, assets::AssetCache& cache, Light& light) {
  if (light.type != Light::Type::kPoint && light.type != Light::Type::kSpot)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "ies",
                            "is set; only a point or a spot light takes one");
  if (message.has_texture())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "ies", "is set with texture; give only one");
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadLightProfile(message.ies()));
  light.texture = loaded.profile->image;
  light.has_profile = true;
  light.intensity *= loaded.profile->candelas;
  if (light.intensity <= kMostIntensity) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, "intensity",
                          fmt::format("times the file's {} candela is over {}",
                                      loaded.profile->candelas, kMostIntensity));
}

}  // namespace

float ReachOf(const assets::Light& light) {
  return light.range > 0 ? light.range
                         : std::max(0.01F, std::sqrt(light.intensity / kInvisibleLux)) +
                               2 * glm::length(light.size);
}

absl::StatusOr<Light> CompileLight(const v1::Light& message, assets::AssetCache& cache) {
  Light light;
  if (message.type() == v1::LIGHT_TYPE_DIRECTIONAL) light.type = Light::Type::kDirectional;
  if (message.type() == v1::LIGHT_TYPE_SPOT) light.type = Light::Type::kSpot;
  if (message.type() == v1::LIGHT_TYPE_RECTANGLE) {
    light.type = Light::Type::kRectangle;
    light.size = message.has_size() ? glm::vec2(ToGlm(message.size())) : glm::vec2(1);
  } else if (message.has_size()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "size", "is set; only a rectangle has one");
  }
  if (message.has_color()) light.color = ToLinear(message.color());
  if (message.has_intensity()) light.intensity = message.intensity();
  light.range = message.range();
  light.fog_intensity = FIELD_OR(message, fog_intensity, 1);

  const float outer = message.has_outer_cone_degrees() ? message.outer_cone_degrees() : 45;
  if (message.inner_cone_degrees() >= outer) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "inner_cone_degrees",
                            fmt::format("is {}; it must be below outer_cone_degrees, {}",
                                        message.inner_cone_degrees(), outer));
  }
  light.inner_cone = glm::radians(message.inner_cone_degrees());
  light.outer_cone = glm::radians(outer);

  if (message.has_layer_mask()) light.layer_mask = message.layer_mask();
  if (FIELD_OR(message, cast_shadows, message.has_shadow())) {
    ASSIGN_OR_RETURN(light.shadow, CompileShadow(message, light.type, light.size));
  }
  if (message.has_ies()) RETURN_IF_ERROR(AddProfile(message, cache, light));
  if (!message.has_texture()) return light;
  if (light.type != Light::Type::kSpot)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "texture",
                            "is set; only a spot projects one");
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadImage(message.texture()));
  light.texture = loaded.image;
  return light;
}

}  // namespace scenecast::scene
