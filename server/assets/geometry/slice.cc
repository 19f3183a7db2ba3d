#include "server/assets/geometry/slice.h"

#include "server/assets/geometry/trapezoids.h"

namespace scenecast::assets {

ConvexPolygon ClipPolygon(ConvexPolygon polygon, const glm::dvec4& plane) {
  const auto height = [&](const glm::dvec3& point) {
    return glm::dot(plane, glm::dvec4(point, 1));
  };
  if (std::ranges::all_of(polygon, [&](const glm::dvec3& point) { return height(point) <= 0; }))
    return polygon;
  ConvexPolygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const glm::dvec3& from = polygon[i];
    const glm::dvec3& to = polygon[(i + 1) % polygon.size()];
    if (height(from) <= 0) kept.push_back(from);
    if ((height(from) <= 0) != (height(to) <= 0) && (polygon.size() > 2 || i == 0))
      kept.push_back(glm::mix(from, to, height(from) / (height(from) - height(to))));
  }
  return kept;
}

std::optional<Segment> CrossingOf(const std::array<glm::dvec3, 3>& corners, const glm::dvec4& plane,
                                  double slack) {
  glm::dvec3 heights;
  for (int i = 0; i < 3; ++i) heights[i] = glm::dot(plane, glm::dvec4(corners[i], 1));
  std::optional<Segment> crossing;
  for (int from = 0; from < 3; ++from) {
    const int to = (from + 1) % 3;
    const bool enters = heights[from] > slack;
    if (enters == (heights[to] > slack)) continue;
    // From the kept end, so that the triangle across the side finds the very same point.
    const int kept = enters ? to : from;
    const int gone = enters ? from : to;
    if (!crossing) crossing.emplace();
    (*crossing)[enters ? 0 : 1] =
        glm::mix(corners[kept], corners[gone],
                 std::max(heights[kept] / (heights[kept] - heights[gone]), 0.0));
  }
  return crossing;
}

std::vector<ConvexPolygon> CapOf(std::span<const glm::vec3> positions,
                                 std::span<const uint32_t> indices, const glm::dvec4& plane,
                                 double slack) {
  const glm::dvec3 normal = plane;
  // Along no axis of a model, so that few corners lie level with one another.
  const glm::dvec3 slant =
      std::abs(normal.x) < 0.6 ? glm::dvec3(1, 0.13, 0.27) : glm::dvec3(0.13, 1, 0.27);
  const glm::dvec3 right = glm::normalize(glm::cross(slant, normal));
  const glm::dmat2x3 axes(right, glm::cross(normal, right));
  std::vector<FlatSegment> outline;
  for (size_t i = 0; i + 2 < indices.size(); i += 3) {
    if (const auto crossing = CrossingOf(
            {positions[indices[i]], positions[indices[i + 1]], positions[indices[i + 2]]}, plane,
            slack))
      outline.push_back({(*crossing)[0] * axes, (*crossing)[1] * axes});
  }
  std::vector<ConvexPolygon> pieces;
  for (const Trapezoid& trapezoid : FillLoops(outline, slack)) {
    ConvexPolygon& piece = pieces.emplace_back();
    for (const glm::dvec2& corner : trapezoid) piece.push_back(axes * corner - normal * plane.w);
  }
  return pieces;
}

}  // namespace scenecast::assets
