// An axis-aligned box that grows to hold what it is given.
#pragma once

#include <array>
#include <cmath>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace scenecast::assets {

struct Bounds {
  glm::dvec3 min{HUGE_VAL};
  glm::dvec3 max{-HUGE_VAL};

  bool empty() const { return !(min.x <= max.x); }
  glm::dvec3 center() const { return (min + max) / 2.0; }
  glm::dvec3 half_size() const { return (max - min) / 2.0; }

  bool Overlaps(const Bounds& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y &&
           other.min.y <= max.y && min.z <= other.max.z && other.min.z <= max.z;
  }
  Bounds Grown(double margin) const { return {min - margin, max + margin}; }

  std::array<glm::dvec3, 8> corners() const {
    std::array<glm::dvec3, 8> points;
    for (int i = 0; i < 8; ++i) points[i] = glm::mix(min, max, glm::bvec3(i & 1, i & 2, i & 4));
    return points;
  }

  void Add(const glm::dvec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }

  void Add(const Bounds& other, const glm::dmat4& this_from_other) {
    if (other.empty()) return;
    const glm::dvec3 middle = this_from_other * glm::dvec4(other.center(), 1);
    const glm::dvec3 reach = other.HalfSizeAfter(this_from_other);
    Add(middle - reach);
    Add(middle + reach);
  }

  // Of the box that holds this one once it is transformed.
  glm::dvec3 HalfSizeAfter(const glm::dmat3& transform) const {
    return glm::dmat3(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2])) *
           half_size();
  }
};

// Nested scales can carry a transform past what floats can draw.
inline bool IsWithinReach(const glm::dmat4& transform) {
  for (int i = 0; i < 16; ++i) {
    if (!(std::abs(transform[i / 4][i % 4]) <= 1e15)) return false;
  }
  return true;
}

}  // namespace scenecast::assets
