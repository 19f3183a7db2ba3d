#include "server/assets/obj/polygon.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <glm/geometric.hpp>

namespace scenecast::assets::obj {
namespace {

// Clips ears off a ring of corners.
class Ring {
 public:
  explicit Ring(std::span<const glm::vec3> corners) : corners_(corners), left_(corners.size()) {
    std::iota(left_.begin(), left_.end(), 0);
    for (size_t i = 1; i + 1 < corners.size(); ++i) normal_ += Across(0, i, i + 1);
  }

  bool Convex() const {
    for (size_t i = 0; i < left_.size(); ++i) {
      if (const auto [a, b, c] = Around(i); Turn(a, b, c) < 0) return false;
    }
    return true;
  }

  void ClipEars(uint64_t& work, std::vector<uint32_t>& triangles) {
    // It gives up after a whole round with no ear, which only a polygon that crosses itself has.
    for (size_t i = 0, tried = 0; left_.size() > 3 && tried < left_.size() && work >= left_.size();
         i %= left_.size()) {
      work -= left_.size();
      if (!IsEar(i)) {
        ++tried;
        ++i;
        continue;
      }
      const std::array<uint32_t, 3> ear = Around(i);
      triangles.insert(triangles.end(), ear.begin(), ear.end());
      left_.erase(left_.begin() + static_cast<ptrdiff_t>(i));
      tried = 0;
    }
  }

  void Fan(std::vector<uint32_t>& triangles) const {
    for (size_t i = 1; i + 1 < left_.size(); ++i)
      triangles.insert(triangles.end(), {left_[0], left_[i], left_[i + 1]});
  }

 private:
  glm::dvec3 Across(size_t a, size_t b, size_t c) const {
    const glm::dvec3 origin = corners_[a];
    return glm::cross(glm::dvec3(corners_[b]) - origin, glm::dvec3(corners_[c]) - origin);
  }

  // Positive to the left.
  double Turn(size_t a, size_t b, size_t c) const { return glm::dot(Across(a, b, c), normal_); }

  std::array<uint32_t, 3> Around(size_t i) const {
    return {left_[(i + left_.size() - 1) % left_.size()], left_[i], left_[(i + 1) % left_.size()]};
  }

  bool IsEar(size_t i) const {
    const std::array<uint32_t, 3> ear = Around(i);
    const auto is_inside = [&](uint32_t other) {
      // A hole is joined to its outline by corners that are there twice.
      const auto is_there = [&](uint32_t corner) { return corners_[corner] == corners_[other]; };
      return Turn(ear[0], ear[1], other) >= 0 && Turn(ear[1], ear[2], other) >= 0 &&
             Turn(ear[2], ear[0], other) >= 0 && std::ranges::none_of(ear, is_there);
    };
    return Turn(ear[0], ear[1], ear[2]) > 0 && std::ranges::none_of(left_, is_inside);
  }

  std::span<const glm::vec3> corners_;
  std::vector<uint32_t> left_;
  glm::dvec3 normal_{0};
};

}  // namespace

std::vector<uint32_t> Triangulate(std::span<const glm::vec3> corners, uint64_t& work) {
  std::vector<uint32_t> triangles;
  Ring ring(corners);
  if (corners.size() > 3 && !ring.Convex()) ring.ClipEars(work, triangles);
  ring.Fan(triangles);
  return triangles;
}

}  // namespace scenecast::assets::obj
