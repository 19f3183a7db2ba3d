// Keeps what slides over a shell from catching on the edges between its triangles.
#pragma once

#include <optional>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// In metres. It is more than the error of a contact, and closes cracks between triangles.
inline constexpr double kTouchingTriangle = 0.001;

// Bullet meets each triangle alone, so an edge can push back in a direction that the next triangle
// rules out. If `normal` is such a direction at that point of the shell, this gives the normal of
// that next triangle, on the side of `centre`. All are in the world.
//
// It adds to `tests` for each triangle that it looks at, and gives nothing once that is over
// 100,000. Otherwise the work at the hub of a fan would grow with the square of its triangles.
std::optional<btVector3> NormalAtInnerEdge(const btCollisionShape& shell, const btTransform& place,
                                           const btVector3& point, const btVector3& normal,
                                           const btVector3& centre, uint64_t& tests);

}  // namespace scenecast::physics
