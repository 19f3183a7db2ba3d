// The light component.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Light;
}

namespace scenecast::scene {

struct Lamp : Part, assets::Light {
  bool cast_shadows = false;

  Footprint footprint() const override;
};

// Its range, or if it has none the distance at which it no longer shows.
float ReachOf(const assets::Light& light);

absl::StatusOr<Lamp> CompileLamp(const v1::Light& light);

}  // namespace scenecast::scene
