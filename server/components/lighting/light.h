// The light component.
#pragma once

#include "server/model/record.h"

namespace scenecast::v1 {
class Light;
}

namespace scenecast::scene {

// As light.proto's Shadow.
struct ShadowSettings {
  // As lighting.glsl counts them.
  enum class Filter : uint32_t { kHard, kSmooth, kSoft };

  uint32_t cascades = 1;
  double distance = HUGE_VAL;
  float darkness = 1;
  uint32_t map_size = 2048;
  float bias = 0;
  float normal_bias = 1.5;
  Filter filter = Filter::kSmooth;
  // The tangent of half a directional light's angle, or another's radius.
  float softness = 0;
  float contact = 0;
};

inline constexpr Quantity kDirectionalLights{&Limits::max_directional_lights,
                                             "directional lights in the scene"};
inline constexpr Quantity kLocalLights{&Limits::max_local_lights,
                                       "point and spot lights in the scene"};

struct Light : Component, assets::Light {
  // Empty if it casts none.
  std::optional<ShadowSettings> shadow;
  uint32_t layer_mask = UINT32_MAX;
  // May be null.
  assets::ImageRef texture;
  // The texture is that of a LightProfile, and the intensity is the most in any direction.
  bool has_profile = false;
  float fog_intensity = 1;

  Footprint footprint() const override { return {.fixture = true}; }
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(type == Type::kDirectional ? kDirectionalLights : kLocalLights, 1);
  }
};

// Its range, or if it has none the distance at which it no longer shows.
float ReachOf(const assets::Light& light);

absl::StatusOr<Light> CompileLight(const v1::Light& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
