// What one scene is drawn in. Filament works in floats, so its camera stays at its origin, and all
// else is placed relative to that.
#pragma once

#include <filament/Scene.h>

#include "server/render/filament/engine.h"

namespace scenecast::render {

struct FilamentScene {
  Engine& engine;

  Engine::Owned<filament::Scene> scene;
};

// An entity that is in a stage's scene while it lives.
class StagedEntity {
 public:
  explicit StagedEntity(const FilamentScene& stage) : scene_(*stage.scene), entity_(stage.engine) {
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
