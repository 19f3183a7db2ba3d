// Cuts triangles with planes. A plane's dot product with a point is above 0 on the side that it
// removes.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <glm/glm.hpp>

#include "absl/container/inlined_vector.h"

namespace scenecast::assets {

using Segment = std::array<glm::dvec3, 2>;
using ConvexPolygon = absl::InlinedVector<glm::dvec3, 8>;

// What is left of it. Two corners are a line, and one is a point.
ConvexPolygon ClipPolygon(ConvexPolygon polygon, const glm::dvec4& plane);

// Where the plane crosses a triangle. It runs counter-clockwise around a solid, seen from the side
// that is removed. Corners within `slack` of the plane count as kept.
std::optional<Segment> CrossingOf(const std::array<glm::dvec3, 3>& corners, const glm::dvec4& plane,
                                  double slack);

// The convex pieces of the area that the plane cuts from a solid, wound as the segments are. A
// surface that is not closed around the cut gives none. The plane's normal has unit length.
std::vector<ConvexPolygon> CapOf(std::span<const glm::vec3> positions,
                                 std::span<const uint32_t> indices, const glm::dvec4& plane,
                                 double slack);

}  // namespace scenecast::assets
