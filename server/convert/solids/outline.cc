#include "server/convert/solids/outline.h"

#include <algorithm>
#include <deque>
#include <numbers>

#include <fmt/format.h>
#include <glm/glm.hpp>

#include "server/convert/solids/faces.h"

namespace scenecast::convert {
namespace {

double PerpDot(const glm::dvec2& a, const glm::dvec2& b) { return a.x * b.y - a.y * b.x; }

Ring PointsOfContour(const v1::Contour& contour, uint32_t segments, const std::string& field) {
  if (contour.has_radius() != contour.points().empty())
    RefuseField(field, "needs either points or a radius");
  Ring ring;
  for (int i = 0; i + 1 < contour.points_size(); i += 2)
    ring.emplace_back(contour.points(i), contour.points(i + 1));
  for (uint32_t i = 0; contour.has_radius() && i < segments; ++i) {
    const double angle = 2 * std::numbers::pi * i / segments;
    ring.push_back(contour.radius() * glm::dvec2(std::cos(angle), std::sin(angle)));
  }
  double reach = 0;
  for (glm::dvec2& point : ring) {
    point += glm::dvec2(contour.position().x(), contour.position().y());
    reach = std::max(reach, glm::length(point));
  }
  // A cosine that should be 0 must put its point on a revolution's axis.
  for (glm::dvec2& point : ring) {
    if (std::abs(point.x) < 1e-12 * reach) point.x = 0;
  }
  return ring;
}

// Without the points that repeat the one before, or that lie on the way to the next.
Ring CornersOfRing(const Ring& ring) {
  const auto idle = [](const glm::dvec2& before, const glm::dvec2& point, const glm::dvec2& after) {
    const double in = glm::distance(before, point);
    const double out = glm::distance(point, after);
    return std::min(in, out) <= 1e-9 * std::max(in, out) ||
           (std::abs(PerpDot(point - before, after - point)) <= 1e-9 * in * out &&
            glm::dot(point - before, after - point) > 0);
  };
  std::deque<glm::dvec2> kept;
  for (const glm::dvec2& point : ring) {
    while (kept.size() >= 2 && idle(kept[kept.size() - 2], kept.back(), point)) kept.pop_back();
    kept.push_back(point);
  }
  while (kept.size() >= 3) {
    if (idle(kept[kept.size() - 2], kept.back(), kept[0])) {
      kept.pop_back();
    } else if (idle(kept.back(), kept[0], kept[1])) {
      kept.pop_front();
    } else {
      break;
    }
  }
  return {kept.begin(), kept.end()};
}

}  // namespace

std::string FieldOfRing(const std::string& field, size_t ring) {
  return ring == 0 ? field + ".outline" : fmt::format("{}.holes[{}]", field, ring - 1);
}

std::vector<Ring> ReadRings(const v1::Contour& outline,
                            const google::protobuf::RepeatedPtrField<v1::Contour>& holes,
                            uint32_t segments, const std::string& field) {
  std::vector<Ring> rings;
  for (int i = 0; i <= holes.size(); ++i) {
    const std::string own = FieldOfRing(field, i);
    Ring& ring = rings.emplace_back(
        CornersOfRing(PointsOfContour(i == 0 ? outline : holes[i - 1], segments, own)));
    if (ring.size() < 3)
      RefuseField(own, "encloses nothing; it needs three points that are not in line");
    double area = 0;
    for (size_t k = 2; k < ring.size(); ++k)
      area += PerpDot(ring[k - 1] - ring[0], ring[k] - ring[0]);
    if ((area > 0) != (i == 0)) std::ranges::reverse(ring);
  }
  const std::optional<Triangulation::Fault> fault = TriangulateRings(rings).fault;
  if (!fault) return rings;
  if (!fault->near)
    RefuseField(FieldOfRing(field, fault->ring), "lies outside the outline, or in another hole");
  RefuseField(FieldOfRing(field, fault->ring),
              fmt::format("crosses or touches {}, on a side that ends at ({:.6g}, {:.6g})",
                          holes.empty()      ? "itself"
                          : fault->ring == 0 ? "itself or a hole"
                                             : "itself, the outline or another hole",
                          fault->near->x, fault->near->y));
}

}  // namespace scenecast::convert
