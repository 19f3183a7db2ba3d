// The protocol's small values as glm's types.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/values.pb.h"
#include "server/assets/srgb.h"

namespace scenecast::scene {

inline glm::dvec2 ToGlm(const v1::Vec2& v) { return {v.x(), v.y()}; }
inline glm::dvec3 ToGlm(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

// These must not be zero. They are scaled first, because the square of a finite number can overflow
// or vanish.
inline glm::dvec3 Normalized(const glm::dvec3& v) {
  return glm::normalize(v / std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}));
}

inline glm::dquat Normalized(const glm::dquat& q) {
  return glm::normalize(q / std::max({std::abs(q.x), std::abs(q.y), std::abs(q.z), std::abs(q.w)}));
}

// Of unit length.
inline glm::dquat ToRotation(const v1::Quat& q) {
  return Normalized(glm::dquat(q.w(), q.x(), q.y(), q.z()));
}

inline void Write(const glm::dvec3& vector, v1::Vec3& out) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

inline void Write(const glm::dquat& rotation, v1::Quat& out) {
  out.set_x(rotation.x);
  out.set_y(rotation.y);
  out.set_z(rotation.z);
  out.set_w(rotation.w);
}

inline glm::vec4 ToLinear(const v1::Color& c) {
  return assets::LinearFromSrgb(glm::vec4(c.r(), c.g(), c.b(), c.has_a() ? c.a() : 1));
}

}  // namespace scenecast::scene
