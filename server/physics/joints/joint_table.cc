#include "server/physics/joints/joint_table.h"

namespace scenecast::physics {

JointTable::JointTable(btDiscreteDynamicsWorld& world, const Bodies& bodies)
    : world_(world), bodies_(bodies), ground_(0, {}, glm::dvec3(0)) {}

bool JointTable::Put(uint64_t number, const JointSettings& settings, const JointEnd& first,
                     const JointEnd& second) {
  const auto found = entries_.find(number);
  if (found != entries_.end() && found->second.first == first && found->second.second == second &&
      found->second.settings == settings)
    return false;
  Remove(number);
  entries_[number] = {settings, first, second};
  by_body_.insert({{first.body, number}, {second.body, number}});
  Wake(entries_[number]);
  return true;
}

bool JointTable::Remove(uint64_t number) {
  const auto found = entries_.find(number);
  if (found == entries_.end()) return false;
  Detach(found->second);
  by_body_.erase({found->second.first.body, number});
  by_body_.erase({found->second.second.body, number});
  entries_.erase(found);
  return true;
}

void JointTable::DetachFrom(uint64_t body) {
  for (auto link = by_body_.lower_bound({body, 0}); link != by_body_.end() && link->first == body;
       ++link)
    Detach(entries_.at(link->second));
}

void JointTable::WakeJoinedTo(uint64_t body) {
  for (auto link = by_body_.lower_bound({body, 0}); link != by_body_.end() && link->first == body;
       ++link)
    Wake(entries_.at(link->second));
}

void JointTable::BeforeStep(double seconds) {
  for (auto& [number, entry] : entries_) {
    if (entry.constraint == nullptr) Attach(entry);
    if (entry.constraint != nullptr) entry.constraint->BeforeStep(seconds);
  }
}

RigidBody* JointTable::BodyOf(const JointEnd& end) {
  if (end.body == 0) return &ground_;
  const auto found = bodies_.find(end.body);
  return found == bodies_.end() ? nullptr : found->second.get();
}

void JointTable::Wake(const Entry& entry) {
  for (RigidBody* body : {BodyOf(entry.first), BodyOf(entry.second)}) {
    if (body != nullptr) body->bullet().activate();
  }
}

void JointTable::Attach(Entry& entry) {
  RigidBody* first = BodyOf(entry.first);
  RigidBody* second = BodyOf(entry.second);
  if (first == nullptr || second == nullptr ||
      !(first->settings().dynamics || second->settings().dynamics))
    return;
  entry.constraint = std::make_unique<JointConstraint>(entry.settings, *first, entry.first.frame,
                                                       *second, entry.second.frame);
  world_.addConstraint(entry.constraint.get());
  ++first->joint_count;
  ++second->joint_count;
  if (entry.settings.collide || second == &ground_) return;
  first->joined.insert(second->number());
  second->joined.insert(first->number());
  world_.getPairCache()->removeOverlappingPair(first->bullet().getBroadphaseHandle(),
                                               second->bullet().getBroadphaseHandle(),
                                               world_.getDispatcher());
}

void JointTable::Detach(Entry& entry) {
  if (entry.constraint == nullptr) return;
  world_.removeConstraint(entry.constraint.get());
  entry.constraint = nullptr;
  RigidBody& first = *BodyOf(entry.first);
  RigidBody& second = *BodyOf(entry.second);
  --first.joint_count;
  --second.joint_count;
  first.bullet().activate();
  second.bullet().activate();
  if (entry.settings.collide || &second == &ground_) return;
  first.joined.erase(first.joined.find(second.number()));
  second.joined.erase(second.joined.find(first.number()));
  world_.getPairCache()->addOverlappingPair(first.bullet().getBroadphaseHandle(),
                                            second.bullet().getBroadphaseHandle());
}

}  // namespace scenecast::physics
