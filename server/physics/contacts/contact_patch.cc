#include "server/physics/contacts/contact_patch.h"

#include <algorithm>

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>

#include "server/physics/contacts/inner_edges.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {
namespace {

// In metres. Distances that differ by less are the same.
constexpr double kSameDistance = 1e-5;
// The cosine of the angle within which the triangles of a shell share a patch.
constexpr double kSamePatch = 0.9999;

// A shape as GJK takes it. Bullet rounds a large box's edges by 4 cm, which a coin would slide off.
class ConvexSide {
 public:
  ConvexSide(const btCollisionObjectWrapper& side, double rounding)
      : shape_(PartOf(side).shape),
        place_(side.getWorldTransform()),
        bullet_(static_cast<const btConvexShape*>(side.getCollisionShape())) {
    if (shape_.kind != Shape::Kind::kBox) return;
    box_.emplace(ToBullet(shape_.size)).setMargin(rounding);
    bullet_ = &*box_;
  }
  ConvexSide(const ConvexSide&) = delete;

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
                         const SupportFace& second) {
  ContactPatch patch{nearest.m_normalOnBInWorld, {}};
  // What slides toward the seam between two boxes is not about to hit the second one's edge.
  const bool round = first.corners.size() < 3 || second.corners.size() < 3;
  if (nearest.m_distance > 0 && !round && !FaceEachOther(first, second, patch.normal)) return patch;
  patch.points = ClipFaces(first, second, patch.normal);
  if (patch.points.empty() || DistanceOf(patch) > nearest.m_distance + kSameDistance)
    patch.points.push_back({nearest.m_pointInWorld, nearest.m_distance});
  return patch;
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
  PatchesOnShell(const ConvexSide& first, const btCollisionObjectWrapper& shell, double range)
      : first_(first), shell_(shell), range_(range) {}

  std::vector<ContactPatch> Find() && {
    btVector3 low;
    btVector3 high;
    first_.bullet().getAabb(shell_.getWorldTransform().inverseTimes(first_.place()), low, high);
    const btVector3 reach(range_, range_, range_);
    static_cast<const btConcaveShape*>(shell_.getCollisionShape())
        ->processAllTriangles(this, low - reach, high + reach);
    return std::move(patches_);
  }

 private:
  void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override {
    const btTransform& place = shell_.getWorldTransform();
    btTriangleShape triangle(corners[0], corners[1], corners[2]);
    triangle.setMargin(0);
    const std::optional<btPointCollector> nearest = NearestPoints(first_, triangle, place, range_);
    if (!nearest) return;
    const SupportFace face{{place * corners[0], place * corners[1], place * corners[2]}};
    const std::optional<btVector3> inner =
        NormalAtInnerEdge(*shell_.getCollisionObject(), nearest->m_pointInWorld,
                          nearest->m_normalOnBInWorld, first_.place().getOrigin());
    Add(inner ? ContactPatch{*inner, ClipFaces(first_.FaceToward(-*inner), face, *inner)}
              : PatchAround(*nearest, first_.FaceToward(-nearest->m_normalOnBInWorld), face));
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
  const btCollisionObjectWrapper& shell_;
  const double range_{};
  std::vector<ContactPatch> patches_;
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

std::vector<ContactPatch> FindPatches(const btCollisionObjectWrapper& first,
                                      const btCollisionObjectWrapper& second, double range) {
  const Shape& other = PartOf(second).shape;
  const double rounding =
      std::min(PartOf(first).shape.Margin(), other.convex() ? other.Margin() : HUGE_VAL);
  const ConvexSide side(first, rounding);
  std::vector<ContactPatch> patches;
  if (other.kind == Shape::Kind::kPlane) {
    patches = {PatchOnPlane(side, second.getWorldTransform())};
  } else if (!other.convex()) {
    patches = PatchesOnShell(side, second, range).Find();
  } else {
    const ConvexSide facing(second, rounding);
    if (const auto nearest = NearestPoints(side, facing.bullet(), facing.place(), range))
      patches = {PatchAround(*nearest, side.FaceToward(-nearest->m_normalOnBInWorld),
                             facing.FaceToward(nearest->m_normalOnBInWorld))};
  }
  std::erase_if(patches, [&](const ContactPatch& patch) {
    return patch.points.empty() || DistanceOf(patch) > range;
  });
  std::ranges::stable_sort(patches, {}, DistanceOf);
  patches.resize(std::min(patches.size(), kMostPatches));
  for (ContactPatch& patch : patches) KeepFourPoints(patch);
  return patches;
}

}  // namespace scenecast::physics
