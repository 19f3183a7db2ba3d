// Gives Bullet the contacts of a pair as patches.
#pragma once

#include <vector>

#include "server/physics/contacts/contact_patch.h"

namespace scenecast::physics {

// Bullet finds one contact for a pair in each step, and gathers the rest over later ones. A body
// that is thin, small or sliding tips about that one, and sinks before it has enough. This finds
// them all afresh in each step.
class PatchAlgorithm final : public btCollisionAlgorithm {
 public:
  // Whether it is for this pair of shapes. Bullet is quicker, and as good, with two thick boxes or
  // balls.
  static bool Takes(const btCollisionObjectWrapper& a, const btCollisionObjectWrapper& b);

  explicit PatchAlgorithm(btDispatcher& dispatcher) { m_dispatcher = &dispatcher; }
  PatchAlgorithm(const PatchAlgorithm&) = delete;
  ~PatchAlgorithm() override;

  void processCollision(const btCollisionObjectWrapper* a, const btCollisionObjectWrapper* b,
                        const btDispatcherInfo& info, btManifoldResult* result) override;
  btScalar calculateTimeOfImpact(btCollisionObject*, btCollisionObject*, const btDispatcherInfo&,
                                 btManifoldResult*) override {
    return 1;
  }
  void getAllContactManifolds(btManifoldArray& manifolds) override;

 private:
  // One for each patch, or for the most that there have been.
  std::vector<btPersistentManifold*> manifolds_;
};

}  // namespace scenecast::physics
