// What a world is told of a joint.
#pragma once

#include <cmath>
#include <optional>

#include "server/physics/shape.h"

namespace scenecast::physics {

// As in joint.proto, but in radians.
struct JointSettings {
  enum class Kind { kHinge, kSlider, kBall, kFixed, kSpring };
  struct Motor {
    double speed = 0;
    std::optional<double> target;
    double max_force = 0;

    bool operator==(const Motor&) const = default;
  };

  Kind kind = Kind::kFixed;
  // Of a hinge's angle, a slider's position, a ball joint's twist or a spring's length.
  double min = -HUGE_VAL;
  double max = HUGE_VAL;
  double max_swing = HUGE_VAL;
  std::optional<Motor> motor{};
  // Of a spring.
  double length = 0;
  double stiffness = 0;
  double damping = 0;
  bool collide = false;

  bool operator==(const JointSettings&) const = default;
};

// A joint's frame on one of its two bodies. Its X is the axis.
struct JointEnd {
  // 0 for the world.
  uint64_t body = 0;
  Frame frame;

  bool operator==(const JointEnd&) const = default;
};

}  // namespace scenecast::physics
