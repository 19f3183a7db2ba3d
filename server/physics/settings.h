// What a world is told of a collider and its body, and what it tells of them.
#pragma once

#include <optional>
#include <vector>

#include "server/physics/shape.h"

namespace scenecast::physics {

// Whatever is asked for.
inline constexpr double kFastest = 1000;

struct Walking {
  // Along X and the other level axis.
  glm::dvec2 velocity{0};
  double step_height = 0.3;
  // The least upward part of the normal of ground.
  double flattest = 0.707;
  // +Y or +Z.
  glm::dvec3 up{0, 1, 0};

  bool operator==(const Walking&) const = default;
};

// As in physics.proto.
struct Dynamics {
  double mass = 1;
  double damping = 0;
  double angular_damping = 0.3;
  std::optional<glm::dvec3> gravity;
  bool freeze_rotation = false;
  bool can_sleep = true;
  // For a character.
  std::optional<Walking> walking;

  bool operator==(const Dynamics&) const = default;
};

// One collider of a body.
struct Part {
  // As World's caller numbers colliders.
  uint64_t number = 0;
  Shape shape;
  // In the body's frame.
  Frame frame;
  double friction = 0.5;
  double bounciness = 0;
  uint32_t layers = 1;
  uint32_t mask = UINT32_MAX;

  bool Meets(const Part& other) const {
    return (layers & other.mask) != 0 && (other.layers & mask) != 0;
  }
  bool operator==(const Part&) const = default;
};

struct Settings {
  Shape shape;
  double friction = 0.5;
  double bounciness = 0;
  bool trigger = false;
  uint32_t layers = 1;
  uint32_t mask = UINT32_MAX;
  // With neither, it is static.
  bool kinematic = false;
  std::optional<Dynamics> dynamics;
  // The number of a dynamic body that it hangs on, and so does not meet. 0 for none.
  uint64_t carrier = 0;
  // For a compound body, as MakeCompound leaves them. The inertia is that of one kilogram.
  std::vector<Part> parts{};
  glm::dvec3 inertia{0};

  bool operator==(const Settings&) const = default;
};

// In the world, of the middle of its shape, or of the centre of mass of its parts.
struct State {
  Frame frame;
  glm::dvec3 velocity{0};
  // In radians a second.
  glm::dvec3 spin{0};
  bool asleep = false;
  // A character's: whether it stands, and its velocity apart from its walk.
  bool grounded = false;
  glm::dvec3 flight{0};

  bool operator==(const State&) const = default;
};

// Draws a point of a body toward a target, in place of gravity.
struct Spring {
  // In the body's frame.
  glm::dvec3 anchor{0};
  glm::dvec3 target{0};
  double stiffness = 0;
  double max_speed = 0;
};

// `vector`, or as much of it as is `most` long. It may be as large as doubles go.
inline glm::dvec3 AtMost(double most, const glm::dvec3& vector) {
  const double largest = std::max({std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)});
  if (largest == 0) return vector;
  const glm::dvec3 way = vector / largest;
  return largest <= most / glm::length(way) ? vector : glm::normalize(way) * most;
}

}  // namespace scenecast::physics
