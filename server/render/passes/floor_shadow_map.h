// The shadow that one scene casts on its unseen floor. It is kept until a caster changes.
#pragma once

#include "server/batch/cull_view.h"
#include "server/render/filament/upload_budget.h"
#include "server/render/passes/pass_options.h"

namespace scenecast::render {

class ResidentScene;
struct RenderResources;

class FloorShadowMap {
 public:
  // Nothing if the scene has no such shadow, or the budget did not allow all that was asked. With
  // `quick`, one that has to be drawn is coarse.
  std::optional<FloorSquare> Update(ResidentScene& resident, const batch::CullView& camera,
                                    bool quick, RenderResources& resources, UploadBudget& budget);
  bool coarse() const { return coarse_; }
  // It rises whenever the map changes.
  uint64_t version() const { return version_; }

 private:
  // All that it depends on.
  std::string key_;
  TargetRef occlusion_;
  FloorSquare square_;
  bool coarse_ = false;
  uint64_t version_ = 0;
};

}  // namespace scenecast::render
