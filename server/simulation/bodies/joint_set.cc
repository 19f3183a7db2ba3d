#include "server/simulation/bodies/joint_set.h"

namespace scenecast::scene {

void JointSet::Apply(const std::map<std::string, JointChange>& changes, physics::World& world) {
  for (const auto& [id, change] : changes) {
    if (change.design == nullptr) {
      Remove(id, world);
      continue;
    }
    const JointDesign& design = *change.design;
    Entry entry = entries_.contains(id) ? entries_.at(id) : Entry{++last_number_};
    entry.design = change.design;
    if (change.assembly == JointChange::Assembly::kAtWrittenPoses)
      entry.on_other = design.written_on_other;
    if (change.assembly == JointChange::Assembly::kAtPresentPoses)
      entry.on_other = MountOf(design.other).world_from_node.Inverse() *
                       MountOf(design.body).world_from_node * design.on_body;
    Put(id, std::move(entry), world);
  }
}

void JointSet::Restore(const std::string& id, const physics::Frame& on_other,
                       physics::World& world) {
  if (const auto found = entries_.find(id); found != entries_.end())
    Put(id, {found->second.number, found->second.design, on_other}, world);
}

void JointSet::Revert(const Entries& earlier, physics::World& world) {
  for (const auto& [id, entry] : Entries(entries_)) {
    if (!earlier.contains(id) || earlier.at(id).number != entry.number) Remove(id, world);
  }
  for (const auto& [id, entry] : earlier) Put(id, entry, world);
}

const std::set<std::string>& JointSet::DependingOn(const std::string& node) const {
  static const std::set<std::string> kNone;
  const auto found = dependents_.find(node);
  return found == dependents_.end() ? kNone : found->second;
}

void JointSet::Put(const std::string& id, Entry entry, physics::World& world) {
  const JointDesign& design = *entry.design;
  physics::JointSettings settings = design.settings;
  physics::Frame on_other = entry.on_other;
  if (settings.kind == physics::JointSettings::Kind::kSpring) {
    on_other.position = design.far_end.value_or(entry.on_other.position);
    settings.length =
        design.length.value_or(glm::distance(on_other.position, entry.on_other.position));
  }
  const Mount body = MountOf(design.body);
  const Mount other = MountOf(design.other);
  world.PutJoint(entry.number, settings,
                 {body.number, body.node_from_shape.Inverse() * design.on_body},
                 {other.number, other.node_from_shape.Inverse() * on_other});

  if (!entries_.contains(id) || entries_.at(id).on_other != entry.on_other) ++assemblies_;
  Unlink(id);
  for (const std::string& node : design.depends_on) dependents_[node].insert(id);
  entries_[id] = std::move(entry);
}

void JointSet::Remove(const std::string& id, physics::World& world) {
  if (!entries_.contains(id)) return;
  world.RemoveJoint(entries_.at(id).number);
  Unlink(id);
  entries_.erase(id);
  ++assemblies_;
}

void JointSet::Unlink(const std::string& id) {
  if (!entries_.contains(id)) return;
  for (const std::string& node : entries_.at(id).design->depends_on) {
    dependents_[node].erase(id);
    if (dependents_[node].empty()) dependents_.erase(node);
  }
}

}  // namespace scenecast::scene
