// The structs that travel in the bytes of worker.proto.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "server/assets/bounds.h"
#include "server/encode/encoder.h"
#include "server/model/position.h"
#include "server/replica/controller_settings.h"
#include "server/replica/shot.h"
#include "server/sim/pose.h"

namespace scenecast::ipc {

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

template <Plain T>
std::string Pack(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <Plain T>
std::string PackAll(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Nothing unless the size is right.
template <Plain T>
std::optional<T> Unpack(const std::string& bytes) {
  if (bytes.size() != sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
  return value;
}

template <Plain T>
std::vector<T> UnpackAll(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
  return values;
}

// As scene::Placement and Record::simulated have them.
struct NodeMove {
  sim::Pose written;
  bool has_position = false;
  bool has_rotation = false;
  bool has_scale = false;
  std::optional<sim::Pose> simulated;
};

// As scene::EmitterView and its cloud have them.
struct EmitterNumbers {
  glm::dvec3 origin{0};
  glm::dquat rotation{1, 0, 0, 0};
  assets::Bounds bounds;
  // 0 for no cloud.
  uint64_t cloud_number = 0;
  uint64_t sprites = 0;
  glm::vec3 min{0};
  glm::vec3 max{0};
};

// What a pick and optical flow need of a scene::Viewpoint.
struct Camera {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  double fov_degrees = 0;
  // 0 for a perspective.
  double orthographic_height = 0;
  double near = 0;
  double far = 0;
  uint64_t layer_mask = 0;
  uint64_t section_count = 0;
  std::array<scene::Section, scene::kMostSections> sections{};
  uint64_t has_intrinsics = 0;
  wire::LensModel intrinsics{};
};
Camera CameraOf(const scene::Viewpoint& viewpoint);
scene::Viewpoint ViewpointOf(const Camera& camera);
std::string PackCameras(const std::vector<scene::Viewpoint>& viewpoints);
std::vector<scene::Viewpoint> UnpackCameras(const std::string& bytes);

// How a view's frame is to be made.
struct FrameOrder {
  encode::EncoderSettings encoder;
  encode::FrameOptions options;
  // The view's last picture will do, if the worker has it.
  bool reuse = false;
  // As in render::RenderOptions.
  bool afresh = false;
  bool behind = false;
  std::optional<Seconds> frame_time;
  // Another view's picture will do if it includes this, or if nothing moves in it that revision at
  // `tick_at_rest`.
  scene::Position needed;
  uint64_t tick_at_rest = 0;
  // For the controller.
  double seconds_since_last = 0;
  std::optional<scene::Gesture> gesture;
  // Another view's picture may have channels that this one did not ask for.
  bool with_channels = false;
};

}  // namespace scenecast::ipc
