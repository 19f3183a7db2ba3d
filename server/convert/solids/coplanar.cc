#include "server/convert/solids/coplanar.h"

#include <algorithm>
#include <map>
#include <set>

#include <glm/glm.hpp>

namespace scenecast::convert {
namespace {

// Normals that differ by more are those of different planes.
constexpr double kParallel = 1e-5;

struct PlaneGroup {
  glm::dvec4 plane;
  size_t first_shape = 0;
  // Another shape has a face in it too.
  bool shared = false;
};

struct PlacedTriangle {
  size_t shape = 0;
  const Polyhedron::Triangle* triangle = nullptr;
  double area = 0;
  size_t group = 0;
};

int LargestAxis(const glm::dvec3& vector) {
  const glm::dvec3 size = glm::abs(vector);
  return size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
}

// Sets the group of each of `triangles`. The first in a group gives its plane.
std::vector<PlaneGroup> GroupByPlane(const SolidTree& tree,
                                     std::vector<PlacedTriangle>& triangles) {
  std::vector<PlaneGroup> groups;
  // By a number that is near for near normals, whichever way they face, and seldom for others.
  std::multimap<double, size_t> by_normal;
  for (PlacedTriangle& placed : triangles) {
    const Polyhedron& surface = tree.shapes[placed.shape].surface;
    const std::array<glm::dvec3, 3> corners = surface.CornersOf(*placed.triangle);
    glm::dvec3 normal = surface.NormalOf(*placed.triangle) / placed.area;
    // A plane across an axis then has points that are doubles, which are far quicker.
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(normal[axis]) < 1e-13) normal[axis] = 0;
    }
    normal = glm::normalize(normal);
    const double key = std::abs(glm::dot(normal, glm::dvec3(0.3719, 0.5741, 0.7294)));
    const auto holds = [&](const auto& entry) {
      const glm::dvec4& plane = groups[entry.second].plane;
      return glm::length(glm::cross(normal, glm::dvec3(plane))) <= kParallel &&
             std::ranges::all_of(corners, [&](const glm::dvec3& corner) {
               return std::abs(glm::dot(glm::dvec3(plane), corner) - plane.w) <= tree.tolerance;
             });
    };
    const auto end = by_normal.upper_bound(key + kParallel);
    auto found = std::find_if(by_normal.lower_bound(key - kParallel), end, holds);
    if (found == end) {
      found = by_normal.emplace(key, groups.size());
      groups.push_back({{normal, glm::dot(normal, corners[0])}, placed.shape});
    }
    placed.group = found->second;
    groups[placed.group].shared |= groups[placed.group].first_shape != placed.shape;
  }
  return groups;
}

// Three planes that meet near `point`: as many of `wanted` as can, and then planes through it.
std::optional<std::array<glm::dvec4, 3>> PlanesFor(const glm::dvec3& point,
                                                   const std::vector<glm::dvec4>& wanted,
                                                   double tolerance) {
  std::vector<glm::dvec4> planes;
  const auto across = [&] { return glm::cross(glm::dvec3(planes[0]), glm::dvec3(planes[1])); };
  for (const glm::dvec4& plane : wanted) {
    const glm::dvec3 normal(plane);
    if (planes.empty() ||
        (planes.size() == 1 && glm::length(glm::cross(glm::dvec3(planes[0]), normal)) > 1e-3) ||
        (planes.size() == 2 && std::abs(glm::dot(glm::normalize(across()), normal)) > 1e-3))
      planes.push_back(plane);
  }
  const auto hold_along = [&](int axis) { planes.emplace_back(glm::dmat3(1)[axis], point[axis]); };
  if (planes.size() == 1) hold_along((LargestAxis(planes[0]) + 1) % 3);
  if (planes.size() == 2) hold_along(LargestAxis(across()));
  const glm::dmat3 normals{glm::dvec3(planes[0]), glm::dvec3(planes[1]), glm::dvec3(planes[2])};
  const glm::dvec3 misses = glm::dvec3(planes[0].w, planes[1].w, planes[2].w) - point * normals;
  if (!(glm::length(misses * glm::inverse(normals)) <= 16 * tolerance)) return std::nullopt;
  return {{planes[0], planes[1], planes[2]}};
}

}  // namespace

std::vector<std::vector<SnappedPoint>> SnapToSharedPlanes(const SolidTree& tree) {
  std::vector<std::vector<SnappedPoint>> snapped(tree.shapes.size());
  if (tree.shapes.size() == 1) return snapped;
  std::vector<PlacedTriangle> triangles;
  for (size_t shape = 0; shape < tree.shapes.size(); ++shape) {
    const Polyhedron& surface = tree.shapes[shape].surface;
    for (const Polyhedron::Triangle& triangle : surface.triangles) {
      if (const double area = glm::length(surface.NormalOf(triangle)); area > 0)
        triangles.push_back({shape, &triangle, area});
    }
  }
  // A large triangle tells its plane best.
  std::ranges::stable_sort(triangles, std::greater<>(), &PlacedTriangle::area);
  const std::vector<PlaneGroup> groups = GroupByPlane(tree, triangles);
  // By shape and point.
  std::map<std::pair<size_t, uint32_t>, std::set<size_t>> groups_at;
  for (const PlacedTriangle& placed : triangles) {
    if (!groups[placed.group].shared) continue;
    for (const uint32_t point : placed.triangle->corners)
      groups_at[{placed.shape, point}].insert(placed.group);
  }
  for (const auto& [place, numbers] : groups_at) {
    std::vector<glm::dvec4> wanted;
    for (const size_t group : numbers) wanted.push_back(groups[group].plane);
    const auto [shape, point] = place;
    if (const auto planes =
            PlanesFor(tree.shapes[shape].surface.points[point], wanted, tree.tolerance))
      snapped[shape].push_back({point, *planes});
  }
  return snapped;
}

}  // namespace scenecast::convert
