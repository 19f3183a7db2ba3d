#include "server/physics/cloth/cloth_contacts.h"

#include <algorithm>

#include "server/physics/sweep.h"

namespace scenecast::physics {
namespace {

// In metres. It is above the rounding of a stored particle, and below any thickness.
constexpr double kClothTolerance = 1e-4;
// In a corner of a shell.
constexpr int kMostSlides = 3;

// Where the point ends up, or nothing if it meets nothing.
std::optional<glm::dvec3> SlideAlong(const Shape& shape, PointSweep sweep, double friction,
                                     uint64_t& tests) {
  for (int slides = 0; slides < kMostSlides; ++slides) {
    const std::optional<SweepHit> hit = SweepPoint(shape, sweep, tests);
    if (!hit) return slides == 0 ? std::nullopt : std::optional(sweep.to);
    sweep.from = glm::mix(sweep.from, sweep.to, hit->share) + hit->normal * hit->lift;
    const double depth = std::max(glm::dot(sweep.from - sweep.to, hit->normal), 0.0);
    const glm::dvec3 slide = sweep.to + hit->normal * depth - sweep.from;
    const double length = glm::length(slide);
    sweep.to = length > friction * depth ? sweep.from + slide * (1 - friction * depth / length)
                                         : sweep.from;
    if (shape.mesh == nullptr || shape.convex()) return sweep.to;
  }
  return sweep.from;
}

}  // namespace

Frame ClothContacts::FrameAt(const MovingCollider& collider, double share) const {
  const Frame& from = collider.from;
  const Frame& to = collider.to;
  if (from == to) return {to.position - origin_, to.rotation};
  return {glm::mix(from.position - origin_, to.position - origin_, share),
          glm::normalize(glm::slerp(from.rotation, to.rotation, share))};
}

void ClothContacts::Add(const MovingCollider& collider, std::span<const glm::dvec3> points) {
  const Frame before = FrameAt(collider, 0).Inverse();
  const Frame after = FrameAt(collider, 1).Inverse();
  const bool moves = collider.from != collider.to;
  const bool plane = collider.shape.kind == Shape::Kind::kPlane;
  const glm::dvec3 high =
      (plane ? glm::dvec3(HUGE_VAL, 0, HUGE_VAL) : collider.shape.HalfExtent()) + thickness_ +
      reach_;
  const glm::dvec3 low = plane ? glm::dvec3(-HUGE_VAL) : -high;
  Near near{&collider};
  for (uint32_t i = 0; i < points.size(); ++i) {
    const glm::dvec3 one = after * points[i];
    const glm::dvec3 other = moves ? before * points[i] : one;
    if (glm::all(glm::lessThan(glm::min(one, other), high)) &&
        glm::all(glm::greaterThan(glm::max(one, other), low)))
      near.particles.push_back(i);
  }
  if (near.particles.empty()) return;
  pairs_ += near.particles.size();
  any_moves_ = any_moves_ || moves;
  near_.push_back(std::move(near));
}

bool ClothContacts::Resolve(double start, double end, std::span<const glm::dvec3> from,
                            std::span<glm::dvec3> to, std::span<const double> weights) {
  for (const auto& [collider, particles] : near_) {
    const Frame before = FrameAt(*collider, start).Inverse();
    const Frame place = FrameAt(*collider, end);
    const Frame after = place.Inverse();
    const double friction = std::sqrt(friction_ * collider->friction);
    for (const uint32_t i : particles) {
      if (weights[i] == 0) continue;
      if (const auto stop = SlideAlong(
              collider->shape, {before * from[i], after * to[i], thickness_, kClothTolerance},
              friction, tests_))
        to[i] = place * *stop;
      if (tests_ > most_tests_) return false;
    }
  }
  return true;
}

}  // namespace scenecast::physics
