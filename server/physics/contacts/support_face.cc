#include "server/physics/contacts/support_face.h"

#include <algorithm>
#include <optional>

namespace scenecast::physics {
namespace {

using Polygon = decltype(SupportFace::corners);

// The cosine of the steepest face that has a useful height along a normal.
constexpr double kSteepestFace = 0.2;
// Sines of the angles within which an edge is across a normal, and two edges are parallel.
constexpr double kAcrossNormal = 0.002;
constexpr double kParallelEdges = 0.05;

Polygon FaceOfBox(const btVector3& half, const btVector3& direction) {
  const int axis = direction.closestAxis();
  btVector3 corner = half;
  corner[axis] = std::copysign(half[axis], direction[axis]);
  Polygon corners;
  for (int i = 0; i < 4; ++i) {
    corner[(axis + 1 + i % 2) % 3] *= -1;
    corners.push_back(corner);
  }
  return corners;
}

// Of the faces at its farthest corner, the one that looks most nearly that way.
Polygon FaceOfHull(const Mesh& hull, const glm::dvec3& scale, const btVector3& direction) {
  const auto scaled = [&](const glm::vec3& point) { return ToBullet(glm::dvec3(point) * scale); };
  const glm::vec3 farthest = std::ranges::max(
      hull.points(), {}, [&](const glm::vec3& point) { return scaled(point).dot(direction); });
  const std::vector<uint8_t>* best = nullptr;
  double most_alike = 0;
  for (size_t face = 0; face < hull.planes().size(); ++face) {
    if (hull.outlines()[face].empty() || !hull.IsOnFace(face, farthest)) continue;
    const double alike =
        ToBullet(glm::dvec3(hull.planes()[face]) / scale).normalized().dot(direction);
    if (alike <= most_alike) continue;
    most_alike = alike;
    best = &hull.outlines()[face];
  }
  if (best == nullptr) return {scaled(farthest)};
  Polygon corners;
  for (const uint8_t index : *best) corners.push_back(scaled(hull.points()[index]));
  return corners;
}

// Counter-clockwise around the result. A segment's is zero.
btVector3 NormalOf(const Polygon& corners) {
  btVector3 area(0, 0, 0);
  for (size_t i = 2; i < corners.size(); ++i)
    area += (corners[i - 1] - corners[0]).cross(corners[i] - corners[0]);
  return area.isZero() ? area : area.normalized();
}

Polygon KeepInside(const Polygon& corners, const btVector3& on_plane, const btVector3& inward) {
  Polygon kept;
  for (size_t i = 0; i < corners.size(); ++i) {
    const btVector3& next = corners[(i + 1) % corners.size()];
    const double from = inward.dot(corners[i] - on_plane);
    const double to = inward.dot(next - on_plane);
    if (from >= 0) kept.push_back(corners[i]);
    // A segment has one edge.
    if (from * to < 0 && (corners.size() > 2 || i == 0))
      kept.push_back(corners[i].lerp(next, from / (from - to)));
  }
  return kept;
}

}  // namespace

SupportFace SupportFaceOf(const Shape& shape, const btTransform& place,
                          const btVector3& direction) {
  const btVector3 local = direction * place.getBasis();
  SupportFace face;
  if (shape.kind == Shape::Kind::kBox)
    face = {FaceOfBox(ToBullet(shape.size), local)};
  else if (shape.kind == Shape::Kind::kSphere)
    face = {{{0, 0, 0}}, shape.size.x};
  else if (shape.kind == Shape::Kind::kCapsule)
    face = {{{0, -shape.size.y, 0}, {0, shape.size.y, 0}}, shape.size.x};
  else
    face = {FaceOfHull(*shape.mesh, shape.size, local), shape.Margin()};
  for (btVector3& corner : face.corners) corner = place * corner;
  return face;
}

FacingPointList ClipFaces(const SupportFace& first, const SupportFace& second,
                          const btVector3& normal) {
  // The face that lies more squarely across the normal cuts the other.
  const btVector3 of_first = NormalOf(first.corners);
  const btVector3 of_second = NormalOf(second.corners);
  const bool first_cuts = std::abs(of_first.dot(normal)) > std::abs(of_second.dot(normal)) + 0.01;
  const Polygon& cutter = (first_cuts ? first : second).corners;
  const btVector3& plane = first_cuts ? of_first : of_second;
  const double slope = plane.dot(normal);
  if (std::abs(slope) < kSteepestFace) return {};

  Polygon inside = (first_cuts ? second : first).corners;
  for (size_t i = 0; i < cutter.size() && !inside.empty(); ++i)
    inside = KeepInside(inside, cutter[i],
                        normal.cross(cutter[(i + 1) % cutter.size()] - cutter[i]) * slope);
  FacingPointList points;
  for (const btVector3& point : inside) {
    const double height = plane.dot(point - cutter[0]) / slope;
    points.push_back({point + normal * (second.radius - (first_cuts ? 0 : height)),
                      (first_cuts ? -height : height) - first.radius - second.radius});
  }
  return points;
}

bool FaceEachOther(const SupportFace& first, const SupportFace& second, const btVector3& normal) {
  std::optional<btVector3> across;
  for (const Polygon* corners : {&first.corners, &second.corners}) {
    for (size_t i = 0; i < corners->size(); ++i) {
      const btVector3 edge = ((*corners)[(i + 1) % corners->size()] - (*corners)[i]).normalized();
      if (!(std::abs(edge.dot(normal)) < kAcrossNormal)) continue;
      if (!across) across = edge;
      if (across->cross(edge).length() > kParallelEdges) return true;
    }
  }
  return false;
}

}  // namespace scenecast::physics
