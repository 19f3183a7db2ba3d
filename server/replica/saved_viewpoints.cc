#include "server/replica/saved_viewpoints.h"

#include "scenecast/v1/review.pb.h"
#include "server/components/animation/poser.h"
#include "server/components/review/saved_viewpoint.h"
#include "server/model/patch.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

template <typename Message>
void PutUnder(Message saved, Message& own) {
  ApplyPatch(own, saved);
  own = std::move(saved);
}

// A visitor sees nothing that the scene hides.
v1::NodeOverride AllowedIn(const v1::Shot& shot, v1::NodeOverride change) {
  if (shot.as_visitor() && change.visible()) change.clear_visible();
  return change;
}

// Without the materials and the variant that the scene or the model no longer has.
v1::NodeOverride WhatApplies(const std::string& key, v1::NodeOverride change,
                             const OverrideChecker& checker) {
  const auto applies = [&](const auto& set) {
    v1::NodeOverride alone;
    set(alone);
    return checker.CheckEntry(key, alone).ok();
  };
  if (!applies([&](auto& alone) { alone.set_material(change.material()); }))
    change.clear_material();
  if (!applies([&](auto& alone) { alone.set_variant(change.variant()); })) change.clear_variant();
  auto& patches = *change.mutable_materials();
  for (auto patch = patches.begin(); patch != patches.end();) {
    const bool kept = applies([&](auto& alone) { alone.mutable_materials()->insert(*patch); });
    patch = kept ? std::next(patch) : patches.erase(patch);
  }
  return change;
}

void AddRules(const v1::SavedViewpoint& saved, const Lookup& scene, const OverrideChecker& checker,
              v1::Shot& shot) {
  google::protobuf::RepeatedPtrField<v1::PartRule> rules;
  for (v1::PartRule rule : saved.parts()) {
    const RecordRef node = scene.find({Kind::kNode, rule.node()});
    if (node == nullptr) continue;
    auto& names = *rule.mutable_where()->mutable_names();
    const bool by_name = !names.empty();
    names.erase(
        std::remove_if(names.begin(), names.end(),
                       [&](const std::string& name) { return FindPart(*node, name) == nullptr; }),
        names.end());
    *rule.mutable_apply() = AllowedIn(shot, rule.apply());
    if (by_name != names.empty() && checker.CheckRule(0, rule).ok()) rules.Add(std::move(rule));
  }
  rules.MergeFrom(shot.parts());
  shot.mutable_parts()->Swap(&rules);
}

}  // namespace

absl::Status ApplySavedViewpoint(const Lookup& scene, assets::AssetCache& cache, v1::Shot& shot) {
  if (shot.saved_viewpoint().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const RecordRef node,
      scene.Require("shot.saved_viewpoint", {Kind::kNode, shot.saved_viewpoint()}, "viewpoint"));
  shot.clear_saved_viewpoint();
  const v1::SavedViewpoint& saved = *node->Find<SavedViewpoint>()->written;
  const OverrideChecker checker(scene, cache, shot.as_visitor());
  for (const auto& [key, change] : saved.nodes()) {
    if (!checker.Exists(key)) continue;
    const v1::NodeOverride kept = WhatApplies(key, AllowedIn(shot, change), checker);
    if (checker.CheckEntry(key, kept).ok()) PutUnder(kept, (*shot.mutable_nodes())[key]);
  }
  for (const auto& [id, patch] : saved.materials()) {
    if (checker.CheckMaterial(id, patch).ok()) PutUnder(patch, (*shot.mutable_materials())[id]);
  }
  AddRules(saved, scene, checker, shot);
  shot.set_ghost_others(shot.ghost_others() || saved.ghost_others());
  if (shot.sections().empty()) *shot.mutable_sections() = saved.sections();
  if (!shot.has_section_box() && saved.has_section_box())
    *shot.mutable_section_box() = saved.section_box();
  if (!shot.has_style()) *shot.mutable_style() = saved.style();
  if (saved.has_pose() && !shot.controller().has_start())
    *shot.mutable_controller()->mutable_start() = saved.pose();
  return absl::OkStatus();
}

}  // namespace scenecast::scene
