#include "server/sim/keyframes.h"

#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

namespace scenecast::sim {
namespace {

// A cubic can pass through zero.
glm::dquat UnitRotation(const glm::dquat& q) {
  const double length = glm::length(q);
  return length > 0 ? q / length : glm::dquat(1, 0, 0, 0);
}

}  // namespace

AnimatedPose Mixed(const AnimatedPose& a, const AnimatedPose& b, double share) {
  AnimatedPose mixed{{glm::mix(a.pose.position, b.pose.position, share),
                      UnitRotation(glm::slerp(a.pose.rotation, b.pose.rotation, share)),
                      glm::mix(a.pose.scale, b.pose.scale, share)},
                     a.weights,
                     share < 0.5 ? a.visible : b.visible};
  for (size_t i = 0; i < a.weights.size(); ++i)
    mixed.weights[i] = glm::mix(a.weights[i], b.weights[i], share);
  return mixed;
}

void Keyframes::ApplyAt(double time, AnimatedPose& stance) const {
  const std::vector<double>& at = *times;
  // A file's times are floats, so one that means this very tick may be a little after it.
  const size_t due = std::ranges::upper_bound(at, time * (1 + 1e-7)) - at.begin();
  const size_t from = std::max<size_t>(due, 1) - 1;
  const size_t to = std::min(due, at.size() - 1);
  const double span = at[to] - at[from];
  const double t =
      span > 0 && between != Between::kStep ? std::max(0.0, time - at[from]) / span : 0;
  const size_t sets = between == Between::kCubic ? 3 : 1;
  const size_t width = this->width();
  const auto set = [&](size_t key, size_t which) {
    return &(*values)[(key * sets + which) * width];
  };
  const double* a = set(from, sets / 2);
  const double* b = set(to, sets / 2);
  const auto value = [&](size_t i) {
    if (between != Between::kCubic) return a[i] + (b[i] - a[i]) * t;
    return a[i] + (b[i] - a[i]) * t * t * (3 - 2 * t) +
           span * t * (1 - t) * (set(from, 2)[i] * (1 - t) - set(to, 0)[i] * t);
  };
  if (path == Path::kWeights) {
    for (size_t i = 0; i < stance.weights.size(); ++i)
      stance.weights[i] = i < width ? static_cast<float>(value(i)) : 0;
  } else if (path == Path::kOneWeight) {
    stance.weights.at(weight) = static_cast<float>(value(0));
  } else if (path == Path::kVisible) {
    stance.visible = a[0] != 0;
  } else if (path != Path::kRotation) {
    (path == Path::kPosition ? stance.pose.position : stance.pose.scale) =
        glm::dvec3(value(0), value(1), value(2));
  } else if (between == Between::kCubic) {
    stance.pose.rotation = UnitRotation({value(3), value(0), value(1), value(2)});
  } else {
    stance.pose.rotation = UnitRotation(glm::slerp(UnitRotation({a[3], a[0], a[1], a[2]}),
                                                   UnitRotation({b[3], b[0], b[1], b[2]}), t));
  }
}

std::vector<double> WithSlopes(const std::vector<double>& times,
                               const std::vector<double>& values) {
  const size_t width = values.size() / times.size();
  std::vector<double> sets(3 * values.size());
  for (size_t key = 0; key < times.size(); ++key) {
    const size_t before = std::max<size_t>(key, 1) - 1;
    const size_t after = std::min(key + 1, times.size() - 1);
    for (size_t i = 0; i < width; ++i) {
      const double rise = values[after * width + i] - values[before * width + i];
      sets[3 * key * width + i] = sets[(3 * key + 2) * width + i] =
          after == before ? 0 : rise / (times[after] - times[before]);
      sets[(3 * key + 1) * width + i] = values[key * width + i];
    }
  }
  return sets;
}

}  // namespace scenecast::sim
