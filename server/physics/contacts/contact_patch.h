// Finds all the points at which two shapes touch, in one step.
#pragma once

#include <vector>

#include "server/physics/contacts/support_face.h"

namespace scenecast::physics {

// Points that share a normal. It includes the corners of the facing sides that are still apart, so
// that a body which tips about one corner lands on the others instead of sinking.
struct ContactPatch {
  // From the second shape toward the first.
  btVector3 normal{0, 0, 0};
  // From one to four, of which the first is the deepest.
  FacingPointList points;
};

// How far apart two shapes may be and still have a patch.
struct ContactRange {
  double at_faces = 0;
  // Where one only nears an edge of the other, which it may well slide past.
  double at_edges = 0;
};

// In the world.
struct PlacedShape {
  const Shape& shape;
  const btCollisionShape& bullet;
  btTransform place;
};

// `first` is convex. There is no patch if they are out of range, and at most four.
std::vector<ContactPatch> FindPatches(const PlacedShape& first, const PlacedShape& second,
                                      const ContactRange& range);

}  // namespace scenecast::physics
