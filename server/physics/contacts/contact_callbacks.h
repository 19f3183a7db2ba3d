// Our rules for each contact that Bullet finds.
#pragma once

#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// In metres a second. Slower than this, a bounce would be a tremor that never ends.
inline constexpr double kSlowestBounce = 0.8;

// Sets its friction and bounce from those of the two parts, and the number of each part among its
// body's in `m_partId0` and `m_partId1`.
void SetMaterial(btManifoldPoint& contact, const RigidBody& first, size_t first_part,
                 const RigidBody& second, size_t second_part);

// They are global in Bullet. Afterwards each contact of a compound body has had SetMaterial.
// Thread-safe.
void InstallContactCallbacks();

}  // namespace scenecast::physics
