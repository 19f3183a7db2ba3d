#include "server/convert/solids/polyhedron.h"

#include <algorithm>
#include <optional>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <glm/glm.hpp>

namespace scenecast::convert {
namespace {

// Finds the points near a place, in a grid.
class PointGrid {
 public:
  PointGrid(std::vector<glm::dvec3>& points, double tolerance)
      : points_(points), tolerance_(std::max(tolerance, 1e-200)) {}

  uint32_t FindOrAdd(const glm::dvec3& point) {
    const Cell low = CellOf(point - tolerance_);
    const Cell high = CellOf(point + tolerance_);
    for (int corner = 0; corner < (low == high ? 1 : 8); ++corner) {
      Cell cell;
      for (int axis = 0; axis < 3; ++axis)
        cell[axis] = ((corner >> axis & 1) != 0 ? high : low)[axis];
      const auto found = cells_.find(cell);
      if (found == cells_.end()) continue;
      for (const uint32_t index : found->second) {
        if (glm::all(glm::lessThanEqual(glm::abs(points_[index] - point), glm::dvec3(tolerance_))))
          return index;
      }
    }
    points_.push_back(point);
    return cells_[CellOf(point)].emplace_back(points_.size() - 1);
  }

 private:
  using Cell = std::array<double, 3>;

  Cell CellOf(const glm::dvec3& point) const {
    const glm::dvec3 cell = glm::floor(point / (16 * tolerance_) + 0.5);
    return {cell.x, cell.y, cell.z};
  }

  std::vector<glm::dvec3>& points_;
  const double tolerance_;
  absl::flat_hash_map<Cell, absl::InlinedVector<uint32_t, 2>> cells_;
};

}  // namespace

glm::dvec3 Polyhedron::NormalOf(const Triangle& triangle) const {
  const auto [a, b, c] = CornersOf(triangle);
  return glm::cross(b - a, c - a);
}

double Polyhedron::VolumeUnder(const Triangle& triangle, const glm::dvec3& apex) const {
  return glm::dot(NormalOf(triangle), points[triangle.corners[0]] - apex);
}

Polyhedron Welded(const Polyhedron& polyhedron, double tolerance) {
  std::vector<glm::dvec3> distinct;
  PointGrid grid(distinct, tolerance);
  std::vector<std::optional<uint32_t>> joined(polyhedron.points.size());
  std::vector<std::optional<uint32_t>> kept(polyhedron.points.size());
  Polyhedron welded;
  for (Polyhedron::Triangle triangle : polyhedron.triangles) {
    for (uint32_t& corner : triangle.corners) {
      if (!joined[corner]) joined[corner] = grid.FindOrAdd(polyhedron.points[corner]);
      corner = *joined[corner];
    }
    if (const auto [a, b, c] = triangle.corners; a == b || b == c || c == a) continue;
    for (uint32_t& corner : triangle.corners) {
      if (!kept[corner]) {
        kept[corner] = welded.points.size();
        welded.points.push_back(distinct[corner]);
      }
      corner = *kept[corner];
    }
    welded.triangles.push_back(triangle);
  }
  return welded;
}

}  // namespace scenecast::convert
