// A closed surface whose triangles share their points.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <glm/vec3.hpp>

namespace scenecast::convert {

struct Polyhedron {
  struct Triangle {
    // Counter-clockwise from outside.
    std::array<uint32_t, 3> corners{};
    // The number of the face that it is a piece of, among those of all a solid's shapes.
    uint32_t face = 0;
  };

  std::vector<glm::dvec3> points;
  std::vector<Triangle> triangles;

  std::array<glm::dvec3, 3> CornersOf(const Triangle& triangle) const {
    return {points[triangle.corners[0]], points[triangle.corners[1]], points[triangle.corners[2]]};
  }
  // Its length is twice the area.
  glm::dvec3 NormalOf(const Triangle& triangle) const;
  // Six times the signed volume between the triangle and `apex`.
  double VolumeUnder(const Triangle& triangle, const glm::dvec3& apex) const;
};

inline uint64_t EdgeKey(uint32_t from, uint32_t to) { return uint64_t{from} << 32 | to; }

// Joins the points that are within `tolerance` along each axis, and drops the triangles that this
// leaves with fewer than three, and the points that no triangle has.
Polyhedron Welded(const Polyhedron& polyhedron, double tolerance);

}  // namespace scenecast::convert
