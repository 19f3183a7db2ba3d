#include "server/replica/replica.h"

#include <google/protobuf/util/message_differencer.h>

#include "server/components/animation/playback.h"
#include "server/components/materials/material.h"
#include "server/components/node/ancestor_chain.h"
#include "server/components/node/placement.h"
#include "server/replica/cloth_surface.h"

namespace scenecast::scene {
namespace {

// The keys whose values differ between two maps of messages.
template <typename Map>
std::vector<std::string> Differences(const Map& before, const Map& after) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : before) {
    const auto found = after.find(key);
    if (found == after.end() ||
        !google::protobuf::util::MessageDifferencer::Equals(value, found->second)) {
      keys.push_back(key);
    }
  }
  for (const auto& entry : after) {
    if (!before.contains(entry.first)) keys.push_back(entry.first);
  }
  return keys;
}

bool NamesAnyOf(const ResolvedOverrides& resolved,
                const absl::flat_hash_set<std::string>& materials) {
  const auto names = [&](const Override& change) {
    return change.material && materials.contains(*change.material);
  };
  return names(resolved.own) || std::ranges::any_of(resolved.parts.by_part, [&](const auto& entry) {
           return names(entry.second);
         });
}

const ResolvedOverrides& NoOverrides() {
  static const ResolvedOverrides kNone;
  return kNone;
}

// `parent` may be null.
void SetParent(Replica::Node& node, Replica::Node* parent) {
  if (node.parent == parent) return;
  if (node.parent != nullptr) {
    (node.previous_sibling != nullptr ? node.previous_sibling->next_sibling
                                      : node.parent->first_child) = node.next_sibling;
    if (node.next_sibling != nullptr) node.next_sibling->previous_sibling = node.previous_sibling;
  }
  node.parent = parent;
  node.previous_sibling = nullptr;
  node.next_sibling = parent == nullptr ? nullptr : std::exchange(parent->first_child, &node);
  if (node.next_sibling != nullptr) node.next_sibling->previous_sibling = &node;
}

}  // namespace

Replica::Changes Replica::Update(Delta delta, std::shared_ptr<const Shot> shot) {
  const bool ticked = std::exchange(position_, delta.position).tick != delta.position.tick;
  trails_ = std::move(delta.trails);
  particles_ = std::move(delta.particles);
  timestamp_ = std::move(delta.timestamp);
  if (delta.everything) AddDeletions(delta);
  Changes changes;
  for (const auto& [key, record] : delta.changes) {
    if (key.kind == Kind::kNode && record == nullptr) RemoveNode(key.id, changes);
  }
  NodeSet nodes = ticked ? moving_ : NodeSet();
  for (auto& [key, record] : delta.changes) {
    if (key.kind == Kind::kSettings) {
      settings_ = std::move(record);
    } else if (key.kind == Kind::kMaterial) {
      materials_[key.id].record = std::move(record);
      changes.materials.insert(key.id);
    } else if (record != nullptr) {
      Node& node = FindOrAdd(key.id);
      const RecordRef before =
          std::exchange(node.record, WithClothSurface(std::move(record), node.record.get()));
      std::optional<PartChange> edited =
          before == nullptr ? std::nullopt : EditedParts(*before, *node.record);
      if (nodes.insert(&node).second && edited) {
        changes.restyled[&node] = *std::move(edited);
      } else {
        changes.restyled.erase(&node);
      }
    }
  }
  SwitchShot(std::move(shot), nodes, changes);
  for (const std::string& id : changes.materials) UpdateMaterial(id);
  // An override that names a material holds only while that material exists.
  for (const auto& [id, resolved] : overrides_) {
    if (!changes.materials.empty() && NamesAnyOf(*resolved, changes.materials))
      NoteOverride(id, {.all = true}, nodes, changes);
  }
  UpdateNodes(nodes, changes);
  return changes;
}

Replica::Changes Replica::Update(std::shared_ptr<const Shot> shot) {
  return Update({.position = position_,
                 .trails = std::move(trails_),
                 .particles = particles_,
                 .timestamp = timestamp_},
                std::move(shot));
}

RecordRef Replica::RecordOf(const Key& key) const {
  if (key.kind == Kind::kSettings) return settings_;
  if (key.kind == Kind::kNode) return Find(key.id) == nullptr ? nullptr : Find(key.id)->record;
  const auto found = materials_.find(key.id);
  return found == materials_.end() ? nullptr : found->second.record;
}

