// Reads the protocol's small values and optional fields.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/values.pb.h"
#include "server/assets/srgb.h"
#include "wire/status/errors.h"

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

// Of 0xRRGGBBAA.
inline glm::vec4 ToLinear(uint32_t rgba) {
  return assets::LinearFromSrgb(glm::vec4((glm::uvec4(rgba) >> glm::uvec4(24, 16, 8, 0)) & 255U) /
                                255.0F);
}

inline float WrappedRadians(double degrees) {
  return static_cast<float>(glm::radians(std::fmod(degrees, 360)));
}

inline absl::Status Required(const std::string& field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field, "is missing; it is required");
}

inline absl::Status AtMost(int most, const std::string& list, int count) {
  if (count <= most) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, list,
                          fmt::format("has {}; it must have at most {}", count, most));
}

inline absl::Status AtMostBytes(size_t most, const std::string& field, const std::string& text) {
  if (text.size() <= most) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, field,
                          fmt::format("has {} bytes; it must have at most {}", text.size(), most));
}

}  // namespace scenecast::scene

// A field of a message, or what its absence means.
#define FIELD_OR(message, field, absent) ((message).has_##field() ? (message).field() : (absent))
#define COLOR_OR(message, field, rgba) \
  ((message).has_##field() ? ToLinear((message).field()) : ToLinear(uint32_t{rgba}))
