// Turns shapes into triangles. The SDK's MeshBuilder and the server both use it, and so agree.
#pragma once

#include <absl/status/statusor.h>
#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/mesh.pb.h"

namespace scenecast::wire {

// No fewer than Tessellate makes, and quick to work out.
uint64_t MostTrianglesOf(const v1::Merged& merged);

// It has only the attributes that some shape sets. An error names the field.
absl::StatusOr<v1::Triangles> Tessellate(const v1::Merged& merged);

// The converter of solids uses the rest too.

// No rotation if it is absent.
glm::dquat RotationOf(const v1::Quat& rotation);

// The side of a box that a normal faces most: 1, 2 or 3 for +X, +Y or +Z, and negative for the
// rest.
int BoxSideOf(const glm::dvec3& normal);
// Box projection, as in Merged.
glm::dvec2 BoxUv(int side, const glm::dvec3& point);

// Adds a vertex's attributes from `color` on. `used` has each field that any shape has.
void AddFinish(const v1::Shape& shape, const v1::Shape& used, v1::Triangles& out);

}  // namespace scenecast::wire
