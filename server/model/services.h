// What all scenes share. It outlives them.
#pragma once

#include "server/assets/asset_cache.h"

namespace scenecast::store {
class Store;
}

namespace scenecast::telemetry {
struct Timings;
}

namespace scenecast::scene {

struct Services {
  const Limits& limits;
  assets::AssetCache& assets;
  TimeSource now = SteadyNow;
  // Each of these may be null.
  store::Store* store = nullptr;
  MemoryBudget* scene_memory = nullptr;
  MemoryBudget* history_memory = nullptr;
  telemetry::Timings* timings = nullptr;
  // Whether the scenes in the store keep their history there.
  bool stores_history = true;
};

}  // namespace scenecast::scene
