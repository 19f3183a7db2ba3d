#include "server/scene/replica.h"

#include <google/protobuf/util/message_differencer.h>

#include "server/scene/look.h"
#include "server/scene/placement.h"

namespace scenecast::scene {
namespace {

// Adds the keys whose values differ between two maps of messages.
template <typename Map>
void AddDifferences(const Map& before, const Map& after, absl::flat_hash_set<std::string>& keys) {
  for (const auto& [key, value] : before) {
    const auto found = after.find(key);
    if (found == after.end() ||
        !google::protobuf::util::MessageDifferencer::Equals(value, found->second)) {
      keys.insert(key);
    }
  }
  for (const auto& entry : after) {
    if (!before.contains(entry.first)) keys.insert(entry.first);
  }
}

}  // namespace

Replica::Changes Replica::Update(Delta delta, std::shared_ptr<const Shot> shot) {
  position_ = delta.position;
  if (delta.everything) AddDeletions(delta);
  Changes changes;
  IdSet nodes;
  SwitchShot(std::move(shot), nodes, changes.materials);
  for (auto& [key, record] : delta.changes) {
    if (key.kind == Kind::kSettings) {
      settings_ = std::move(record);
    } else if (key.kind == Kind::kMaterial) {
      materials_[key.id].record = std::move(record);
      changes.materials.insert(key.id);
    } else if (record == nullptr) {
      RemoveNode(key.id, changes);
    } else {
      Node& node = nodes_[key.id];
      node.id = key.id;
      node.record = std::move(record);
      nodes.insert(key.id);
    }
  }
  for (const std::string& id : changes.materials) UpdateMaterial(id);
  // An override that names a material holds only while that material exists.
  for (const auto& [id, change] : shot_->authored.nodes()) {
    if (changes.materials.contains(change.material())) nodes.insert(id);
  }
  UpdateNodes(nodes, changes);
  return changes;
}

void Replica::AddDeletions(Delta& delta) const {
  if (nodes_.empty() && materials_.empty()) return;
  absl::flat_hash_set<Key> present;
  for (const auto& entry : delta.changes) present.insert(entry.first);
  const auto delete_if_absent = [&](const Key& key) {
    if (!present.contains(key)) delta.changes.emplace_back(key, nullptr);
  };
  for (const auto& entry : nodes_) delete_if_absent({Kind::kNode, entry.first});
  for (const auto& entry : materials_) delete_if_absent({Kind::kMaterial, entry.first});
}

void Replica::SwitchShot(std::shared_ptr<const Shot> shot, IdSet& nodes, IdSet& materials) {
  if (shot == shot_) return;
  const v1::Shot& before = shot_ == nullptr ? v1::Shot::default_instance() : shot_->authored;
  AddDifferences(before.nodes(), shot->authored.nodes(), nodes);
  AddDifferences(before.materials(), shot->authored.materials(), materials);
  shot_ = std::move(shot);
}

void Replica::RemoveNode(const std::string& id, Changes& changes) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  Node& node = found->second;
  if (node.parent != nullptr) node.parent->children.erase(&node);
  // Each child is removed or given another parent by this same update.
  for (Node* child : node.children) child->parent = nullptr;
  cameras_.erase(id);
  changes.removed_nodes.push_back(id);
  nodes_.erase(found);
}

void Replica::UpdateMaterial(const std::string& id) {
  Material& material = materials_[id];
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
  material.surface = shown->core<Look>().surface;
}

void Replica::UpdateNodes(const IdSet& ids, Changes& changes) {
  absl::flat_hash_set<Node*> changed;
  for (const std::string& id : ids) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) continue;
    Node& node = found->second;
    changed.insert(&node);
    if (node.record->Find<Lens>() != nullptr) {
      cameras_.insert(id);
    } else {
      cameras_.erase(id);
    }
    const std::string& parent = node.record->core<Placement>().parent;
    if (node.parent != nullptr) node.parent->children.erase(&node);
    node.parent = parent.empty() ? nullptr : &nodes_.at(parent);
    if (node.parent != nullptr) node.parent->children.insert(&node);
  }
  for (Node* node : changed) {
    const Node* above = node->parent;
    while (above != nullptr && !changed.contains(above)) above = above->parent;
    // Otherwise it is placed with the changed ancestor.
    if (above == nullptr) Place(*node, changes);
  }
}

void Replica::Place(Node& node, Changes& changes) {
  const auto& placement = node.record->core<Placement>();
  const v1::NodeOverride& change = OverrideOf(node);
  node.world_from_node = placement.parent_from_node();
  node.world_rotation = placement.rotation;
  node.visible = change.has_visible() ? change.visible() : placement.visible;
  if (node.parent != nullptr) {
    node.world_from_node = node.parent->world_from_node * node.world_from_node;
    node.world_rotation = node.parent->world_rotation * node.world_rotation;
    node.visible = node.visible && node.parent->visible;
  }
  changes.nodes.push_back(&node);
  for (Node* child : node.children) Place(*child, changes);
}

const v1::NodeOverride& Replica::OverrideOf(const Node& node) const {
  const auto& overrides = shot_->authored.nodes();
  const auto found = overrides.find(node.id);
  return found == overrides.end() ? v1::NodeOverride::default_instance() : found->second;
}

const std::string& Replica::MaterialOf(const Node& node, const Drawable& drawable) const {
  const v1::NodeOverride& change = OverrideOf(node);
  const bool holds = change.has_material() &&
                     (change.material().empty() || materials_.contains(change.material()));
  return holds ? change.material() : drawable.material;
}

const std::shared_ptr<const assets::Surface>& Replica::SurfaceOf(
    const Node& node, const Drawable& drawable, const assets::ModelPart& part) const {
  if (const std::string& material = MaterialOf(node, drawable); !material.empty()) {
    return materials_.at(material).surface;
  }
  const v1::NodeOverride& change = OverrideOf(node);
  const std::string& variant = change.has_variant() ? change.variant() : drawable.variant;
  const auto& variants = drawable.model->variants;
  const auto index = static_cast<size_t>(std::ranges::find(variants, variant) - variants.begin());
  return !variant.empty() && index < part.variant_surfaces.size() ? part.variant_surfaces[index]
                                                                  : part.surface;
}

}  // namespace scenecast::scene