Records Replica::AllRecords() const {
  Records records = {{Key{}, settings_}};
  for (const auto& [id, material] : materials_)
    records.emplace_back(Key{Kind::kMaterial, id}, material.record);
  for (const Node* node : by_id_) records.emplace_back(Key{Kind::kNode, node->id}, node->record);
  return records;
}

std::vector<RecordChange> Replica::ChangesBy(const Delta& next) const {
  std::vector<RecordChange> changes;
  for (const auto& [key, record] : next.changes) changes.push_back({key, RecordOf(key), record});
  if (next.position.tick == position_.tick) return changes;
  for (const Node* node : moving_)
    changes.push_back({{Kind::kNode, node->id}, node->record, node->record});
  return changes;
}

Replica::Node* Replica::FindMutable(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : *found;
}

Replica::Node& Replica::FindOrAdd(const std::string& id) {
  if (Node* found = FindMutable(id)) return *found;
  if (free_numbers_.empty()) {
    free_numbers_.push_back(nodes_.size());
    nodes_.emplace_back();
  }
  Node& node = nodes_[free_numbers_.back()];
  node.id = id;
  node.number = free_numbers_.back();
  free_numbers_.pop_back();
  by_id_.insert(&node);
  return node;
}

void Replica::AddDeletions(Delta& delta) const {
  if (by_id_.empty() && materials_.empty()) return;
  absl::flat_hash_set<Key> present;
  for (const auto& entry : delta.changes) present.insert(entry.first);
  const auto delete_if_absent = [&](const Key& key) {
    if (!present.contains(key)) delta.changes.emplace_back(key, nullptr);
  };
  for (const Node* node : by_id_) delete_if_absent({Kind::kNode, node->id});
  for (const auto& entry : materials_) delete_if_absent({Kind::kMaterial, entry.first});
}

void Replica::SwitchShot(std::shared_ptr<const Shot> shot, NodeSet& nodes, Changes& changes) {
  if (shot == shot_) {
    if (!nodes.empty() || !changes.removed_nodes.empty())
      ResolveOverrides(overrides_, nodes, changes);
    return;
  }
  const v1::Shot& before = shot_ == nullptr ? v1::Shot::default_instance() : shot_->authored;
  for (const std::string& id : Differences(before.materials(), shot->authored.materials()))
    changes.materials.insert(id);
  if (before.as_visitor() != shot->authored.as_visitor()) {
    for (const auto& entry : shot->overrides)
      NoteOverride(entry.first, {.all = true}, nodes, changes);
  }
  if (!overrides_.empty()) other_overrides_[shot_] = overrides_;
  shot_ = std::move(shot);
  const auto kept = other_overrides_.extract(shot_);
  ResolveOverrides(kept.empty() ? OverrideTable() : kept.mapped(), nodes, changes);
  std::erase_if(other_overrides_, [](const auto& entry) { return entry.first.expired(); });
}

void Replica::ResolveOverrides(OverrideTable table, NodeSet& nodes, Changes& changes) {
  bool isolates = false;
  for (const auto& [id, overrides] : shot_->overrides) {
    const Node* node = Find(id);
    if (node == nullptr) {
      table.erase(id);
      continue;
    }
    auto& resolved = table[id];
    if (resolved == nullptr || resolved->body.get() != BodyOf(*node->record))
      resolved = std::make_shared<const ResolvedOverrides>(
          Resolve(overrides, node->record, shot_->authored.as_visitor(), cache_));
    isolates |= resolved->isolates;
    const ResolvedOverrides& before = OverridesOf(*node);
    if (&before == resolved.get()) continue;
    if (const auto change = Difference(before, *resolved))
      NoteOverride(id, *change, nodes, changes);
  }
  for (const auto& [id, before] : overrides_) {
    const auto change = table.contains(id) ? std::nullopt : Difference(*before, NoOverrides());
    if (change) NoteOverride(id, *change, nodes, changes);
  }
  overrides_ = std::move(table);
  const Others others = shot_->authored.ghost_others() ? Others::kGhosted : Others::kHidden;
  if (const Others now = isolates ? others : Others::kShown; std::exchange(others_, now) != now) {
    for (const Node* node : by_id_) NoteOverride(node->id, {.all = true}, nodes, changes);
  }
}

