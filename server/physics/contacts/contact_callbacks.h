// Our rules for each contact that Bullet finds.
#pragma once

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// Sets its friction and bounce from those of the two parts, and the number of each part among its
// body's in `m_partId0` and `m_partId1`.
void SetMaterial(btManifoldPoint& contact, const btCollisionObjectWrapper& a,
                 const btCollisionObjectWrapper& b);

// They are global in Bullet. Afterwards each contact of a compound body has had SetMaterial.
// Thread-safe.
void InstallContactCallbacks();

}  // namespace scenecast::physics
