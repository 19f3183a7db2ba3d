#include "server/convert/solids/simplification.h"

#include <algorithm>
#include <set>
#include <utility>

namespace scenecast::convert {
namespace {

// A triangle, as one of its corners sees it.
struct Wedge {
  uint32_t triangle = 0;
  uint32_t face = 0;
  // The other two corners, in order.
  uint32_t from = 0;
  uint32_t to = 0;
};

// The neighbours that `point` can move to and stay in all its faces.
std::set<uint32_t> WaysToSlide(uint32_t point, const std::vector<Wedge>& wedges,
                               std::span<const ExactPoint> points) {
  std::set<std::pair<uint32_t, uint32_t>> starts;
  std::set<std::pair<uint32_t, uint32_t>> ends;
  for (const Wedge& wedge : wedges) {
    starts.emplace(wedge.from, wedge.face);
    ends.emplace(wedge.to, wedge.face);
  }
  std::set<uint32_t> neighbours;
  std::set<uint32_t> borders;
  for (const Wedge& wedge : wedges) {
    neighbours.insert(wedge.from);
    if (!ends.contains({wedge.from, wedge.face})) borders.insert(wedge.from);
    if (!starts.contains({wedge.to, wedge.face})) borders.insert(wedge.to);
  }
  if (borders.empty()) return neighbours;
  if (borders.size() == 2 &&
      CGAL::collinear(points[*borders.begin()], points[point], points[*borders.rbegin()]))
    return borders;
  return {};
}

// The one of those that flattens and overturns none of the triangles that would be left.
std::optional<uint32_t> TargetOf(uint32_t point, const std::vector<Wedge>& wedges,
                                 std::span<const ExactPoint> points) {
  for (const uint32_t target : WaysToSlide(point, wedges, points)) {
    const auto survives = [&](const Wedge& wedge) {
      return wedge.from == target || wedge.to == target ||
             CGAL::coplanar_orientation(points[wedge.from], points[wedge.to], points[point],
                                        points[target]) == CGAL::POSITIVE;
    };
    if (std::ranges::all_of(wedges, survives)) return target;
  }
  return std::nullopt;
}

bool IsCollapsed(const Polyhedron::Triangle& triangle) {
  const auto [a, b, c] = triangle.corners;
  return a == b || b == c || c == a;
}

}  // namespace

void DropNeedlessPoints(std::span<const ExactPoint> points,
                        std::vector<Polyhedron::Triangle>& triangles) {
  std::vector<std::vector<uint32_t>> triangles_at(points.size());
  std::set<uint32_t> waiting;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    for (const uint32_t corner : triangles[i].corners) triangles_at[corner].push_back(i);
    waiting.insert(triangles[i].corners.begin(), triangles[i].corners.end());
  }
  // A point that cannot move yet may, once a neighbour has.
  while (!waiting.empty()) {
    for (const uint32_t point : std::exchange(waiting, {})) {
      std::vector<Wedge> wedges;
      for (const uint32_t i : triangles_at[point]) {
        if (IsCollapsed(triangles[i])) continue;
        const std::array<uint32_t, 3>& corners = triangles[i].corners;
        const auto own = std::ranges::find(corners, point) - corners.begin();
        wedges.push_back({i, triangles[i].face, corners[(own + 1) % 3], corners[(own + 2) % 3]});
      }
      const std::optional<uint32_t> target = TargetOf(point, wedges, points);
      if (!target) continue;
      triangles_at[point].clear();
      for (const Wedge& wedge : wedges) {
        std::ranges::replace(triangles[wedge.triangle].corners, point, *target);
        triangles_at[*target].push_back(wedge.triangle);
        waiting.insert(wedge.from);
      }
    }
  }
  std::erase_if(triangles, IsCollapsed);
}

}  // namespace scenecast::convert
