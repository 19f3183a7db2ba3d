// The part of BodyWorld that lets pointers hold bodies.

#include "server/scene/physics/body_world.h"

namespace scenecast::scene {

std::optional<Grip> BodyWorld::Grab(const std::string& id, const std::string& viewer,
                                    const glm::dvec3& anchor) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.grabbable || found->second.hold)
    return std::nullopt;
  Entry& entry = found->second;
  entry.hold = {++last_grip_, viewer,
                (entry.design.node_from_shape.Inverse() * physics::Frame{anchor}).position};
  return Grip{id, last_grip_};
}

BodyWorld::Entry* BodyWorld::Holding(const Grip& grip) {
  const auto found = entries_.find(grip.body);
  return found != entries_.end() && found->second.hold && found->second.hold->serial == grip.serial
             ? &found->second
             : nullptr;
}

void BodyWorld::Drag(const Grip& grip, const glm::dvec3& target) {
  const Entry* entry = Holding(grip);
  if (entry == nullptr) return;
  world_->Hold(entry->number, physics::Spring{entry->hold->anchor, target, laws_.grab.stiffness,
                                              laws_.grab.max_speed});
  NoteChange();
}

void BodyWorld::Release(const Grip& grip, const std::optional<glm::dvec3>& velocity) {
  Entry* entry = Holding(grip);
  if (entry == nullptr) return;
  LetGo(*entry);
  physics::State state = world_->StateOf(entry->number);
  state.velocity = state.flight = velocity.value_or(state.velocity);
  world_->Set(entry->number, state);
  NoteChange();
}

void BodyWorld::LetGo(Entry& entry) {
  if (std::exchange(entry.hold, std::nullopt)) world_->Hold(entry.number, std::nullopt);
}

}  // namespace scenecast::scene