void Replica::NoteOverride(const std::string& id, const PartChange& change, NodeSet& nodes,
                           Changes& changes) const {
  Node* node = FindMutable(id);
  // An override may name a node that is gone.
  if (node == nullptr) return;
  changes.overridden.insert(node);
  if (nodes.insert(node).second || changes.restyled.contains(node))
    changes.restyled[node].Add(change);
}

void Replica::RemoveNode(const std::string& id, Changes& changes) {
  Node* node = FindMutable(id);
  if (node == nullptr) return;
  SetParent(*node, nullptr);
  // Each child is removed or given another parent by this same update.
  while (node->first_child != nullptr) SetParent(*node->first_child, nullptr);
  cameras_.erase(id);
  fixtures_.erase(id);
  moving_.erase(node);
  by_id_.erase(node);
  changes.removed_nodes.push_back(node->number);
  free_numbers_.push_back(node->number);
  *node = {};
}

void Replica::UpdateMaterial(const std::string& id) {
  MaterialEntry& material = materials_[id];
  if (material.record == nullptr) {
    materials_.erase(id);
    return;
  }
  RecordRef shown = material.record;
  const auto& patches = shot_->authored.materials();
  if (const auto patch = patches.find(id); patch != patches.end()) {
    // A later commit can leave the patch incomplete, as by clearing a texture that it adjusts.
    shown = PatchedMaterial(*shown, patch->second, cache_).value_or(shown);
  }
  material.surface = shown->core<Material>().surface;
}

void Replica::UpdateNodes(const NodeSet& nodes, Changes& changes) {
  for (Node* node : nodes) {
    const Record& record = *node->record;
    cameras_.erase(node->id);
    fixtures_.erase(node->id);
    for (const auto& component : record.components) {
      const Footprint footprint = component->footprint();
      if (footprint.camera) cameras_.insert(node->id);
      if (footprint.fixture) fixtures_.emplace(node->id, node);
    }
    if (MovesAfter(record, position_.tick)) {
      moving_.insert(node);
    } else {
      moving_.erase(node);
    }
    const std::string& parent = record.core<Placement>().parent();
    SetParent(*node, parent.empty() ? nullptr : FindMutable(parent));
  }
  for (Node* node : nodes) {
    const Node* above = node->parent;
    while (above != nullptr && !nodes.contains(above)) above = above->parent;
    // Otherwise it is placed with the changed ancestor.
    if (above == nullptr) Place(*node, changes);
  }
}

void Replica::Place(Node& node, Changes& changes) {
  static const Node kAboveRoots;
  const Node& parent = node.parent != nullptr ? *node.parent : kAboveRoots;
  const Traits& traits = *node.record->core<Placement>().traits;
  const Override& change = OverridesOf(node).own;
  const auto inherited = [&] {
    return std::tuple(node.world_from_node, node.visible, node.animated, node.layers,
                      node.draw_group, node.opacity, node.ghost, node.isolated, node.sensed);
  };
  const auto before = inherited();
  Placed local = PlaceIn(parent.record.get(), *node.record, position_.tick);
  PosedPart holder;
  if (traits.parent_part && !local.simulated) {
    holder = PartOf(parent, *traits.parent_part);
    local.matrix[3] += glm::dvec4(holder.offset, 0);
    local.visible = holder.visible;
  }
  node.world_from_node = node.parent != nullptr && !local.simulated
                             ? glm::dmat4(parent.world_from_node) * local.matrix
                             : local.matrix;
  node.visible = parent.visible && local.visible && change.visible.value_or(traits.visible);
  node.ghost = change.ghost.value_or(holder.shot.ghost.value_or(parent.ghost));
  node.isolated = change.isolate.value_or(holder.shot.isolate.value_or(parent.isolated));
  node.animated = parent.animated || IsAnimated(*node.record);
  node.sensed = parent.sensed && traits.sensed;
  node.opacity = parent.opacity * holder.opacity * traits.opacity * change.opacity.value_or(1);
  node.layers = traits.layers.value_or(parent.layers_of_children);
  node.layers_of_children = traits.pass_layers_down ? node.layers : parent.layers_of_children;
  node.draw_group = traits.draw_group.value_or(parent.draw_group);
  if (!changes.restyled.empty() && inherited() != before) changes.restyled.erase(&node);
  changes.nodes.push_back(&node);
  for (Node* child = node.first_child; child != nullptr; child = child->next_sibling)
    Place(*child, changes);
}

