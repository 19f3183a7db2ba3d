// The part of World that finds what touches.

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
    const std::pair<uint64_t, uint64_t> numbers = std::minmax(a.number(), b.number());
    // It takes in the gap that a character keeps.
    const double near = a.settings().trigger || b.settings().trigger ? 0 : 0.0075;
    if (deepest->getDistance() > near && impulse == 0 && !earlier.contains(numbers)) continue;
    const bool in_order = a.number() < b.number();
    contacts[numbers] = {
        ToGlm(in_order ? deepest->getPositionWorldOnB() : deepest->getPositionWorldOnA()),
        ToGlm(deepest->m_normalWorldOnB) * (in_order ? 1.0 : -1.0),
        std::max(-deepest->getDistance(), 0.0), impulse};
  }
  return contacts;
}

}  // namespace scenecast::physics
