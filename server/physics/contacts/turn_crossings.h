// Finds the triggers that the ends of a turning body pass through within a step.
#pragma once

#include "server/physics/rigid_body.h"
#include "server/physics/world.h"

namespace scenecast::physics {

// A sweep holds a body's rotation still. This tries poses along the last step instead, each nearer
// to the one before than the two colliders are thick. Use one for each step: it gives up after
// 100,000 poses, so that a crowd of spinning triggers cannot stall the scene.
class TurnCrossings final : btBroadphaseAabbCallback {
 public:
  TurnCrossings(btCollisionWorld& world, Contacts& contacts) : world_(world), contacts_(contacts) {}

  // As AddCrossings does, if the body turned far enough to have missed something.
  void AddFor(const RigidBody& body);

 private:
  bool process(const btBroadphaseProxy* proxy) override;
  void AddForParts(size_t own_part, const RigidBody& other, size_t other_part);

  btCollisionWorld& world_;
  Contacts& contacts_;
  const RigidBody* body_ = nullptr;
  int poses_left_ = 100'000;
};

}  // namespace scenecast::physics
