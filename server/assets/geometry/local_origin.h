// Keeps the detail of a mesh that lies far from its file's origin, as surveys do.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/assets/bounds.h"

namespace scenecast::assets {

// Finds the point from which to measure a mesh's vertices as floats.
class LocalOrigin {
 public:
  void Add(const glm::dvec3& point) {
    if (!std::isfinite(glm::length(point))) return;
    bounds_.Add(point);
    // Scanners write a point that they lost as zeros.
    if (point == glm::dvec3(0) || count_++ % stride_ != 0) return;
    samples_.push_back(point);
    if (samples_.size() < kMostSamples) return;
    for (size_t i = 0; i < kMostSamples / 2; ++i) samples_[i] = samples_[2 * i];
    samples_.resize(kMostSamples / 2);
    stride_ *= 2;
  }

  bool empty() const { return bounds_.empty(); }

  // It is 0 unless that would lose much.
  glm::dvec3 Find() const {
    if (samples_.empty()) return glm::dvec3(0);
    if (IsBeyond(bounds_, 512, 0) || IsBeyond(bounds_, 2, 1024)) return bounds_.center();
    const Bounds most = BetweenQuartiles();
    return IsBeyond(most, 512, 1024) ? most.center() : glm::dvec3(0);
  }

 private:
  static constexpr size_t kMostSamples = 4096;

  static bool IsBeyond(const Bounds& box, double radii, double distance) {
    return glm::length(box.center()) > std::max(radii * glm::length(box.half_size()), distance);
  }

  // Stray vertices do not move it.
  Bounds BetweenQuartiles() const {
    Bounds box;
    std::vector<glm::dvec3> sorted = samples_;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::sort(sorted, {}, [axis](const glm::dvec3& point) { return point[axis]; });
      box.min[axis] = sorted[sorted.size() / 4][axis];
      box.max[axis] = sorted[sorted.size() * 3 / 4][axis];
    }
    return box;
  }

  Bounds bounds_;
  // Every `stride_`th point.
  std::vector<glm::dvec3> samples_;
  size_t stride_ = 1;
  size_t count_ = 0;
};

}  // namespace scenecast::assets
