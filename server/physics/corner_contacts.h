// Gives a body all its contacts with a plane, a box or a triangle in one step.
#pragma once

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// Bullet finds one contact for a pair in each step, and gathers the rest over later ones. A body
// that is thin, small or sliding tips about that one, and sinks before it has enough. This adds one
// for each corner of a box or a hull, and each end of a capsule, that touches.
void InstallCornerContacts(btCollisionDispatcher& dispatcher);

}  // namespace scenecast::physics
