// The part of World that finds what touches.

#include "server/physics/contacts/tunnelling.h"
#include "server/physics/contacts/turn_crossings.h"
#include "server/physics/world_parts.h"

namespace scenecast::physics {

Contacts World::FindContacts(const Contacts& earlier) const {
  Contacts contacts;
  for (int i = 0; i < parts_->dispatcher.getNumManifolds(); ++i) {
    const btPersistentManifold& manifold = *parts_->dispatcher.getManifoldByIndexInternal(i);
    if (manifold.getNumContacts() == 0) continue;
    const RigidBody& a = RigidBody::Of(*manifold.getBody0());
    const RigidBody& b = RigidBody::Of(*manifold.getBody1());
    const btManifoldPoint* deepest = &manifold.getContactPoint(0);
    double impulse = 0;
    for (int k = 0; k < manifold.getNumContacts(); ++k) {
      const btManifoldPoint& point = manifold.getContactPoint(k);
      impulse += point.getAppliedImpulse();
      if (point.getDistance() < deepest->getDistance()) deepest = &point;
    }
    const uint64_t of_a = a.parts()[a.settings().parts.empty() ? 0 : deepest->m_partId0].number;
    const uint64_t of_b = b.parts()[b.settings().parts.empty() ? 0 : deepest->m_partId1].number;
    const std::pair<uint64_t, uint64_t> numbers = std::minmax(of_a, of_b);
    // It takes in the gap that a character keeps.
    const double near = a.settings().trigger || b.settings().trigger ? 0 : 0.0075;
    if (deepest->getDistance() > near && impulse == 0 && !earlier.contains(numbers)) continue;
    const bool in_order = of_a < of_b;
    Contact found = {
        ToGlm(in_order ? deepest->getPositionWorldOnB() : deepest->getPositionWorldOnA()),
        ToGlm(deepest->m_normalWorldOnB) * (in_order ? 1.0 : -1.0),
        std::max(-deepest->getDistance(), 0.0), impulse};
    // A body can touch a shell in several patches.
    if (const auto [kept, added] = contacts.try_emplace(numbers, found); !added) {
      if (found.impulse > kept->second.impulse) std::swap(found, kept->second);
      kept->second.impulse += found.impulse;
    }
  }
  TurnCrossings turns(parts_->world, contacts);
  for (const auto& [number, body] : parts_->movers) {
    AddCrossings(parts_->broadphase, *body, contacts);
    turns.AddFor(*body);
  }
  return contacts;
}

}  // namespace scenecast::physics
