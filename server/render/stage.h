// What the systems of one scene draw into.
#pragma once

#include <filament/Scene.h>

#include "server/render/engine.h"
#include "server/render/gpu_assets.h"

namespace scenecast::render {

struct Stage {
  Engine& engine;
  GpuAssets& gpu_assets;
  Engine::Owned<filament::Scene> scene;
  // Filament works in floats, so everything is placed relative to this point near the camera.
  glm::dvec3 origin{0};

  glm::dmat4 FromWorld(glm::dmat4 world_from_thing) const {
    world_from_thing[3] -= glm::dvec4(origin, 0);
    return world_from_thing;
  }
};

// An entity that is in a stage's scene while it lives.
class StagedEntity {
 public:
  explicit StagedEntity(const Stage& stage) : scene_(*stage.scene), entity_(stage.engine) {
    scene_.addEntity(*entity_);
  }
  StagedEntity(const StagedEntity&) = delete;
  ~StagedEntity() { scene_.remove(*entity_); }

  utils::Entity operator*() const { return *entity_; }

 private:
  filament::Scene& scene_;
  OwnedEntity entity_;
};

}  // namespace scenecast::render
