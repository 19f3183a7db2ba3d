#include "wire/lens/lens_model.h"

#include <numbers>

namespace scenecast::wire {
namespace {

using Coefficients = std::array<double, 12>;

double BentAngle(const Coefficients& k, double angle) {
  const double square = angle * angle;
  return angle * (1 + square * (k[0] + square * (k[1] + square * (k[2] + square * k[3]))));
}

glm::dvec2 Distorted(const Coefficients& coefficients, const glm::dvec2& p) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = coefficients;
  const double r2 = glm::dot(p, p);
  const double radial =
      (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return p * radial + 2 * p.x * p.y * glm::dvec2(p1, p2) + glm::dvec2(p2, p1) * (r2 + 2.0 * p * p) +
         r2 * (glm::dvec2(s1, s3) + r2 * glm::dvec2(s2, s4));
}

// Newton's method. It goes out from the middle in short steps, so that it stays on the branch that
// starts there.
template <typename Function>
std::optional<glm::dvec2> Inverse(const Function& function, const glm::dvec2& wanted) {
  constexpr double kNudge = 1e-6;
  glm::dvec2 point(0);
  for (int round = 0; round < 60; ++round) {
    const glm::dvec2 value = function(point);
    const glm::dmat2 slope((function(point + glm::dvec2(kNudge, 0)) - value) / kNudge,
                           (function(point + glm::dvec2(0, kNudge)) - value) / kNudge);
    if (!(glm::determinant(slope) > 0 && slope[0].x + slope[1].y > 0)) break;
    if (glm::distance(value, wanted) < 1e-9) return point;
    const glm::dvec2 step = glm::inverse(slope) * (wanted - value);
    point += step * std::min(1.0, (0.4 + 0.2 * glm::length(point)) / glm::length(step));
  }
  return std::nullopt;
}

}  // namespace

LensModel LensModel::Resized(const glm::dvec2& pixels) const {
  return {pixels, focal_length * pixels / size, principal_point * pixels / size, coefficients,
          fisheye};
}

std::optional<glm::dvec2> LensModel::Project(const glm::dvec3& point) const {
  const glm::dvec2 across(point);
  if (fisheye != 0) {
    const double radius = glm::length(across);
    const double bent = BentAngle(coefficients, std::atan2(radius, point.z));
    return principal_point + focal_length * across * (radius > 0 ? bent / radius : 0);
  }
  if (!(point.z > 0)) return std::nullopt;
  return principal_point + focal_length * Distorted(coefficients, across / point.z);
}

std::optional<glm::dvec3> LensModel::Unproject(const glm::dvec2& pixel) const {
  const glm::dvec2 seen = (pixel - principal_point) / focal_length;
  if (!distorts() || seen == glm::dvec2(0)) return glm::normalize(glm::dvec3(seen, 1));
  if (fisheye == 0) {
    const auto point =
        Inverse([&](const glm::dvec2& p) { return Distorted(coefficients, p); }, seen);
    return point ? std::optional(glm::normalize(glm::dvec3(*point, 1))) : std::nullopt;
  }
  const auto angle =
      Inverse([&](const glm::dvec2& p) { return glm::dvec2(BentAngle(coefficients, p.x), p.y); },
              {glm::length(seen), 0});
  if (!angle || angle->x > std::numbers::pi) return std::nullopt;
  return glm::dvec3(glm::normalize(seen) * std::sin(angle->x), std::cos(angle->x));
}

}  // namespace scenecast::wire
