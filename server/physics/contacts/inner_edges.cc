#include "server/physics/contacts/inner_edges.h"

#include <algorithm>
#include <array>

namespace scenecast::physics {
namespace {

// As a sine, and as a cosine of the same angle.
constexpr double kSlightTilt = 0.002;
constexpr double kAlike = 1 - kSlightTilt * kSlightTilt / 2;
constexpr uint64_t kMostTests = 100'000;

// The triangles that touch a point. They need not share vertices.
class TrianglesAtPoint final : public btTriangleCallback {
 public:
  struct Face {
    // From the point.
    std::array<btVector3, 3> corners;
    btVector3 normal;

    // The sine of how steeply it rises from the point along a direction.
    double RiseAlong(const btVector3& direction) const {
      double rise = 0;
      for (const btVector3& corner : corners) {
        const double height = corner.dot(direction);
        if (height > kTouchingTriangle) rise = std::max(rise, height / corner.length());
      }
      return rise;
    }
  };

  TrianglesAtPoint(const btVector3& point, const btVector3& centre)
      : point_(point), centre_(centre) {}

  void processTriangle(btVector3* triangle, int /*part*/, int /*index*/) override {
    ++tests;
    Face face{{triangle[0] - point_, triangle[1] - point_, triangle[2] - point_}};
    const auto& corners = face.corners;
    face.normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).safeNormalize();
    if (std::abs(face.normal.dot(corners[0])) > kTouchingTriangle) return;
    for (size_t i = 0; i < 3; ++i) {
      const btVector3 inward = face.normal.cross(corners[(i + 1) % 3] - corners[i]);
      if (inward.dot(corners[i]) > kTouchingTriangle * inward.length()) return;
    }
    if (face.normal.dot(centre_ - point_) < 0) face.normal = -face.normal;
    faces.push_back(face);
  }

  std::vector<Face> faces;
  uint64_t tests = 0;

 private:
  const btVector3 point_;
  const btVector3 centre_;
};

}  // namespace

std::optional<btVector3> NormalAtInnerEdge(const btCollisionShape& shell, const btTransform& place,
                                           const btVector3& point, const btVector3& normal,
                                           const btVector3& centre, uint64_t& tests) {
  using Face = TrianglesAtPoint::Face;
  if (tests > kMostTests) return std::nullopt;

  const btVector3 at = place.invXform(point);
  const btVector3 push = normal * place.getBasis();
  const btVector3 reach(kTouchingTriangle, kTouchingTriangle, kTouchingTriangle);
  TrianglesAtPoint touching(at, place.invXform(centre));
  static_cast<const btConcaveShape*>(&shell)->processAllTriangles(&touching, at - reach,
                                                                  at + reach);
  tests += touching.tests;
  const auto steepest = std::ranges::max_element(
      touching.faces, {}, [&](const Face& face) { return face.RiseAlong(push); });
  if (steepest == touching.faces.end() || steepest->RiseAlong(push) < kSlightTilt)
    return std::nullopt;
  // The foot of a wall pushes along the floor too, but the wall stands above it.
  const auto is_wall = [&](const Face& face) {
    return face.normal.dot(push) > kAlike && face.RiseAlong(steepest->normal) > kSlightTilt;
  };
  if (std::ranges::any_of(touching.faces, is_wall)) return std::nullopt;
  return place.getBasis() * steepest->normal;
}

}  // namespace scenecast::physics
