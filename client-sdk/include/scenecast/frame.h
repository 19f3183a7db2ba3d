// Pictures as the server sends them.
#pragma once

#include <filesystem>

#include <absl/status/statusor.h>
#include <scenecast/channels.h>
#include <scenecast/projection.h>

namespace scenecast {

// Whether `a` is at or after `b`, in the same epoch.
bool Includes(const Position& a, const Position& b);

// A shot of the size that text such as "1280x720" gives.
absl::StatusOr<Shot> ParseSize(std::string_view text);

struct FrameInfo {
  // The state that the picture shows, whole.
  Position position;
  uint32_t width = 0;
  uint32_t height = 0;
  Codec codec = Codec::kUnspecified;
  glm::dmat4 world_from_camera{1};
  // To OpenGL's clip space.
  glm::dmat4 clip_from_camera{1};
  // The camera's settings as they were written. Empty for automatic framing.
  Camera lens{};
  // The frame had too few draws to put every blended surface and decal in its exact order.
  bool coarse_order = false;
  // Some particles were left out, because of max_particle_overdraw.
  bool thinned_particles = false;
  // What the camera fills.
  Area area{};
  std::vector<Projection> insets{};
  // Where the shot's controller is, if it has one.
  std::optional<ControllerPose> controller{};
  // The viewer's, if the picture is from it.
  std::optional<Seat> seat{};
  // Lights that were left out or lost their shadows, because a picture can have only so many.
  uint32_t dropped_lights = 0;
  // That of the latest edit that had one.
  std::optional<std::chrono::system_clock::time_point> timestamp{};
  UpAxis up = UpAxis::kY;

  Projection projection() const {
    return {area, world_from_camera, clip_from_camera, lens.intrinsics};
  }
};

// One frame of a view, encoded.
struct Packet {
  FrameInfo info;
  // Counts from 1.
  uint64_t number = 0;
  // The latest View::Update that it includes, or 0.
  uint64_t input_sequence = 0;
  bool keyframe = false;
  // The last picture again, at high quality.
  bool sharpened = false;
  // What it cost the server.
  std::chrono::microseconds render_time{};
  std::chrono::microseconds encode_time{};
  std::string data;
  // It was drawn with less detail, to keep up with what moves. An exact one follows at rest.
  bool reduced = false;
  // Those that StreamSettings asks for.
  ChannelImages channels{};
};

struct Still {
  FrameInfo info;
  // In the codec that was asked for.
  std::string data;
  // If asked for, one value for each pixel, in rows from the top. Depth is metres along the view
  // axis. An ID is a place in `nodes`, counted from 1. Both are 0 where nothing was hit.
  std::vector<float> depth;
  std::vector<uint32_t> ids;
  std::vector<std::string> nodes;
  // Those that RenderOptions::channels asks for.
  ChannelImages channels{};

  // The node at a pixel. Empty if there is none, or if IDs were not asked for.
  std::string NodeAt(uint32_t x, uint32_t y) const;
  // Writes `data` to a file.
  absl::Status Save(const std::filesystem::path& path) const;
};

}  // namespace scenecast
