// The renderer's copy of one scene. It is a cache: dropping it loses nothing.
#pragma once

#include "server/render/light_system.h"
#include "server/render/surface_system.h"
#include "server/scene/scene.h"

namespace scenecast::render {

class ResidentScene {
 public:
  ResidentScene(Engine& engine, GpuAssets& gpu_assets, std::shared_ptr<scene::Scene> source);

  struct Synced {
    scene::Viewpoint viewpoint;
    // How many nodes had to be looked at.
    size_t nodes = 0;
  };
  // Brings the copy up to the scene's present state, as `shot` sees it.
  Synced Sync(const std::shared_ptr<const scene::Shot>& shot);

  const scene::Scene& source() const { return *source_; }
  const scene::Replica& replica() const { return replica_; }
  const Stage& stage() const { return stage_; }
  SurfaceSystem& surfaces() { return surfaces_; }
  Instant last_synced() const { return last_synced_; }

 private:
  std::shared_ptr<scene::Scene> source_;
  std::function<scene::Delta()> take_changes_;
  scene::Replica replica_;
  Stage stage_;
  SurfaceSystem surfaces_;
  LightSystem lights_;
  Instant last_synced_;
};

}  // namespace scenecast::render
