// Finds the contacts of the pairs that are near, with a bound on those of bodies inside one
// another.
#pragma once

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// It gives PatchAlgorithm the pairs that it takes.
class Dispatcher final : public btCollisionDispatcher {
 public:
  using btCollisionDispatcher::btCollisionDispatcher;

  btCollisionAlgorithm* findAlgorithm(const btCollisionObjectWrapper* a,
                                      const btCollisionObjectWrapper* b,
                                      btPersistentManifold* shared,
                                      ebtDispatcherQueryType query) override;
};

// A thousand bodies at one point would have half a million contacts, and a few each are enough to
// push them apart. So a pair is passed over while its bodies are each deep in several others. No
// body of a pile at rest is, so piles keep all their contacts.
void FindContactsOfPair(btBroadphasePair& pair, btCollisionDispatcher& dispatcher,
                        const btDispatcherInfo& info);

}  // namespace scenecast::physics