glm::dquat Replica::WorldRotationOf(const Node& node) const {
  const glm::dquat own = PlaceIn(node.parent == nullptr ? nullptr : node.parent->record.get(),
                                 *node.record, position_.tick)
                             .rotation;
  return node.parent == nullptr || node.record->simulated != nullptr
             ? own
             : WorldRotationOf(*node.parent) * own;
}

const ResolvedOverrides& Replica::OverridesOf(const Node& node) const {
  const auto found = overrides_.empty() ? overrides_.end() : overrides_.find(node.id);
  return found == overrides_.end() ? NoOverrides() : *found->second;
}

Poser Replica::PoserOf(const Node& node, const Drawable& drawable) const {
  const ResolvedOverrides& overrides = OverridesOf(node);
  return {*node.record, drawable, position_.tick,
          overrides.body.get() == &drawable ? &overrides.parts : nullptr};
}

PosedPart Replica::PartOf(const Node& node, const std::string& name) const {
  if (name.empty()) return {};
  const Drawable& body = *BodyOf(*node.record);
  return PoserOf(node, body).One(body.model->parts_by_name.at(name));
}

glm::dmat4 Replica::WorldFromPart(const Node& node, const PosedPart& part) {
  return glm::translate(glm::dmat4(node.world_from_node), part.offset) * part.model_from_part;
}

std::string Replica::CategoryOf(const Node& node, const std::string& part) {
  const Traits& traits = *node.record->core<Placement>().traits;
  if (!part.empty() && traits.part_edits != nullptr) {
    const assets::Model& model = *BodyOf(*node.record)->model;
    for (size_t i = model.parts_by_name.at(part); i != 0; i = model.parts[i].parent) {
      const auto edit = traits.part_edits->by_name.find(model.parts[i].name);
      if (edit != traits.part_edits->by_name.end() && edit->second.category)
        return *edit->second.category;
    }
  }
  if (traits.category || node.parent == nullptr) return traits.category.value_or("");
  return CategoryOf(*node.parent, traits.parent_part.value_or(""));
}

const std::string& Replica::MaterialOf(const Node& node, const std::string& own,
                                       const Override& of_part) const {
  const std::optional<std::string>& wanted =
      of_part.material ? of_part.material : OverridesOf(node).own.material;
  if (!wanted) return own;
  if (wanted->empty()) return *wanted;
  const auto found = materials_.find(*wanted);
  if (found == materials_.end()) return own;
  // A material refers to a node only through a camera texture.
  const bool shows_camera = !found->second.record->core<Material>().source->references.empty();
  return shows_camera && shot_->authored.as_visitor() ? own : *wanted;
}

std::shared_ptr<const assets::Surface> Replica::SurfaceOf(const std::string& material) const {
  const auto found = materials_.find(material);
  return found == materials_.end() ? nullptr : found->second.surface;
}

assets::SurfaceRef Replica::OwnSurfaceOf(const Node& node, const Drawable& drawable,
                                         const assets::SurfaceRef& rest, const Poser* poser) const {
  const ResolvedOverrides& overrides = OverridesOf(node);
  const ModelMaterials* patches =
      (overrides.materials != nullptr && overrides.body.get() == &drawable ? overrides.materials
                                                                           : drawable.materials)
          .get();
  assets::SurfaceRef played = poser != nullptr ? poser->SurfaceOf(rest) : rest;
  if (patches == nullptr) return played;
  return played == rest ? patches->Of(rest) : patches->OfPlayed(played, cache_);
}

const assets::SurfaceRef& Replica::RestSurfaceOf(const Node& node, const Drawable& drawable,
                                                 const assets::Primitive& primitive) const {
  const std::optional<std::string>& chosen = OverridesOf(node).variant;
  const std::string& variant = chosen ? *chosen : drawable.variant;
  const auto& variants = drawable.model->variants;
  const auto index = static_cast<size_t>(std::ranges::find(variants, variant) - variants.begin());
  const auto& surfaces = primitive.variant_surfaces;
  return !variant.empty() && surfaces != nullptr && index < surfaces->size() ? (*surfaces)[index]
                                                                             : primitive.surface;
}

}  // namespace scenecast::scene
