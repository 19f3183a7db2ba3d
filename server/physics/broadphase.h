// Finds the colliders that may touch, in an order that is the same in every run.
#pragma once

#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// Bullet's own rebalances its tree by the addresses of its nodes, and the order of the contacts
// follows the tree. This one leaves that out.
class Broadphase final : public btDbvtBroadphase, btOverlapFilterCallback {
 public:
  // Past `most_pairs`, colliders that come near pass through one another.
  explicit Broadphase(uint64_t most_pairs);

  btBroadphaseProxy* createProxy(const btVector3& low, const btVector3& high, int shape,
                                 void* object, int group, int mask,
                                 btDispatcher* dispatcher) override;
  void calculateOverlappingPairs(btDispatcher* dispatcher) override;

 private:
  bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override;

  const uint64_t most_pairs_{};
  // Since the tree was last built afresh.
  int added_ = 0;
};

}  // namespace scenecast::physics
