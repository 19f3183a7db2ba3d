// What recording a scene and replaying its history have in common.
#pragma once

#include <fmt/core.h>
#include <scenecast/view.h>

namespace scenecast {

inline constexpr double kTicksInASecond = 60;
// So that players can seek.
inline constexpr double kSecondsBetweenKeyframes = 2;

inline absl::Status CheckLength(double seconds, double fps) {
  for (const auto& [name, value, least, most] :
       {std::tuple("seconds", seconds, 0.001, 86'400.0), std::tuple("fps", fps, 0.1, 240.0)}) {
    if (value >= least && value <= most) continue;
    return absl::InvalidArgumentError(
        fmt::format("{} is {}; it must be from {} to {}", name, value, least, most));
  }
  return absl::OkStatus();
}

inline uint64_t FramesIn(double seconds, double fps) {
  return static_cast<uint64_t>(std::ceil(seconds * fps - 1e-6));
}

// On request, so that each request gives one packet. The bitrate would go by the wall clock.
inline StreamSettings StreamToRecord(double fps, const std::optional<AudioSettings>& audio) {
  return {.max_fps = std::max(fps * 2, 60.0),
          .bitrate = 1'000'000'000,
          .on_request = true,
          .audio = audio};
}

}  // namespace scenecast
