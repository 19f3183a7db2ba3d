#include "server/physics/contacts/contact_patch.h"

#include <algorithm>

#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>

#include "server/physics/contacts/inner_edges.h"

namespace scenecast::physics {
namespace {

// In metres. Distances that differ by less are the same.
constexpr double kSameDistance = 1e-5;
// The rounding of a mesh's points, for one that is a few metres high.
constexpr double kLevel = 1e-7;
// The cosine of the angle within which the triangles of a shell share a patch.
constexpr double kSamePatch = 0.9999;
// And that within which a contact is on the face of a triangle, and not on its edge.
constexpr double kSameNormal = 0.999999;
// The cosine of the angle within which a round shape is as good as flat.
constexpr double kNearlyFlat = 0.9;
// As a share of an inner radius. A step takes the middle of a body no nearer to a shell than
// 0.75.
constexpr double kDeepInside = 0.8;
constexpr size_t kMostPatches = 4;

// A shape as GJK takes it. Bullet rounds a large box's edges by 4 cm, which a coin would slide off.
class ConvexSide {
 public:
  ConvexSide(const PlacedShape& side, double rounding)
      : shape_(side.shape),
        place_(side.place),
        bullet_(static_cast<const btConvexShape*>(&side.bullet)) {
    if (shape_.kind != Shape::Kind::kBox) return;
    box_.emplace(ToBullet(shape_.size)).setMargin(rounding);
    bullet_ = &*box_;
  }
  ConvexSide(const ConvexSide&) = delete;

  const Shape& shape() const { return shape_; }
  const btConvexShape& bullet() const { return *bullet_; }
  const btTransform& place() const { return place_; }
  SupportFace FaceToward(const btVector3& direction) const {
    return SupportFaceOf(shape_, place_, direction);
  }

