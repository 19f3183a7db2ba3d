#include <thread>

#include <fmt/core.h>
#include <scenecast/record.h>

#include "client-sdk/src/decode/mp4_writer.h"
#include "client-sdk/src/decode/recording.h"
#include "client-sdk/src/decode/sound_track.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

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
  RETURN_IF_ERROR(CheckLength(options.seconds, options.fps));
  ASSIGN_OR_RETURN(const SceneInfo info, scene.Info());
  const bool manual = info.clock == ClockMode::kManual;
  if (options.animate && !manual)
    return absl::FailedPreconditionError("animate needs a manual clock");
  if (options.animate) RETURN_IF_ERROR(Advance(scene, options, 0, 0));

  ASSIGN_OR_RETURN(View view,
                   scene.OpenView({options.shot, StreamToRecord(options.fps, options.audio)}));
  Mp4Writer writer(path);
  RETURN_IF_ERROR(writer.Open(options.shot.width, options.shot.height));
  ASSIGN_OR_RETURN(Packet packet, view.Next());

  const uint64_t frames = FramesIn(options.seconds, options.fps);
  const auto time_of = [&](uint64_t frame) {
    return std::min(options.seconds, static_cast<double>(frame) / options.fps);
  };
  const Clock::time_point start = Clock::now();
  // A realtime frame is asked for somewhere within its time.
  SoundTrack sound(writer, 0.05 + (manual ? 0 : 1 / options.fps));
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
    RETURN_IF_ERROR(sound.Follow(view, packet, time_of(frame)));
    dropped += next - frame - 1;
    if (options.progress) options.progress(next, frames);
    // The last frame's sound comes with one more.
    if (next == frames && !options.audio) break;
    if (packet.keyframe) last_keyframe = time_of(frame);
    RETURN_IF_ERROR(
        view.Update({.keyframe = time_of(next) - last_keyframe >= kSecondsBetweenKeyframes})
            .status());
    ASSIGN_OR_RETURN(packet, view.Next());
  }
  RETURN_IF_ERROR(sound.Follow(view, packet, options.seconds));
  RETURN_IF_ERROR(writer.Finish());
  if (dropped > 0 && options.on_dropped) options.on_dropped(dropped, frames);
  return absl::OkStatus();
}

}  // namespace scenecast
