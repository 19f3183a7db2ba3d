#include "server/convert/solids/cleaning.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <glm/glm.hpp>

namespace scenecast::convert {
namespace {

using ClosedTriangle = Polyhedron::Triangle;

void DropThinShells(Polyhedron& surface, double tolerance) {
  std::vector<uint32_t> leaders(surface.points.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto shell_of = [&](uint32_t point) {
    while (leaders[point] != point) point = leaders[point] = leaders[leaders[point]];
    return point;
  };
  for (const ClosedTriangle& triangle : surface.triangles) {
    const uint32_t shell = shell_of(triangle.corners[0]);
    for (const uint32_t corner : triangle.corners) leaders[shell_of(corner)] = shell;
  }
  std::vector<double> areas(leaders.size());
  std::vector<double> volumes(leaders.size());
  for (const ClosedTriangle& triangle : surface.triangles) {
    const uint32_t shell = shell_of(triangle.corners[0]);
    areas[shell] += glm::length(surface.NormalOf(triangle)) / 2;
    volumes[shell] += surface.VolumeUnder(triangle, surface.points[shell]) / 6;
  }
  std::erase_if(surface.triangles, [&](const ClosedTriangle& triangle) {
    const uint32_t shell = shell_of(triangle.corners[0]);
    return std::abs(volumes[shell]) <= areas[shell] / 2 * tolerance;
  });
}

// Also sorts them, so that their order owes nothing to the library.
void DropBackToBackPairs(Polyhedron& surface) {
  std::multimap<std::array<uint32_t, 3>, uint32_t> kept;
  for (ClosedTriangle triangle : surface.triangles) {
    std::array<uint32_t, 3>& corners = triangle.corners;
    std::rotate(corners.begin(), std::ranges::min_element(corners), corners.end());
    if (const auto back = kept.find({corners[0], corners[2], corners[1]}); back != kept.end()) {
      kept.erase(back);
    } else {
      kept.emplace(corners, triangle.face);
    }
  }
  surface.triangles.clear();
  for (const auto& [corners, face] : kept) surface.triangles.push_back({corners, face});
}

// A triangle whose corner lies on its longest edge goes, and the triangle beyond that edge is split
// at the corner. Returns whether any went.
bool FlipSlivers(Polyhedron& surface, double tolerance) {
  std::vector<ClosedTriangle>& triangles = surface.triangles;
  absl::flat_hash_map<uint64_t, absl::InlinedVector<uint32_t, 1>> left_of;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    for (int k = 0; k < 3; ++k)
      left_of[EdgeKey(triangles[i].corners[k], triangles[i].corners[(k + 1) % 3])].push_back(i);
  }
  const auto length = [&](uint32_t from, uint32_t to) {
    return glm::distance(surface.points[from], surface.points[to]);
  };
  std::vector<bool> changed(triangles.size());
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    std::array<uint32_t, 3> own = triangles[i].corners;
    const std::array sides = {length(own[0], own[1]), length(own[1], own[2]),
                              length(own[2], own[0])};
    const auto* longest = std::ranges::max_element(sides);
    if (changed[i] || glm::length(surface.NormalOf(triangles[i])) > *longest * tolerance) continue;
    std::rotate(own.begin(), own.begin() + (longest - sides.begin()), own.end());
    const auto [a, b, c] = own;
    for (const uint32_t beyond : left_of[EdgeKey(b, a)]) {
      if (changed[beyond]) continue;
      const ClosedTriangle other = triangles[beyond];
      const uint32_t d = other.corners[0] ^ other.corners[1] ^ other.corners[2] ^ a ^ b;
      // Each flip between slivers shortens an edge, so they come to an end.
      const bool thin = glm::length(surface.NormalOf(other)) <= *longest * tolerance;
      if (d == c || (thin && std::max(length(a, d), length(b, d)) > *longest)) continue;
      triangles[i] = {{b, c, d}, other.face};
      triangles[beyond] = {{c, a, d}, other.face};
      changed[i] = changed[beyond] = true;
      break;
    }
  }
  return std::find(changed.begin(), changed.end(), true) != changed.end();
}

}  // namespace

Polyhedron Cleaned(Polyhedron closed, double tolerance) {
  constexpr int kMostPasses = 64;
  DropThinShells(closed, tolerance);
  closed = Welded(closed, tolerance);
  DropBackToBackPairs(closed);
  for (int pass = 0; pass < kMostPasses && FlipSlivers(closed, tolerance / 2); ++pass)
    DropBackToBackPairs(closed);
  return closed;
}

}  // namespace scenecast::convert
