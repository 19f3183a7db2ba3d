#include "server/replica/resolved_overrides.h"

#include "server/components/animation/poser.h"
#include "server/components/node/placement.h"
#include "server/components/parts/part_filter.h"

namespace scenecast::scene {
namespace {

// Highlights are drawn over the finished picture.
bool DrawAlike(const Override& a, const Override& b) {
  const auto drawn = [](const Override& change) {
    return std::tie(change.visible, change.material, change.tint, change.opacity, change.ghost,
                    change.isolate);
  };
  return drawn(a) == drawn(b);
}

// An entry that is missing counts as an empty one.
template <typename Map, typename Equal, typename Visit>
void VisitDifferences(const Map& before, const Map& after, const Equal& equal, const Visit& visit) {
  const typename Map::mapped_type empty{};
  for (const auto& [key, value] : before) {
    const auto found = after.find(key);
    if (!equal(value, found == after.end() ? empty : found->second)) visit(key);
  }
  for (const auto& [key, value] : after) {
    if (!before.contains(key) && !equal(value, empty)) visit(key);
  }
}

}  // namespace

ResolvedOverrides Resolve(const NodeOverrides& overrides, const RecordRef& node, bool visitor,
                          assets::AssetCache& cache) {
  ResolvedOverrides resolved{overrides.own, overrides.variant};
  resolved.isolates = overrides.own.isolate.value_or(false);
  const Drawable* body = BodyOf(*node);
  if (body == nullptr) return resolved;
  resolved.body = {node, body};
  const assets::Model& model = *body->model;
  auto& by_part = resolved.parts.by_part;
  for (const auto& [filter, change] : overrides.rules) {
    for (const size_t part : ChooseParts(model, filter)) by_part[part].Merge(change);
  }
  for (const auto& [name, change] : overrides.named) {
    if (const auto found = model.parts_by_name.find(name); found != model.parts_by_name.end())
      by_part[found->second].Merge(change);
  }
  std::vector<PosedPart> posed;
  for (const auto& [part, change] : by_part) {
    if (!change.isolate.value_or(false)) continue;
    if (visitor && posed.empty()) posed = Poser(*node, *body, 0).All();
    resolved.isolates |= !visitor || posed[part].visible;
  }
  resolved.parts.explode = overrides.explode;
  if (!overrides.materials.empty())
    resolved.materials = ModelMaterials::Build(model, overrides.materials, body->materials.get(),
                                               cache, /*lenient=*/true)
                             .value_or(nullptr);
  return resolved;
}

std::optional<PartChange> Difference(const ResolvedOverrides& before,
                                     const ResolvedOverrides& after) {
  const bool same_materials = before.materials == nullptr || after.materials == nullptr
                                  ? before.materials == after.materials
                                  : before.materials->HasSamePatches(*after.materials);
  if (!DrawAlike(before.own, after.own) || before.variant != after.variant ||
      before.parts.explode != after.parts.explode || !same_materials)
    return PartChange{.all = true};
  PartChange change;
  VisitDifferences(before.parts.by_part, after.parts.by_part, DrawAlike,
                   [&](size_t part) { change.parts.push_back(part); });
  return change.parts.empty() ? std::nullopt : std::optional(std::move(change));
}

std::optional<PartChange> EditedParts(const Record& before, const Record& after) {
  static const PartEdits kNone;
  const auto& one = before.core<Placement>();
  const auto& other = after.core<Placement>();
  const PartEdits& old = one.traits->part_edits != nullptr ? *one.traits->part_edits : kNone;
  const PartEdits& now = other.traits->part_edits != nullptr ? *other.traits->part_edits : kNone;
  const auto others = [](const Record& record) { return std::span(record.components).subspan(1); };
  const auto rests = [](const Record& record) {
    return record.glide == nullptr && record.playback == nullptr && record.simulated == nullptr;
  };
  if (&old == &now || BodyOf(after) == nullptr || !rests(before) || !rests(after) ||
      one.pose() != other.pose() || old.weights != now.weights ||
      old.joint_positions != now.joint_positions ||
      !std::ranges::equal(others(before), others(after)))
    return std::nullopt;
  Traits traits = *one.traits;
  traits.part_edits = other.traits->part_edits;
  if (traits != *other.traits) return std::nullopt;
  PartChange change;
  const assets::Model& model = *BodyOf(after)->model;
  VisitDifferences(old.by_name, now.by_name, std::equal_to(), [&](const std::string& name) {
    change.parts.push_back(model.parts_by_name.at(name));
  });
  return change;
}

}  // namespace scenecast::scene
