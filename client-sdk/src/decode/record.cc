#include <thread>

#include <fmt/core.h>
#include <scenecast/record.h>

#include "client-sdk/src/decode/mp4_writer.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// So that players can seek.
constexpr double kSecondsBetweenKeyframes = 2;

absl::Status CheckRange(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} is {}; it must be from {} to {}", name, value, least, most));
}

// Brings a manual clock from the time `from` to `to`.
absl::Status Advance(const RemoteScene& scene, const RecordOptions& options, double from,
                     double to) {
  Edit edit = options.animate && to < options.seconds ? options.animate(to) : Edit();
  return scene.Commit(edit.Step(to - from)).status();
}

}  // namespace

void WarnOfDroppedFrames(uint64_t dropped, uint64_t frames) {
  fmt::print(stderr,
             "scenecast: warning: {} of {} frames were dropped, because the server could not keep "
             "up with the scene's realtime clock; a manual clock gives every frame\n",
             dropped, frames);
}

absl::Status Record(const RemoteScene& scene, const std::filesystem::path& path,
                    const RecordOptions& options) {
  RETURN_IF_ERROR(CheckRange("seconds", options.seconds, 0.001, 86'400));
  RETURN_IF_ERROR(CheckRange("fps", options.fps, 0.1, 240));
  ASSIGN_OR_RETURN(const SceneInfo info, scene.Info());
  const bool manual = info.clock == ClockMode::kManual;
  if (options.animate && !manual)
    return absl::FailedPreconditionError("animate needs a manual clock");
  if (options.animate) RETURN_IF_ERROR(Advance(scene, options, 0, 0));

  // On request, so that each request gives one packet. The bitrate would go by the wall clock.
  ASSIGN_OR_RETURN(View view, scene.OpenView({.shot = options.shot,
                                              .stream = {.max_fps = std::max(options.fps * 2, 60.0),
                                                         .bitrate = 1'000'000'000,
                                                         .on_request = true}}));
  Mp4Writer writer(path);
  RETURN_IF_ERROR(writer.Open(options.shot.width, options.shot.height));
  ASSIGN_OR_RETURN(Packet packet, view.Next());

  const auto frames = static_cast<uint64_t>(std::ceil(options.seconds * options.fps - 1e-6));
  const auto time_of = [&](uint64_t frame) {
    return std::min(options.seconds, static_cast<double>(frame) / options.fps);
  };
  const Clock::time_point start = Clock::now();
  double last_keyframe = 0;
  uint64_t dropped = 0;
  for (uint64_t frame = 0, next = 1; frame < frames; frame = next++) {
    if (manual) {
      RETURN_IF_ERROR(Advance(scene, options, time_of(frame), time_of(next)));
    } else {
      next = std::clamp(static_cast<uint64_t>(Seconds(Clock::now() - start).count() * options.fps),
                        next, frames);
      std::this_thread::sleep_until(start + Seconds(time_of(next)));
    }
    RETURN_IF_ERROR(writer.Write(packet, time_of(frame), time_of(next)));
    dropped += next - frame - 1;
    if (options.progress) options.progress(next, frames);
    if (next == frames) break;
    if (packet.keyframe) last_keyframe = time_of(frame);
    RETURN_IF_ERROR(
        view.Update({.keyframe = time_of(next) - last_keyframe >= kSecondsBetweenKeyframes})
            .status());
    ASSIGN_OR_RETURN(packet, view.Next());
  }
  RETURN_IF_ERROR(writer.Finish());
  if (dropped > 0 && options.on_dropped) options.on_dropped(dropped, frames);
  return absl::OkStatus();
}

}  // namespace scenecast
