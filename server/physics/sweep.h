// Where a moving point first comes up against a shape. It is for particles, which are too many for
// Bullet's own tests.
#pragma once

#include <optional>

#include "server/physics/shape.h"

namespace scenecast::physics {

// In the shape's frame.
struct PointSweep {
  glm::dvec3 from{0};
  glm::dvec3 to{0};
  // The point stops this far from the surface. Edges and corners stay sharp.
  double margin = 0;
  // More than the rounding of its position, and not more than the margin.
  double tolerance = 0;
};

struct SweepHit {
  // Of the way from `from` to `to`.
  double share = 0;
  glm::dvec3 normal{0};
  // How far along the normal to move the point, to undo rounding.
  double lift = 0;
};

// A point that starts inside a convex shape, or that moves along its surface, does not hit it. A
// shell has two sides. It adds to `tests` for each face of a mesh that it looks at.
std::optional<SweepHit> SweepPoint(const Shape& shape, const PointSweep& sweep, uint64_t& tests);

}  // namespace scenecast::physics
