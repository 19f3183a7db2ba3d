// The light component.
#pragma once

#include "server/scene/record.h"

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

struct Lamp : Part, assets::Light {
  // Empty if it casts none.
  std::optional<ShadowSettings> shadow;
  uint32_t layer_mask = UINT32_MAX;
  // May be null.
  assets::ImageRef texture;

  Footprint footprint() const override;
};

// Its range, or if it has none the distance at which it no longer shows.
float ReachOf(const assets::Light& light);

absl::StatusOr<Lamp> CompileLamp(const v1::Light& light, assets::AssetCache& cache);

}  // namespace scenecast::scene
