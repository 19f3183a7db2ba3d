#include "server/physics/sweep.h"

#include <algorithm>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {
namespace {

// In metres. A point that comes no nearer than this moves along the surface.
constexpr double kLeastApproach = 1e-9;

// For a point that is `before` a face and would end `after` it.
SweepHit HitOfFace(const glm::dvec3& normal, double before, double after, const PointSweep& sweep) {
  return {std::max((before - sweep.margin) / (before - after), 0.0), normal,
          std::clamp(sweep.margin - before, 0.0, sweep.tolerance)};
}

// Clips the way by each face of a convex shape.
class ConvexSweep {
 public:
  explicit ConvexSweep(const PointSweep& sweep) : sweep_(sweep) {}

  // False if the face alone keeps the point clear.
  bool Clip(const glm::dvec3& normal, double offset) {
    const double before = glm::dot(normal, sweep_.from) + offset;
    const double after = glm::dot(normal, sweep_.to) + offset;
    const double margin = sweep_.margin;
    const bool approaches = after < before - kLeastApproach;
    // So a point that slides over two boxes does not catch on the seam between them.
    if (before > margin - sweep_.tolerance / 2 && (!approaches || after >= margin)) return false;
    if (before > margin) {
      const SweepHit hit = HitOfFace(normal, before, after, sweep_);
      if (!entry_ || farthest_ <= margin || hit.share > entry_->share) entry_ = hit;
    } else if (before > farthest_) {
      entry_.reset();
      if (approaches) entry_ = HitOfFace(normal, before, after, sweep_);
    }
    if (before <= margin && after > margin)
      exit_ = std::min(exit_, (margin - before) / (after - before));
    farthest_ = std::max(farthest_, before);
    return true;
  }

  std::optional<SweepHit> Result() const {
    return entry_ && entry_->share <= exit_ && farthest_ >= -sweep_.tolerance ? entry_
                                                                              : std::nullopt;
  }

 private:
  const PointSweep& sweep_;
  std::optional<SweepHit> entry_;
  double exit_ = 1;
  // Of the start, outside any face.
  double farthest_ = -HUGE_VAL;
};

// The share of `way` at which it comes within `radius` of the origin, or infinity.
double ShareToRadius(const glm::dvec3& from, const glm::dvec3& way, double radius) {
  const double toward = -glm::dot(from, way);
  const double beyond = glm::dot(from, from) - radius * radius;
  const double square = toward * toward - glm::dot(way, way) * beyond;
  return toward > 0 && beyond >= 0 && square >= 0 ? beyond / (toward + std::sqrt(square))
                                                  : HUGE_VAL;
}

std::optional<SweepHit> SweepCapsule(double radius, double half_length, const PointSweep& sweep) {
  const auto from_axis = [&](const glm::dvec3& point) {
    return point - glm::dvec3(0, std::clamp(point.y, -half_length, half_length), 0);
  };
  const glm::dvec3 way = sweep.to - sweep.from;
  const double before = glm::length(from_axis(sweep.from)) - radius;
  if (before < -std::min(sweep.tolerance, radius / 2)) return std::nullopt;
  if (before <= sweep.margin) {
    const glm::dvec3 normal = glm::normalize(from_axis(sweep.from));
    const double approach = -glm::dot(normal, way);
    if (approach <= kLeastApproach) return std::nullopt;
    return HitOfFace(normal, before, before - approach, sweep);
  }
  const double reach = radius + sweep.margin;
  constexpr glm::dvec3 kAcross(1, 0, 1);
  double share = ShareToRadius(sweep.from * kAcross, way * kAcross, reach);
  if (!(std::abs(sweep.from.y + way.y * share) <= half_length)) share = HUGE_VAL;
  for (const double end : {-half_length, half_length})
    share = std::min(share, ShareToRadius(sweep.from - glm::dvec3(0, end, 0), way, reach));
  if (share > 1) return std::nullopt;
  return SweepHit{share, glm::normalize(from_axis(sweep.from + way * share))};
}

class ShellSweep final : public btTriangleCallback {
 public:
  ShellSweep(const glm::dvec3& scale, const PointSweep& sweep) : scale_(scale), sweep_(sweep) {}

