// Fills a polygon that has holes with triangles, by CGAL.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <glm/vec2.hpp>

namespace scenecast::convert {

// A closed line, with the inside on its left.
using Ring = std::vector<glm::dvec2>;

struct Triangulation {
  struct Fault {
    size_t ring = 0;
    // Where it crosses or touches a ring. Nothing for a hole that is not in the polygon at all.
    std::optional<glm::dvec2> near{};
  };

  // Counter-clockwise. They have only the rings' own points.
  std::vector<std::array<glm::dvec2, 3>> triangles{};
  std::optional<Fault> fault{};
};

// The first ring is the outline, and the others are holes. Each has at least three points.
Triangulation TriangulateRings(std::span<const Ring> rings);

}  // namespace scenecast::convert
