#include "server/replica/replica.h"

#include <google/protobuf/util/message_differencer.h>

#include "server/components/materials/material.h"
#include "server/components/node/ancestor_chain.h"
#include "server/components/node/placement.h"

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
      node.record = std::move(record);
      nodes.insert(&node);
    }
  }
  SwitchShot(std::move(shot), nodes, changes);
  for (const std::string& id : changes.materials) UpdateMaterial(id);
  // An override that names a material holds only while that material exists.
  for (const auto& [id, change] : shot_->authored.nodes()) {
    if (changes.materials.contains(change.material())) NoteOverride(id, nodes, changes);
  }

  UpdateNodes(nodes, changes);
  return changes;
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
  if (shot == shot_) return;
  const v1::Shot& before = shot_ == nullptr ? v1::Shot::default_instance() : shot_->authored;
  for (const std::string& id : Differences(before.nodes(), shot->authored.nodes())) {
    NoteOverride(id, nodes, changes);
  }
  if (before.as_visitor() != shot->authored.as_visitor()) {
    for (const auto& entry : shot->authored.nodes()) NoteOverride(entry.first, nodes, changes);
  }
  for (const std::string& id : Differences(before.materials(), shot->authored.materials())) {
    changes.materials.insert(id);
  }
  shot_ = std::move(shot);
}

void Replica::NoteOverride(const std::string& id, NodeSet& nodes, Changes& changes) const {
  // An override may name a node that is gone.
  if (Node* node = FindMutable(id)) {
    nodes.insert(node);
    changes.overridden.insert(node);
  }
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
  const v1::NodeOverride& change = OverrideOf(node);
  const Placed local = PlaceIn(parent.record.get(), *node.record, position_.tick);
  node.world_from_node = node.parent != nullptr && !local.simulated
                             ? glm::dmat4(parent.world_from_node) * local.matrix
                             : local.matrix;
  node.visible =
      parent.visible && local.visible && (change.has_visible() ? change.visible() : traits.visible);
  node.animated = parent.animated || node.record->playback != nullptr;
  node.opacity = parent.opacity * traits.opacity;
  node.layers = traits.layers.value_or(parent.layers_of_children);
  node.layers_of_children = traits.pass_layers_down ? node.layers : parent.layers_of_children;
  node.draw_group = traits.draw_group.value_or(parent.draw_group);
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

const v1::NodeOverride& Replica::OverrideOf(const Node& node) const {
  const auto& overrides = shot_->authored.nodes();
  const auto found = overrides.empty() ? overrides.end() : overrides.find(node.id);
  return found == overrides.end() ? v1::NodeOverride::default_instance() : found->second;
}

const std::string& Replica::MaterialOf(const Node& node, const std::string& own) const {
  const v1::NodeOverride& change = OverrideOf(node);
  if (!change.has_material()) return own;
  if (change.material().empty()) return change.material();
  const auto found = materials_.find(change.material());
  if (found == materials_.end()) return own;
  // A material refers to a node only through a camera texture.
  const bool shows_camera = !found->second.record->core<Material>().source->references.empty();
  return shows_camera && shot_->authored.as_visitor() ? own : change.material();
}

std::shared_ptr<const assets::Surface> Replica::SurfaceOf(const std::string& material) const {
  const auto found = materials_.find(material);
  return found == materials_.end() ? nullptr : found->second.surface;
}

const std::shared_ptr<const assets::Surface>& Replica::OwnSurfaceOf(
    const Node& node, const Drawable& drawable, const assets::Primitive& primitive) const {
  const v1::NodeOverride& change = OverrideOf(node);
  const std::string& variant = change.has_variant() ? change.variant() : drawable.variant;
  const auto& variants = drawable.model->variants;
  const auto index = static_cast<size_t>(std::ranges::find(variants, variant) - variants.begin());
  const auto& surfaces = primitive.variant_surfaces;
  return !variant.empty() && surfaces != nullptr && index < surfaces->size() ? (*surfaces)[index]
                                                                             : primitive.surface;
}

}  // namespace scenecast::scene