  void processTriangle(btVector3* triangle, int /*part*/, int /*index*/) override {
    ++tests;
    const std::array<glm::dvec3, 3> corners = {
        ToGlm(triangle[0]) * scale_, ToGlm(triangle[1]) * scale_, ToGlm(triangle[2]) * scale_};
    const glm::dvec3 area = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    const glm::dvec3 normal =
        glm::normalize(glm::dot(area, sweep_.from - corners[0]) < 0 ? -area : area);
    const double before = glm::dot(normal, sweep_.from - corners[0]);
    const double after = glm::dot(normal, sweep_.to - corners[0]);
    // A point that starts in the triangle is on neither side.
    if (!(before > sweep_.tolerance / 4 &&
          after < std::min(sweep_.margin, before - kLeastApproach)))
      return;
    const auto over_it = [&](double share) {
      const glm::dvec3 point = glm::mix(sweep_.from, sweep_.to, share);
      for (size_t i = 0; i < 3; ++i) {
        const glm::dvec3 side = corners[(i + 1) % 3] - corners[i];
        if (glm::dot(glm::cross(side, point - corners[i]), area) < -1e-9 * glm::dot(area, area))
          return false;
      }
      return true;
    };
    const SweepHit hit = HitOfFace(normal, before, after, sweep_);
    // The second closes the gaps that the margin leaves at the edges.
    if ((!nearest || hit.share < nearest->share) &&
        (over_it(hit.share) || over_it(std::min(before / (before - after), 1.0))))
      nearest = hit;
  }

  std::optional<SweepHit> nearest;
  uint64_t tests = 0;

 private:
  const glm::dvec3 scale_;
  const PointSweep& sweep_;
};

std::optional<SweepHit> SweepShell(const Shape& shape, const PointSweep& sweep, uint64_t& tests) {
  const glm::dvec3 one = (glm::min(sweep.from, sweep.to) - sweep.margin) / shape.size;
  const glm::dvec3 other = (glm::max(sweep.from, sweep.to) + sweep.margin) / shape.size;
  ShellSweep shell(shape.size, sweep);
  shape.mesh->tree()->processAllTriangles(&shell, ToBullet(glm::min(one, other)),
                                          ToBullet(glm::max(one, other)));
  tests += shell.tests;
  return shell.nearest;
}

}  // namespace

std::optional<SweepHit> SweepPoint(const Shape& shape, const PointSweep& sweep, uint64_t& tests) {
  if (shape.kind == Shape::Kind::kSphere || shape.kind == Shape::Kind::kCapsule)
    return SweepCapsule(shape.size.x, shape.kind == Shape::Kind::kSphere ? 0 : shape.size.y, sweep);
  if (shape.kind == Shape::Kind::kMesh && !shape.mesh->convex())
    return SweepShell(shape, sweep, tests);
  ConvexSweep convex(sweep);
  if (shape.kind == Shape::Kind::kPlane) {
    if (!convex.Clip({0, 1, 0}, 0)) return std::nullopt;
  } else if (shape.kind == Shape::Kind::kBox) {
    for (int face = 0; face < 6; ++face) {
      glm::dvec3 normal(0);
      normal[face / 2] = face % 2 == 0 ? 1 : -1;
      if (!convex.Clip(normal, -shape.size[face / 2])) return std::nullopt;
    }
  } else {
    for (const glm::dvec4& plane : shape.mesh->planes()) {
      ++tests;
      const glm::dvec3 normal = glm::dvec3(plane) / shape.size;
      const double length = glm::length(normal);
      if (length > 0 && !convex.Clip(normal / length, plane.w / length)) return std::nullopt;
    }
  }
  return convex.Result();
}

}  // namespace scenecast::physics
