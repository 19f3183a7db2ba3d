// The shadow maps of one scene. Filament's know no point lights, softness or darkness, and are
// drawn again for every frame.
#pragma once

#include "server/batch/shadow_plan.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/filament/upload_budget.h"
#include "server/replica/replica.h"

namespace scenecast::render {

class ScenePass;

// A map is kept for as long as its view stays the same, and only what changed in it is drawn again.
class ShadowMaps {
 public:
  ShadowMaps(Engine& engine, const scene::Replica& replica, const batch::ItemStore& items)
      : engine_(engine), replica_(replica), items_(items) {}

  // Returns whether any has coarser meshes, which only a camera with an error allows. It stops if
  // the budget does not allow all that it is asked.
  bool Draw(const batch::ShadowPlan& plan, const batch::CullView& camera, ScenePass& scene_pass,
            PassExecutor& executor, UploadBudget& budget);
  // Null if none has been drawn.
  const Texture* texture() const { return maps_.get(); }
  // How many maps have been drawn, wholly or in part.
  uint64_t TakeDrawCount() { return std::exchange(drawn_, 0); }

 private:
  struct Kept {
    // All that it depends on, but for its casters. Empty if it cannot be kept.
    std::string key;
    // As in its FramePlan.
    uint64_t choices = 0;
    // The end and the shapes of the scene's ChangeLog when it was drawn.
    uint64_t drawn_at = 0;
    uint64_t shapes = 0;
    // The error that it was drawn with, if that made it coarser.
    float error = 0;
  };

  std::string KeyOf(const batch::ShadowMap& map) const;
  void Update(const batch::ShadowMap& map, const batch::CullView& camera, ScenePass& scene_pass,
              PassExecutor& executor, UploadBudget& budget, Kept& kept);

  Engine& engine_;
  const scene::Replica& replica_;
  const batch::ItemStore& items_;
  Engine::Owned<Texture> maps_;
  Engine::Owned<Texture> depth_;
  // One for each map of the last plan, and then for those of its faded casters.
  std::vector<Kept> kept_;
  uint64_t drawn_ = 0;
};

}  // namespace scenecast::render