 private:
  const Shape& shape_;
  const btTransform& place_;
  const btConvexShape* bullet_;
  std::optional<btBoxShape> box_;
};

std::optional<btPointCollector> NearestPoints(const ConvexSide& first, const btConvexShape& second,
                                              const btTransform& place, double range) {
  btVoronoiSimplexSolver simplex;
  simplex.setEqualVertexThreshold(1e-16);
  btGjkEpaPenetrationDepthSolver depths;
  btGjkPairDetector::ClosestPointInput input;
  input.m_transformA = first.place();
  input.m_transformB = place;
  input.m_maximumDistanceSquared =
      std::pow(first.bullet().getMargin() + second.getMargin() + range, 2);
  btPointCollector nearest;
  btGjkPairDetector(&first.bullet(), &second, &simplex, &depths)
      .getClosestPoints(input, nearest, nullptr);
  if (!nearest.m_hasResult || nearest.m_distance > range) return std::nullopt;
  return nearest;
}

double DistanceOf(const ContactPatch& patch) {
  return std::ranges::min(patch.points, {}, &FacingPoints::distance).distance;
}

ContactPatch PatchAround(const btPointCollector& nearest, const SupportFace& first,
                         const SupportFace& second, const ContactRange& range) {
  ContactPatch patch{nearest.m_normalOnBInWorld, {}};
  // What slides toward the seam between two boxes is not about to hit the second one's edge.
  const bool both_round = first.corners.size() < 3 && second.corners.size() < 3;
  if (nearest.m_distance > range.at_edges && !both_round &&
      !FaceEachOther(first, second, patch.normal))
    return patch;
  patch.points = ClipFaces(first, second, patch.normal);
  if (patch.points.empty() || DistanceOf(patch) > nearest.m_distance + kSameDistance)
    patch.points.push_back({nearest.m_pointInWorld, nearest.m_distance});
  return patch;
}

// A card on a large ball touches at one point, and would rock ever deeper about that. Its corners
// stop it. `sign` is 1 if it is the first of the two, and -1 if the round one is.
FacingPointList CornersOverRound(const SupportFace& face, const SupportFace& round,
                                 const btVector3& normal, double sign) {
  FacingPointList points;
  if (round.corners.size() > 2) return points;
  const btVector3& start = round.corners.front();
  const btVector3 axis = round.corners.back() - start;
  for (const btVector3& corner : face.corners) {
    const double along =
        axis.isZero() ? 0 : std::clamp(axis.dot(corner - start) / axis.length2(), 0.0, 1.0);
    const btVector3 outward = corner - (start + axis * along);
    if (sign * outward.dot(normal) <= kNearlyFlat * outward.length()) continue;
    const double distance = outward.length() - round.radius - face.radius;
    points.push_back(
        {corner + normal * (sign > 0 ? -face.radius - distance : face.radius), distance});
  }
  return points;
}

std::vector<ContactPatch> PatchesOfConvex(const ConvexSide& first, const ConvexSide& second,
                                          const ContactRange& range) {
  const std::optional<btPointCollector> nearest =
      NearestPoints(first, second.bullet(), second.place(), range.at_faces);
  if (!nearest) return {};
  const btVector3& normal = nearest->m_normalOnBInWorld;
  const SupportFace of_first = first.FaceToward(-normal);
  const SupportFace of_second = second.FaceToward(normal);
  std::vector<ContactPatch> patches = {PatchAround(*nearest, of_first, of_second, range)};
  if (of_first.corners.size() > 1)
    patches.push_back({normal, CornersOverRound(of_first, of_second, normal, 1)});
  if (of_second.corners.size() > 1)
    patches.push_back({normal, CornersOverRound(of_second, of_first, normal, -1)});
  return patches;
}

ContactPatch PatchOnPlane(const ConvexSide& first, const btTransform& plane) {
  ContactPatch patch{plane.getBasis().getColumn(1), {}};
  const SupportFace face = first.FaceToward(-patch.normal);
  for (const btVector3& corner : face.corners) {
    const double height = patch.normal.dot(corner - plane.getOrigin());
    patch.points.push_back({corner - patch.normal * height, height - face.radius});
  }
  return patch;
}

class PatchesOnShell final : btTriangleCallback {
 public:
  PatchesOnShell(const ConvexSide& first, const PlacedShape& shell, const ContactRange& range)
      : first_(first),
        shell_(shell),
        range_(range),
        centre_(first.place() * ToBullet(first.shape().InnerCentre())) {}

  std::vector<ContactPatch> Find() && {
    btVector3 low;
    btVector3 high;
    first_.bullet().getAabb(shell_.place.inverseTimes(first_.place()), low, high);
    const btVector3 reach = btVector3(1, 1, 1) * range_.at_faces;
    static_cast<const btConcaveShape*>(&shell_.bullet)
        ->processAllTriangles(this, low - reach, high + reach);
    return std::move(patches_);
  }

 private:
  void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override {
    const btTransform& place = shell_.place;
    btTriangleShape triangle(corners[0], corners[1], corners[2]);
    triangle.setMargin(0);
    const std::optional<btPointCollector> nearest =
        NearestPoints(first_, triangle, place, range_.at_faces);
    if (!nearest) return;
    const SupportFace face{{place * corners[0], place * corners[1], place * corners[2]}};
    const btVector3 own = NormalTowardCentre(face);
    std::optional<btVector3> normal;
    const bool deep = IsDeepInside(face);
    if (deep) {
      normal = own;
    } else if (std::abs(nearest->m_normalOnBInWorld.dot(own)) < kSameNormal) {
      normal = NormalAtInnerEdge(shell_.bullet, place, nearest->m_pointInWorld,
                                 nearest->m_normalOnBInWorld, centre_, edge_tests_);
    }
    // In a valley each side would defer to the other, and let a nail through the crease.
    if (normal && first_.shape().kind == Shape::Kind::kCapsule &&
        std::ranges::any_of(face.corners, [&](const btVector3& corner) {
          return normal->dot(corner - nearest->m_pointInWorld) > kTouchingTriangle;
        }))
      normal = own;
    ContactPatch patch;
    if (normal) patch = {*normal, ClipFaces(first_.FaceToward(-*normal), face, *normal)};
    // Over a ridge, a ball is above neither side.
    if (!normal || (deep && patch.points.empty()))
      patch = PatchAround(*nearest, first_.FaceToward(-nearest->m_normalOnBInWorld), face, range_);
    Add(std::move(patch));
  }

