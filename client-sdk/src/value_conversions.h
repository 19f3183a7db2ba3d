// The conversions that the generated ones rest on.
#pragma once

#include <chrono>
#include <string>
#include <type_traits>

#include <glm/gtc/quaternion.hpp>
#include <google/protobuf/timestamp.pb.h>

#include "scenecast/v1/values.pb.h"

namespace scenecast {

template <typename In, typename Out, typename = std::enable_if_t<std::is_scalar_v<In>>>
void Convert(In in, Out& out) {
  out = static_cast<Out>(in);
}

inline void Convert(const std::string& in, std::string& out) { out = in; }

inline void Convert(const v1::Vec2& in, glm::dvec2& out) { out = {in.x(), in.y()}; }
inline void Convert(const glm::dvec2& in, v1::Vec2& out) {
  out.set_x(in.x);
  out.set_y(in.y);
}

inline void Convert(const v1::Vec3& in, glm::dvec3& out) { out = {in.x(), in.y(), in.z()}; }
inline void Convert(const glm::dvec3& in, v1::Vec3& out) {
  out.set_x(in.x);
  out.set_y(in.y);
  out.set_z(in.z);
}

inline void Convert(const v1::Quat& in, glm::dquat& out) { out = {in.w(), in.x(), in.y(), in.z()}; }
inline void Convert(const glm::dquat& in, v1::Quat& out) {
  out.set_x(in.x);
  out.set_y(in.y);
  out.set_z(in.z);
  out.set_w(in.w);
}

inline void Convert(const google::protobuf::Timestamp& in,
                    std::chrono::system_clock::time_point& out) {
  using Time = std::chrono::system_clock::time_point;
  out = Time(std::chrono::duration_cast<Time::duration>(std::chrono::seconds(in.seconds()) +
                                                        std::chrono::nanoseconds(in.nanos())));
}
inline void Convert(const std::chrono::system_clock::time_point& in,
                    google::protobuf::Timestamp& out) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(in);
  out.set_seconds(seconds.time_since_epoch().count());
  out.set_nanos(static_cast<int32_t>(std::chrono::nanoseconds(in - seconds).count()));
}

template <typename Out, typename In>
Out Converted(const In& in) {
  Out out;
  Convert(in, out);
  return out;
}

}  // namespace scenecast
