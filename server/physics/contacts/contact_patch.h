// Finds all the points at which two shapes touch, in one step.
#pragma once

#include <vector>

#include "server/physics/contacts/support_face.h"

namespace scenecast::physics {

// Points that share a normal. It includes the corners of the facing sides that are still apart, so
// that a body which tips about one corner lands on the others instead of sinking.
struct ContactPatch {
  // From the second shape toward the first.
  btVector3 normal;
  // From one to four, of which the first is the deepest.
  FacingPointList points;
};

inline constexpr size_t kMostPatches = 4;

// `first` is convex. There is
// no patch if they are more than `range` apart, and only a shell gives several.
std::vector<ContactPatch> FindPatches(const btCollisionObjectWrapper& first,
                                      const btCollisionObjectWrapper& second, double range);

}  // namespace scenecast::physics
