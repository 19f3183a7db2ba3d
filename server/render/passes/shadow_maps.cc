#include "server/render/passes/shadow_maps.h"

namespace scenecast::render {

void ShadowMaps::Draw(batch::ShadowPlan& plan, const batch::CullView& camera,
                      UploadBudget& budget) {
  if (plan.maps.empty()) return;
  if (maps_ == nullptr || maps_->getWidth() != plan.side || layers_.size() < plan.layers) {
    Clear();
    const image::Size size{plan.side, plan.side};
    maps_ = NewAttachment(engine_, size, Format::R32F, filament::Texture::Sampler::SAMPLER_2D_ARRAY,
                          plan.layers);
    depth_ = NewAttachment(engine_, size, Format::DEPTH32F);
    while (layers_.size() < plan.layers)
      layers_.push_back(NewRenderTarget(engine_, maps_.get(), depth_.get(), layers_.size()));
  }
  std::vector<bool> cleared(plan.layers);
  for (batch::ShadowMap& map : plan.maps) {
    const batch::FramePlan& casters = scene_pass_.Prepare(camera, map.view, {}, budget);
    if (budget.backlog() > 0) return;
    map.empty = casters.draws.empty();
    if (map.empty) continue;
    map.sways = casters.sways;
    map.choices = casters.choices;
    assets::Bounds bounds;
    for (const batch::Draw& draw : casters.draws) bounds.Add(draw.bounds, glm::dmat4(1));
    batch::FitToCasters(bounds, map.view);
    scene_pass_.Narrow(map.view);
    scene_pass_.Paint(Pass::kReceivers,
                      {layers_[map.layer].get(), map.view.size, map.corner,
                       cleared[map.layer] ? std::nullopt : std::optional(glm::vec4(0))});
    cleared[map.layer] = true;
  }
}

void ShadowMaps::Clear() {
  layers_.clear();
  maps_ = nullptr;
  depth_ = nullptr;
}

}  // namespace scenecast::render
