// Which way is up. Skies, floors and controllers are worked out in "upright" axes, whose +Y is up.
#pragma once

#include <numbers>

#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/values.pb.h"

namespace scenecast::scene {

struct UpAxis {
  bool z = false;

  static UpAxis Of(v1::UpAxis axis) { return {axis == v1::UP_AXIS_Z}; }

  glm::dvec3 direction() const { return FromUpright({0, 1, 0}); }
  glm::dvec3 FromUpright(const glm::dvec3& v) const { return z ? glm::dvec3(v.x, -v.z, v.y) : v; }
  glm::dvec3 ToUpright(const glm::dvec3& v) const { return z ? glm::dvec3(v.x, v.z, -v.y) : v; }
  // Both turn upright axes into these.
  glm::dmat3 matrix() const { return {glm::dvec3(1, 0, 0), direction(), FromUpright({0, 0, 1})}; }
  glm::dquat rotation() const {
    constexpr double kHalf = std::numbers::sqrt2 / 2;
    return z ? glm::dquat(kHalf, kHalf, 0, 0) : glm::dquat(1, 0, 0, 0);
  }

  bool operator==(const UpAxis&) const = default;
};

}  // namespace scenecast::scene