  // What was put exactly level with a floor comes out on top.
  btVector3 NormalTowardCentre(const SupportFace& triangle) const {
    const auto& corners = triangle.corners;
    const btVector3& scale = shell_.bullet.getLocalScaling();
    const btVector3 front = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized() *
                            std::copysign(1.0, scale.x() * scale.y() * scale.z());
    return front.dot(centre_ - corners[0]) < -kLevel ? -front : front;
  }

  // The shortest way out of such a triangle may lead sideways, and so into the next.
  bool IsDeepInside(const SupportFace& triangle) const {
    const auto& corners = triangle.corners;
    btSubSimplexClosestResult closest;
    btVoronoiSimplexSolver().closestPtPointTriangle(centre_, corners[0], corners[1], corners[2],
                                                    closest);
    return closest.m_closestPointOnSimplex.distance(centre_) <
           kDeepInside * first_.shape().InnerRadius();
  }

  void Add(ContactPatch patch) {
    if (patch.points.empty()) return;
    const auto alike = std::ranges::find_if(patches_, [&](const ContactPatch& other) {
      return other.normal.dot(patch.normal) > kSamePatch;
    });
    if (alike == patches_.end()) return patches_.push_back(std::move(patch));
    if (DistanceOf(patch) < DistanceOf(*alike)) alike->normal = patch.normal;
    alike->points.insert(alike->points.end(), patch.points.begin(), patch.points.end());
  }

  const ConvexSide& first_;
  const PlacedShape& shell_;
  const ContactRange& range_;
  const btVector3 centre_;
  std::vector<ContactPatch> patches_;
  uint64_t edge_tests_ = 0;
};

// It keeps the deepest, the one farthest from that, and the outermost on each side of those two.
void KeepFourPoints(ContactPatch& patch) {
  const FacingPointList all = std::exchange(patch.points, {});
  const auto keep_most = [&](const auto& measure) {
    const FacingPoints best = std::ranges::max(all, {}, measure);
    if (std::ranges::none_of(patch.points, [&](const FacingPoints& kept) {
          return kept.on_second.distance(best.on_second) < kSameDistance;
        }))
      patch.points.push_back(best);
    return best.on_second;
  };
  const btVector3 deepest = keep_most([](const FacingPoints& point) { return -point.distance; });
  const btVector3 farthest =
      keep_most([&](const FacingPoints& point) { return point.on_second.distance2(deepest); });
  const btVector3 aside = patch.normal.cross(farthest - deepest);
  for (const double side : {1, -1})
    keep_most(
        [&](const FacingPoints& point) { return side * aside.dot(point.on_second - deepest); });
}

}  // namespace

std::vector<ContactPatch> FindPatches(const PlacedShape& first, const PlacedShape& second,
                                      const ContactRange& range) {
  const Shape& other = second.shape;
  const double rounding =
      std::min(first.shape.Margin(), other.convex() ? other.Margin() : HUGE_VAL);
  const ConvexSide side(first, rounding);
  std::vector<ContactPatch> patches;
  if (other.kind == Shape::Kind::kPlane) {
    patches = {PatchOnPlane(side, second.place)};
  } else if (!other.convex()) {
    patches = PatchesOnShell(side, second, range).Find();
  } else {
    patches = PatchesOfConvex(side, ConvexSide(second, rounding), range);
  }
  std::erase_if(patches, [&](const ContactPatch& patch) {
    return patch.points.empty() || DistanceOf(patch) > range.at_faces;
  });
  std::ranges::stable_sort(patches, {}, DistanceOf);
  patches.resize(std::min(patches.size(), kMostPatches));
  for (ContactPatch& patch : patches) KeepFourPoints(patch);
  return patches;
}

}  // namespace scenecast::physics
