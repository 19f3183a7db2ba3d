// Values that change with time, as glTF's animation samplers give them.
#pragma once

#include <memory>
#include <vector>

#include "server/sim/pose.h"

namespace scenecast::sim {

// What keyframes can move.
struct AnimatedPose {
  Pose pose;
  // Of morph targets.
  std::vector<float> weights;
  bool visible = true;
};

// `share` of the way from `a` to `b`. Rotations go the short way round.
AnimatedPose Mixed(const AnimatedPose& a, const AnimatedPose& b, double share);

struct Keyframes {
  enum class Path { kPosition, kRotation, kScale, kWeights, kOneWeight, kVisible };
  enum class Between { kStep, kLinear, kCubic };
  using Numbers = std::shared_ptr<const std::vector<double>>;

  Path path = Path::kPosition;
  Between between = Between::kLinear;
  // Seconds. There is at least one, and they never fall.
  Numbers times;
  // The same number for each time. A cubic one has three sets: the slope in, the value and the
  // slope out. A rotation is x, y, z and w.
  Numbers values;
  // For kOneWeight.
  size_t weight = 0;

  double seconds() const { return times->back(); }
  // How many numbers one value has.
  size_t width() const {
    return values->size() / times->size() / (between == Between::kCubic ? 3 : 1);
  }
  // Before the first time and after the last, it holds.
  void ApplyAt(double time, AnimatedPose& stance) const;
};

// The values of cubic keyframes for a Catmull-Rom spline through `values`.
std::vector<double> WithSlopes(const std::vector<double>& times, const std::vector<double>& values);

}  // namespace scenecast::sim
