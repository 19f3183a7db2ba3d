// The side that a convex shape turns toward a direction, and where two such sides overlap.
#pragma once

#include <vector>

#include <absl/container/inlined_vector.h>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// All that lies within a radius of a convex polygon, a segment or a point, in the world.
struct SupportFace {
  // In order around it.
  absl::InlinedVector<btVector3, 8> corners;
  double radius = 0;
};

// Two points that face each other along a normal, by the one on the second shape.
struct FacingPoints {
  btVector3 on_second;
  // It is below 0 where the shapes overlap.
  double distance = 0;
};
using FacingPointList = std::vector<FacingPoints>;

// For a convex shape. `direction` is of unit length.
SupportFace SupportFaceOf(const Shape& shape, const btTransform& place, const btVector3& direction);

// The corners of the region where the faces overlap, seen along `normal`. That points from the
// second toward the first.
FacingPointList ClipFaces(const SupportFace& first, const SupportFace& second,
                          const btVector3& normal);

// Whether two edges of the faces that are not parallel both lie across `normal`. That holds for a
// corner over a face and for edges that cross, but not for a corner or an edge beside an edge.
bool FaceEachOther(const SupportFace& first, const SupportFace& second, const btVector3& normal);

}  // namespace scenecast::physics
