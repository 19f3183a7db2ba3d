// Where the renderer gets a scene from.
#pragma once

#include <functional>

#include "server/assets/asset_cache.h"
#include "server/simulation/delta.h"

namespace scenecast::render {

// Thread-safe.
class SceneFeed {
 public:
  virtual ~SceneFeed() = default;

  // As PublishedState::Follow. Only the latest result is in use.
  virtual std::function<scene::Delta()> Follow() = 0;
  virtual assets::AssetCache& assets() const = 0;
  virtual const Limits& limits() const = 0;
  // As in scene::Totals.
  virtual uint64_t geometry_bytes() const = 0;
  // Whether it has views, whose frames may be picked in.
  virtual bool observed() const = 0;
  // Once this is false, the renderer lets go of it.
  virtual bool open() const = 0;
};

}  // namespace scenecast::render
