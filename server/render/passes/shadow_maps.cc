#include "server/render/passes/shadow_maps.h"

#include "server/render/passes/frame_cache_key.h"
#include "server/render/passes/scene_pass.h"

namespace scenecast::render {

std::string ShadowMaps::KeyOf(const batch::ShadowMap& map) const {
  std::string key;
  if (map.empty || map.unsteady || items_.palette().has_feeds()) return key;
  AppendView(key, map.view);
  AppendBytes(key, map.layer, map.corner, map.view.sun.value_or(glm::dvec3(0)));
  AppendBytes(key, map.sways, *map.view.casters);
  if (replica_.settings().wind.frequency > 0 && map.sways)
    AppendBytes(key, replica_.position().tick);
  return key;
}

bool ShadowMaps::Draw(const batch::ShadowPlan& plan, const batch::CullView& camera,
                      ScenePass& scene_pass, PassExecutor& executor, UploadBudget& budget) {
  if (plan.maps.empty()) return false;
  if (maps_ == nullptr || maps_->getWidth() != plan.side || maps_->getDepth() < plan.layers) {
    kept_.clear();
    maps_ = nullptr;
    depth_ = nullptr;
    const image::Size size{plan.side, plan.side};
    maps_ =
        NewAttachment(engine_, size, Format::R32F, Texture::Sampler::SAMPLER_2D_ARRAY, plan.layers);
    depth_ = NewAttachment(engine_, size, Format::DEPTH32F);
  }
  std::vector<batch::ShadowMap> maps = plan.maps;
  for (size_t i = 0; plan.faded && i < plan.maps.size(); ++i) {
    batch::ShadowMap& faded = maps.emplace_back(plan.maps[i]);
    faded.view.casters = batch::Casters::kFaded;
    ++faded.layer;
  }
  // First, since a new map may lie over any that is forgotten.
  kept_.resize(maps.size());
  for (size_t i = 0; i < kept_.size(); ++i) {
    if (kept_[i].key != KeyOf(maps[i]) || kept_[i].error > camera.error) kept_[i] = {};
  }
  bool reduced = false;
  for (size_t i = 0; i < kept_.size() && budget.backlog() == 0; ++i) {
    if (!maps[i].empty) Update(maps[i], camera, scene_pass, executor, budget, kept_[i]);
    reduced = reduced || kept_[i].error > 0;
  }
  return reduced;
}

void ShadowMaps::Update(const batch::ShadowMap& map, const batch::CullView& camera,
                        ScenePass& scene_pass, PassExecutor& executor, UploadBudget& budget,
                        Kept& kept) {
  if (!kept.key.empty() && kept.shapes == items_.changes().shapes()) {
    kept.drawn_at = items_.changes().end();
    return;
  }
  const auto changes = kept.key.empty() ? std::nullopt : items_.changes().Since(kept.drawn_at);
  batch::CullView view = map.view;
  view.error = camera.error;
  view.lods = camera.lods;
  // Places are rounded relative to the first view, so one that is kept must not have the camera's.
  const batch::FramePlan& plan = scene_pass.Prepare(map.unsteady ? camera : view, view, {}, budget);
  if (budget.backlog() > 0) return;

  const batch::Rectangle tile{map.corner, map.corner + view.size.width};
  std::optional<batch::Region> region;
  if (changes && plan.choices == kept.choices && map.corner == glm::uvec2(0))
    region = batch::DamageOf(*changes, plan, view, {});
  kept = {KeyOf(map), plan.choices, items_.changes().end(), items_.changes().shapes(),
          std::max(region ? kept.error : 0, plan.reduced ? view.error : 0)};
  if (region && region->empty()) return;

  ++drawn_;
  const auto target = NewRenderTarget(engine_, maps_.get(), depth_.get(), map.layer);
  Viewport viewport{target.get(), view.size, map.corner};
  if (!region && view.size.width == maps_->getWidth())
    return scene_pass.Draw(Pass::kReceivers, viewport);
  viewport.clear.reset();
  if (region) scene_pass.Confine(*region);
  for (const batch::Rectangle& part : region.value_or(batch::Region{tile})) {
    executor.ClearRectangle(*target, part, glm::vec4(0));
    if (region) scene_pass.Focus(part);
    scene_pass.Draw(Pass::kReceivers, viewport);
  }
}

}  // namespace scenecast::render
