// Gives Bullet the contacts of two bodies as patches.
#pragma once

#include <map>
#include <vector>

#include "server/physics/contacts/contact_patch.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// Bullet finds one contact for a pair in each step, and gathers the rest over later ones. A body
// that is thin, small or sliding tips about that one, and sinks before it has enough. This finds
// them all afresh in each step.
class PatchAlgorithm final : public btCollisionAlgorithm {
 public:
  // Whether it is for this pair. Bullet is quicker with two thick boxes or balls, and keeps them
  // until they are boxes about to sleep. A stack of those could sway for ever on its contacts.
  static bool Takes(const btCollisionObject& a, const btCollisionObject& b);

  explicit PatchAlgorithm(btDispatcher& dispatcher) { m_dispatcher = &dispatcher; }
  PatchAlgorithm(const PatchAlgorithm&) = delete;
  ~PatchAlgorithm() override;

  void processCollision(const btCollisionObjectWrapper* a, const btCollisionObjectWrapper* b,
                        const btDispatcherInfo& info, btManifoldResult* result) override;
  btScalar calculateTimeOfImpact(btCollisionObject* /*a*/, btCollisionObject* /*b*/,
                                 const btDispatcherInfo& /*info*/,
                                 btManifoldResult* /*result*/) override {
    return 1;
  }
  void getAllContactManifolds(btManifoldArray& manifolds) override;

 private:
  using Manifolds = std::vector<btPersistentManifold*>;
  // By the index of each part in its body.
  using ManifoldsOfParts = std::map<std::pair<size_t, size_t>, Manifolds>;

  void Release(const ManifoldsOfParts& manifolds);

  // One for each patch. Those to spare are empty.
  ManifoldsOfParts manifolds_;
};

}  // namespace scenecast::physics
