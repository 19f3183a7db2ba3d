// Keeps what is fast from passing through what is thin.
#pragma once

#include "server/physics/rigid_body.h"
#include "server/physics/world.h"

namespace scenecast::physics {

// How much of the step that a dynamic body has just made it may keep, from 0 to 1. That leaves it a
// little way into what it met, so that the next step finds a contact and answers it at full speed.
// Bullet's own sweep brakes the body first, and so takes the bounce out of it.
double ShareOfStepAllowed(btBroadphaseInterface& broadphase, const RigidBody& body);

// Adds a contact for each trigger that the body met on the way of its last step, or for each
// collider if it is a trigger itself. It leaves alone the pairs that have one.
void AddCrossings(btBroadphaseInterface& broadphase, const RigidBody& body, Contacts& contacts);

}  // namespace scenecast::physics
