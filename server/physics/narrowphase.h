// Finds the contacts of the pairs that are near, with a bound on those of bodies inside one
// another.
#pragma once

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// Bullet forgets a contact once it has moved by a fiftieth of the smaller body's size. A small body
// does so in every step, and would never have the three that it needs to lie flat.
class Dispatcher final : public btCollisionDispatcher {
 public:
  using btCollisionDispatcher::btCollisionDispatcher;

  btPersistentManifold* getNewManifold(const btCollisionObject* a,
                                       const btCollisionObject* b) override;
};

// A thousand bodies at one point would have half a million contacts, and a few each are enough to
// push them apart. So a pair is passed over while its bodies are each deep in several others. No
// body of a pile at rest is, so piles keep all their contacts.
void FindContactsOfPair(btBroadphasePair& pair, btCollisionDispatcher& dispatcher,
                        const btDispatcherInfo& info);

}  // namespace scenecast::physics
