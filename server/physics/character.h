// Where a character gets to in one step.
#pragma once

#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// It sweeps the body up, along and down, so that it slides along walls, climbs steps and keeps to
// the ground. Dynamic bodies stop only the last sweep, which lets it push them and stand on them.
// `flight` is its velocity apart from its walk. That and `grounded` are brought up to date.
btVector3 Walk(const btCollisionWorld& world, const RigidBody& body, double seconds,
               btVector3& flight, bool& grounded);

}  // namespace scenecast::physics
