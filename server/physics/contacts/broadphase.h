// Finds the colliders that may touch, in an order that is the same in every run.
#pragma once

#include <map>

#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// Bullet's own rebalances its tree by the addresses of its nodes, and the order of the contacts
// follows the tree. This one leaves that out.
class Broadphase final : public btDbvtBroadphase, btOverlapFilterCallback {
 public:
  // A dynamic body that would make more than `most_pairs` is frozen until there is room, so that it
  // passes through nothing.
  explicit Broadphase(uint64_t most_pairs);

  btBroadphaseProxy* createProxy(const btVector3& low, const btVector3& high, int shape,
                                 void* object, int group, int mask,
                                 btDispatcher* dispatcher) override;
  void setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
               btDispatcher* dispatcher) override;
  void calculateOverlappingPairs(btDispatcher* dispatcher) override;
  // Before the body is destroyed.
  void Forget(uint64_t number) { unpaired_.erase(number); }
  size_t frozen_bodies() const { return unpaired_.size(); }

 private:
  bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override;
  bool HasRoom(uint64_t most) const;
  void DropPartedPairs(btDispatcher* dispatcher);
  void RetryUnpaired();

  const uint64_t most_pairs_{};
  // Since the tree was last built afresh.
  int added_ = 0;
  // The dynamic bodies that lack a pair, by number. Bullet's filter is const.
  mutable std::map<uint64_t, RigidBody*> unpaired_;
};

}  // namespace scenecast::physics
