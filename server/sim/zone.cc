#include "server/sim/zone.h"

#include <algorithm>

#include <glm/gtc/constants.hpp>

#include "server/sim/unit_vector.h"

namespace scenecast::sim {
namespace {

constexpr float kTurn = glm::two_pi<float>();
constexpr glm::vec3 kUp(0, 1, 0);

// In XZ, counter-clockwise from +X as seen from above.
glm::vec3 Around(float turns) { return {std::cos(kTurn * turns), 0, -std::sin(kTurn * turns)}; }

float Sign(Random& random) { return random() < 0.5F ? -1 : 1; }

// A unit vector at right angles to a unit `axis`.
glm::vec3 Across(const glm::vec3& axis, Random& random) {
  const glm::vec3 first =
      glm::normalize(glm::cross(axis, std::abs(axis.y) < 0.9F ? kUp : glm::vec3(1, 0, 0)));
  const glm::vec3 turn = Around(random());
  return first * turn.x + glm::cross(axis, first) * turn.z;
}

// Evenly over the area between two circles.
float RadiusInDisc(float inner, float outer, Random& random) {
  return std::sqrt(glm::mix(inner * inner, outer * outer, random()));
}

// 0, 1 or 2, by their weights.
int Choose(const glm::vec3& weights, Random& random) {
  const float draw = random() * (weights.x + weights.y + weights.z);
  return draw < weights.x ? 0 : draw < weights.x + weights.y ? 1 : 2;
}

Spot InSphere(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3 out = fill == Fill::kEdge ? Around(random()) : DirectionInCone(kUp, -1, random);
  if (fill != Fill::kVolume) return {out * zone.radius, out};
  return {out * std::cbrt(glm::mix(zone.inner * zone.inner * zone.inner,
                                   zone.radius * zone.radius * zone.radius, random())),
          out};
}

Spot InBox(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3& half = zone.half_size;
  Spot spot{.normal = glm::vec3(0)};
  for (int axis = 0; axis < 3; ++axis) spot.position[axis] = half[axis] * (2 * random() - 1);
  if (fill == Fill::kVolume) return {spot.position, UnitOr(spot.position, kUp)};
  const int chosen = Choose(
      fill == Fill::kEdge ? half : glm::vec3(half.y * half.z, half.x * half.z, half.x * half.y),
      random);
  // A face is at an end of one axis, and an edge at an end of the two that it does not run along.
  for (int axis = 0; axis < 3; ++axis) {
    if ((axis == chosen) == (fill == Fill::kEdge)) continue;
    spot.normal[axis] = Sign(random);
    spot.position[axis] = half[axis] * spot.normal[axis];
  }
  return {spot.position, glm::normalize(spot.normal)};
}

Spot InRect(const Zone& zone, Fill fill, Random& random) {
  Spot spot = InBox(zone, fill == Fill::kEdge ? fill : Fill::kVolume, random);
  spot.normal = fill == Fill::kSurface ? kUp : UnitOr(spot.normal * glm::vec3(1, 0, 1), kUp);
  return spot;
}

Spot InDisc(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3 out = Around(random());
  if (fill == Fill::kEdge) return {out * zone.radius, out};
  return {out * RadiusInDisc(zone.inner, zone.radius, random), fill == Fill::kSurface ? kUp : out};
}

Spot InCylinder(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3 out = Around(random());
  const glm::vec3 in_disc = out * RadiusInDisc(zone.inner, zone.radius, random);
  const glm::vec3 along = kUp * (zone.height * (random() - 0.5F));
  const glm::vec3 end = kUp * Sign(random);
  if (fill == Fill::kVolume) return {in_disc + along, out};
  if (fill == Fill::kEdge) return {out * zone.radius + end * (zone.height / 2), out};
  if (Choose({zone.radius * zone.radius - zone.inner * zone.inner, zone.radius * zone.height, 0},
             random) == 0) {
    return {in_disc + end * (zone.height / 2), end};
  }
  return {out * zone.radius + along, out};
}

Spot InCone(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3 out = Around(random());
  const glm::vec3 normal = UnitOr(out * zone.height + kUp * zone.radius, kUp);
  if (fill == Fill::kEdge) return {out * zone.radius, out};
  const float across = RadiusInDisc(0, 1, random);
  if (fill == Fill::kVolume) {
    const float from_apex = std::cbrt(random());
    return {out * (zone.radius * across * from_apex) + kUp * (zone.height * (1 - from_apex)),
            normal};
  }
  if (Choose({zone.radius, std::hypot(zone.radius, zone.height), 0}, random) == 0)
    return {out * (zone.radius * across), -kUp};
  return {out * (zone.radius * across) + kUp * (zone.height * (1 - across)), normal};
}

Spot InRing(const Zone& zone, Fill fill, Random& random) {
  const glm::vec3 out = Around(random());
  if (fill == Fill::kEdge || zone.inner == 0) return {out * zone.radius, out};
  const float depth = fill == Fill::kVolume ? RadiusInDisc(0, zone.inner, random) : zone.inner;
  glm::vec3 turn = Around(random());
  // The tube's outer side is longer than its inner one, so some of the inner points change sides.
  if (random() * zone.radius < -turn.x * depth) turn.x = -turn.x;
  const glm::vec3 from_middle = out * turn.x + kUp * turn.z;
  return {out * zone.radius + from_middle * depth, fill == Fill::kSurface ? from_middle : out};
}

}  // namespace

glm::vec3 DirectionInCone(const glm::vec3& axis, float cosine, Random& random) {
  const float along = 1 - (1 - cosine) * random();
  return axis * along + Across(axis, random) * std::sqrt(std::max(0.0F, 1 - along * along));
}

void Pieces::Add(const Piece& piece, double weight) {
  if (!(weight > 0) || !std::isfinite(static_cast<float>(weight))) return;
  totals_.push_back(total() + weight);
  pieces_.push_back(piece);
}

void Pieces::AddLine(const glm::vec3& start, const glm::vec3& end, const glm::vec3& normal) {
  Add({start, end - start, glm::vec3(0), normal}, glm::length(end - start));
}

void Pieces::AddTriangle(const glm::vec3& a, const glm::vec3& b, const glm::vec3& c) {
  const glm::dvec3 face = glm::cross(glm::dvec3(b - a), glm::dvec3(c - a));
  Add({a, b - a, c - a, glm::normalize(face)}, glm::length(face) / 2);
}

Spot Pieces::At(double share, Random& random) const {
  const double wanted = share * total();
  const size_t index = std::min<size_t>(std::ranges::upper_bound(totals_, wanted) - totals_.begin(),
                                        totals_.size() - 1);
  const Piece& piece = pieces_[index];
  if (piece.second_side == glm::vec3(0)) {
    const double before = index == 0 ? 0 : totals_[index - 1];
    const double along =
        totals_[index] > before ? (wanted - before) / (totals_[index] - before) : 0;
    return {piece.corner + piece.first_side * static_cast<float>(along),
            piece.normal != glm::vec3(0) ? piece.normal
                                         : Across(glm::normalize(piece.first_side), random)};
  }
  const float out = std::sqrt(random());
  return {piece.corner + glm::mix(piece.first_side, piece.second_side, random()) * out,
          piece.normal};
}

Spot Zone::Sample(Fill fill, Random& random) const {
  switch (shape) {
    case Shape::kSphere:
      return InSphere(*this, fill, random);
    case Shape::kBox:
      return InBox(*this, fill, random);
    case Shape::kDisc:
      return InDisc(*this, fill, random);
    case Shape::kCylinder:
      return InCylinder(*this, fill, random);
    case Shape::kCone:
      return InCone(*this, fill, random);
    case Shape::kRing:
      return InRing(*this, fill, random);
    case Shape::kRect:
      return InRect(*this, fill, random);
    case Shape::kPieces: {
      // One draw has too few bits to reach every triangle of a large mesh.
      const double coarse = random();
      return pieces->At(coarse + random() * 0x1p-24, random);
    }
    case Shape::kPoint:
      break;
  }
  return {glm::vec3(0), DirectionInCone(kUp, -1, random)};
}

Spot Zone::Along(double share, Random& random) const {
  if (shape == Shape::kPieces) return pieces->At(share, random);
  const glm::vec3 out = Around(static_cast<float>(share));
  return {out * radius, out};
}

bool Zone::Contains(const glm::vec3& point) const {
  const float from_axis = std::sqrt(point.x * point.x + point.z * point.z);
  switch (shape) {
    case Shape::kSphere:
      return glm::length(point) <= radius && glm::length(point) >= inner;
    case Shape::kBox:
      return glm::all(glm::lessThanEqual(glm::abs(point), half_size));
    case Shape::kDisc:
      return from_axis <= radius && from_axis >= inner;
    case Shape::kCylinder:
      return from_axis <= radius && from_axis >= inner && std::abs(point.y) <= height / 2;
    case Shape::kCone:
      return point.y >= 0 && point.y <= height && from_axis <= radius &&
             from_axis * height <= radius * (height - point.y);
    case Shape::kRing:
      return glm::length(glm::vec2(from_axis - radius, point.y)) <= inner;
    case Shape::kRect:
      return std::abs(point.x) <= half_size.x && std::abs(point.z) <= half_size.z;
    case Shape::kPoint:
    case Shape::kPieces:
      break;
  }
  return false;
}

}  // namespace scenecast::sim
