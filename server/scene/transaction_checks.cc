// What must hold for the scene that a transaction leaves.

#include "server/scene/part_checks.h"
#include "server/scene/physics/collider.h"
#include "server/scene/poser.h"
#include "server/scene/transaction.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

bool Satisfies(const Record* target, const Reference& reference) {
  const std::string& needs = RuleOf(reference.field).needs();
  if (target == nullptr) return false;
  if (!reference.part) return needs.empty() || target->HasComponent(needs);
  const assets::ModelPart* part = FindPart(*target, *reference.part);
  return part != nullptr && (needs.empty() || part->camera);
}

}  // namespace

absl::Status Transaction::CheckTotals() const {
  const Totals& totals = ledger_.totals();
  const std::tuple<LimitField, uint64_t Totals::*, const char*> amounts[] = {
      {&Limits::max_nodes, &Totals::nodes, "nodes in the scene"},
      {&Limits::max_instances, &Totals::instances, "instances in the scene"},
      {&Limits::max_parts, &Totals::parts, "parts in the scene, with those of every instance,"},
      {&Limits::max_triangles, &Totals::triangles, "triangles in the scene"},
      {&Limits::max_geometry_bytes, &Totals::geometry_bytes, "bytes of geometry in the scene"},
      {&Limits::max_textured_materials, &Totals::textured_materials,
       "materials with textures or shaders in the scene"},
      {&Limits::max_textures, &Totals::textures, "textures in the scene's materials"},
      {&Limits::max_trail_points, &Totals::trail_points,
       "points of trails in the scene, at 60 a second,"},
      {&Limits::max_directional_lights, &Totals::directional_lights,
       "directional lights in the scene"},
      {&Limits::max_local_lights, &Totals::local_lights, "point and spot lights in the scene"},
      {&Limits::max_probes, &Totals::probes, "probes in the scene"},
      {&Limits::max_camera_textures, &Totals::camera_textures, "textures that show a camera"},
      {&Limits::max_overlays, &Totals::overlays, "labels and overlays in the scene"},
      {&Limits::max_colliders, &Totals::colliders, "colliders in the scene"},
      {&Limits::max_collider_triangles, &Totals::collider_triangles,
       "triangles in the scene's mesh colliders"},
      {&Limits::max_bodies, &Totals::bodies, "dynamic bodies in the scene"},
      {&Limits::max_shaders, &Totals::shaders, "shaders in the scene's materials"}};
  // A scene that was stored under higher limits can still be edited, and shrink.
  for (const auto& [limit, amount, what] : amounts) {
    if (totals.*amount > totals_before_.*amount)
      RETURN_IF_ERROR(CheckLimit(limits_, limit, totals.*amount, what));
  }
  return absl::OkStatus();
}

absl::Status Transaction::CheckRecord(const Key& key, const Staged& staged) const {
  RETURN_IF_ERROR(CheckReferencesTo(key, staged));
  if (staged.after == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(CheckReferencesFrom(key, *staged.after));
  RETURN_IF_ERROR(CheckHierarchy(key, staged));
  RETURN_IF_ERROR(CheckComponents(*staged.after));
  return key.kind == Kind::kNode ? CheckUseOfParts(*staged.after) : absl::OkStatus();
}

absl::Status Transaction::CheckComponents(const Record& record) {
  const auto has_body = [&] {
    return record.HasComponent("mesh") || record.HasComponent("model") ||
           record.HasComponent("billboard");
  };
  if (record.HasComponent("instances") && !has_body() && !record.HasComponent("decal")) {
    return wire::FieldError(
        v1::REASON_MISSING_COMPONENT, "node.instances",
        "is set, but the node has no mesh, model, billboard or decal to repeat");
  }
  if (record.HasComponent("ground_shadow") && !has_body()) {
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.ground_shadow",
                            "is set, but the node has no mesh, model or billboard to cast it");
  }
  if (record.HasComponent("seat") && !record.HasComponent("camera"))
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.seat",
                            "is set, but the node has no camera");
  return CheckPhysics(record);
}

absl::Status Transaction::CheckReferencesFrom(const Key& key, const Record& record) const {
  for (const auto& part : record.parts) {
    for (const Reference& reference : part->source->references) {
      if (Satisfies(Find(reference.target).get(), reference)) continue;
      constexpr std::array kHolders = {"scene.", "material.", "node."};
      const std::string field =
          kHolders.at(static_cast<size_t>(key.kind)) + part->PathOf(reference);
      return lookup().RequirePlace(field, reference.target, reference.part,
                                   RuleOf(reference.field).needs());
    }
  }
  return absl::OkStatus();
}

absl::Status Transaction::CheckReferencesTo(const Key& key, const Staged& staged) const {
  const auto is_kept = [&](const std::shared_ptr<const Part>& part) {
    return staged.after != nullptr &&
           (part->component == nullptr || staged.after->HasComponent(part->component->name()));
  };
  if (staged.before == nullptr || (std::ranges::all_of(staged.before->parts, is_kept) &&
                                   BodyOf(*staged.before) == BodyOf(*staged.after))) {
    return absl::OkStatus();
  }
  std::vector<Key> users;
  if (key.kind == Kind::kNode) {
    users.assign(ledger_.UsersOfNode(key.id).begin(), ledger_.UsersOfNode(key.id).end());
  } else if (key.kind == Kind::kMaterial && ledger_.IsMaterialUsed(key.id)) {
    users = lookup().keys();
  }
  for (const Key& user : users) {
    if (Find(user) == nullptr) continue;
    for (const auto& part : Find(user)->parts) {
      for (const Reference& reference : part->source->references) {
        if (reference.target != key || Satisfies(staged.after.get(), reference)) continue;
        return wire::Error(
            v1::REASON_IN_USE,
            fmt::format(
                "{} is still the {} of {}; change or clear that too",
                Describe(key) + (reference.part ? "'s part " + wire::Quoted(*reference.part) : ""),
                part->PathOf(reference), Describe(user)));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Transaction::CheckHierarchy(const Key& node, const Staged& staged) const {
  if (node.kind != Kind::kNode) return absl::OkStatus();
  const std::string& parent = staged.after->core<Placement>().parent();
  if (parent.empty() ||
      (staged.before != nullptr && staged.before->core<Placement>().parent() == parent)) {
    return absl::OkStatus();
  }
  uint64_t depth = 1;
  for (const Record* above = Find({Kind::kNode, parent}).get(); above != nullptr;
       above = Find({Kind::kNode, above->core<Placement>().parent()}).get()) {
    if (above == staged.after.get()) {
      return wire::FieldError(
          v1::REASON_PARENT_CYCLE, "node.parent",
          fmt::format("is {}, which would put the node below itself", wire::Quoted(parent)));
    }
    if (++depth > ledger_.totals().nodes) {
      return wire::FieldError(
          v1::REASON_PARENT_CYCLE, "node.parent",
          fmt::format("is {}, whose ancestors form a cycle", wire::Quoted(parent)));
    }
  }
  // The children of a new node are checked as changes of their own.
  if (staged.before != nullptr) {
    for (std::vector<Key> level = ChildrenOf(node); !level.empty(); ++depth) {
      std::vector<Key> next;
      for (const Key& child : level) std::ranges::move(ChildrenOf(child), std::back_inserter(next));
      level = std::move(next);
    }
  }
  return CheckLimit(limits_, &Limits::max_hierarchy_depth, depth, "levels of nodes");
}

}  // namespace scenecast::scene
