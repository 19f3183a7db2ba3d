#include "server/transaction/checks.h"

#include "server/components/animation/poser.h"
#include "server/components/drawables/decal.h"
#include "server/components/drawables/ground_shadow.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/part_checks.h"
#include "server/components/node/placement.h"
#include "server/components/review/note.h"
#include "server/components/settings/settings.h"
#include "server/model/field_rules.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

bool Satisfies(const Record* target, const Reference& reference) {
  const std::string& needs = RuleOf(reference.field).needs();
  if (target == nullptr) return false;
  if (!reference.part) return needs.empty() || target->HasComponent(needs);
  const assets::ModelPart* part = FindPart(*target, *reference.part);
  return part != nullptr && (needs.empty() || part->camera);
}

absl::Status CheckReferencesFrom(const Transaction& transaction, const Key& key,
                                 const Record& record) {
  for (const auto& component : record.components) {
    for (const Reference& reference : component->source->references) {
      if (Satisfies(transaction.Find(reference.target).get(), reference)) continue;
      if (RuleOf(reference.field).weak() && record.Find<Note>()->orphaned) continue;
      constexpr std::array kHolders = {"scene.", "material.", "node."};
      const std::string field =
          kHolders.at(static_cast<size_t>(key.kind)) + component->PathOf(reference);
      return RequirePlace(transaction.lookup(), field, reference.target, reference.part,
                          RuleOf(reference.field).needs());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckReferencesTo(const Transaction& transaction, const Key& key,
                               const Transaction::Staged& staged) {
  const auto is_kept = [&](const std::shared_ptr<const Component>& component) {
    return staged.after != nullptr && staged.after->ComponentOf(component->field) != nullptr;
  };
  if (staged.before == nullptr || (std::ranges::all_of(staged.before->components, is_kept) &&
                                   BodyOf(*staged.before) == BodyOf(*staged.after))) {
    return absl::OkStatus();
  }
  std::vector<Key> users;
  if (key.kind == Kind::kNode) {
    users.assign(transaction.index().UsersOfNode(key.id).begin(),
                 transaction.index().UsersOfNode(key.id).end());
  } else if (key.kind == Kind::kMaterial && transaction.index().IsMaterialUsed(key.id)) {
    users = transaction.lookup().keys();
  }
  for (const Key& user : users) {
    if (transaction.Find(user) == nullptr) continue;
    for (const auto& component : transaction.Find(user)->components) {
      for (const Reference& reference : component->source->references) {
        if (reference.target != key || RuleOf(reference.field).weak() ||
            Satisfies(staged.after.get(), reference))
          continue;
        return wire::Error(
            v1::REASON_IN_USE,
            fmt::format(
                "{} is still the {} of {}; change or clear that too",
                Describe(key) + (reference.part ? "'s part " + wire::Quoted(*reference.part) : ""),
                component->PathOf(reference), Describe(user)));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckHierarchy(const Transaction& transaction, const Limits& limits, const Key& node,
                            const Transaction::Staged& staged) {
  if (node.kind != Kind::kNode) return absl::OkStatus();
  const std::string& parent = staged.after->core<Placement>().parent();
  if (parent.empty() ||
      (staged.before != nullptr && staged.before->core<Placement>().parent() == parent)) {
    return absl::OkStatus();
  }
  uint64_t depth = 1;
  for (const Record* above = transaction.Find({Kind::kNode, parent}).get(); above != nullptr;
       above = transaction.Find({Kind::kNode, above->core<Placement>().parent()}).get()) {
    if (above == staged.after.get()) {
      return wire::FieldError(
          v1::REASON_PARENT_CYCLE, "node.parent",
          fmt::format("is {}, which would put the node below itself", wire::Quoted(parent)));
    }
    if (++depth > transaction.index().totals().nodes) {
      return wire::FieldError(
          v1::REASON_PARENT_CYCLE, "node.parent",
          fmt::format("is {}, whose ancestors form a cycle", wire::Quoted(parent)));
    }
  }
  // The children of a new node are checked as changes of their own.
  if (staged.before != nullptr) {
    for (std::vector<Key> level = transaction.ChildrenOf(node); !level.empty(); ++depth) {
      std::vector<Key> next;
      for (const Key& child : level)
        std::ranges::move(transaction.ChildrenOf(child), std::back_inserter(next));
      level = std::move(next);
    }
  }
  return CheckLimit(limits, &Limits::max_hierarchy_depth, depth, "levels of nodes");
}

// `node` may be null.
uint64_t SilhouettesOf(const Record* node, const Record& settings) {
  if (node == nullptr || node->components.size() == 1) return 0;
  const std::optional<ShadowStyle> style =
      ShadowStyleOf(*node, settings.core<Settings>().ground_shadow);
  if (!style || !style->silhouette.value_or(false) ||
      (BodyOf(*node) == nullptr && !node->HasComponent("billboard")))
    return 0;
  const auto* instances = node->Find<InstanceSet>();
  return instances != nullptr ? instances->size() : 1;
}

// They depend on the scene's default, so no total is kept. Only a commit that adds some counts
// them.
absl::Status CheckSilhouettes(const Transaction& transaction, const Limits& limits) {
  const Record& old_settings = *transaction.head().Find(Key{});
  const Record& settings = *transaction.Find(Key{});
  const auto by_default = [](const Record& of) {
    const std::optional<ShadowStyle>& style = of.core<Settings>().ground_shadow;
    return style ? std::pair(style->enabled, style->silhouette.value_or(false))
                 : std::pair(false, false);
  };
  const auto adds = [&](const auto& entry) {
    const auto& [key, staged] = entry;
    if (key.kind != Kind::kNode || staged.after == nullptr) return false;
    const auto& after = staged.after->components;
    const bool only_moved =
        staged.before != nullptr &&
        std::equal(after.begin() + 1, after.end(), staged.before->components.begin() + 1,
                   staged.before->components.end());
    return !only_moved && SilhouettesOf(staged.after.get(), settings) >
                              SilhouettesOf(staged.before.get(), old_settings);
  };
  if (!(by_default(settings).second && by_default(settings) != by_default(old_settings)) &&
      std::ranges::none_of(transaction.staged(), adds))
    return absl::OkStatus();
  uint64_t count = 0;
  for (const Key& key : transaction.lookup().keys())
    count += key.kind == Kind::kNode ? SilhouettesOf(transaction.Find(key).get(), settings) : 0;
  return CheckLimit(limits, &Limits::max_silhouettes, count, "silhouettes in the scene");
}

// A parent that loses its surface later leaves the decal with nothing to show on.
absl::Status CheckStuckDecal(const Transaction& transaction, const Transaction::Staged& staged) {
  const auto* decal = staged.after->Find<Decal>();
  if (decal == nullptr || !decal->stick ||
      (staged.before != nullptr && staged.before->Find<Decal>() == decal))
    return absl::OkStatus();
  const Record& parent = *transaction.Find({Kind::kNode, staged.after->core<Placement>().parent()});
  if (BodyOf(parent) != nullptr && !parent.HasComponent("instances")) return absl::OkStatus();
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.decal.stick",
                          "is set; the parent must have a mesh or a model, and no instances");
}

}  // namespace

absl::Status CheckTotals(const Transaction& transaction, const Limits& limits) {
  static constexpr std::pair<uint64_t Totals::*, Quantity> kCounts[] = {
      {&Totals::nodes, {&Limits::max_nodes, "nodes in the scene"}},
      {&Totals::instances, {&Limits::max_instances, "instances in the scene"}},
      {&Totals::parts, {&Limits::max_parts, "parts in the scene, with those of every instance,"}},
      {&Totals::triangles, {&Limits::max_triangles, "triangles in the scene"}},
      {&Totals::geometry_bytes, {&Limits::max_geometry_bytes, "bytes of geometry in the scene"}},
      {&Totals::textured_materials,
       {&Limits::max_textured_materials, "materials with textures or shaders in the scene"}},
      {&Totals::textures, {&Limits::max_textures, "textures in the scene's materials"}},
      {&Totals::shaders, {&Limits::max_shaders, "shaders in the scene's materials"}}};
  const auto check = [&](const Quantity& quantity, uint64_t before, uint64_t after) {
    return after > before ? CheckLimit(limits, quantity.limit, after, quantity.what)
                          : absl::OkStatus();
  };
  const Totals& before = transaction.totals_before();
  const Totals& after = transaction.totals();
  for (const auto& [count, quantity] : kCounts)
    RETURN_IF_ERROR(check(quantity, before.*count, after.*count));
  for (const auto& [quantity, amount] : after.amounts.entries())
    RETURN_IF_ERROR(check(*quantity, before.amounts.Of(*quantity), amount));
  return CheckSilhouettes(transaction, limits);
}

absl::Status CheckRecord(const Transaction& transaction, const Limits& limits, const Key& key,
                         const Transaction::Staged& staged) {
  RETURN_IF_ERROR(CheckReferencesTo(transaction, key, staged));
  if (staged.after == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(CheckReferencesFrom(transaction, key, *staged.after));
  RETURN_IF_ERROR(CheckHierarchy(transaction, limits, key, staged));
  for (const auto& component : staged.after->components)
    RETURN_IF_ERROR(component->CheckNode(*staged.after));
  if (key.kind != Kind::kNode) return absl::OkStatus();
  RETURN_IF_ERROR(CheckStuckDecal(transaction, staged));
  return CheckUseOfParts(*staged.after);
}

}  // namespace scenecast::scene
