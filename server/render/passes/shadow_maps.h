// Draws our own shadow maps. Filament's know no point lights, softness or darkness, and its
// cascades would take a frame past the draws that it survives.
#pragma once

#include "server/render/passes/scene_pass.h"

namespace scenecast::render {

class ShadowMaps {
 public:
  ShadowMaps(Engine& engine, ScenePass& scene_pass) : engine_(engine), scene_pass_(scene_pass) {}

  // It fits each map to its casters. It stops if the budget does not allow all that it is asked.
  void Draw(batch::ShadowPlan& plan, const batch::CullView& camera, UploadBudget& budget);
  // Null if none has been drawn. All scenes share it.
  const filament::Texture* texture() const { return maps_.get(); }
  void Clear();

 private:
  Engine& engine_;
  ScenePass& scene_pass_;
  Engine::Owned<filament::Texture> maps_;
  Engine::Owned<filament::Texture> depth_;
  std::vector<Engine::Owned<filament::RenderTarget>> layers_;
};

}  // namespace scenecast::render
