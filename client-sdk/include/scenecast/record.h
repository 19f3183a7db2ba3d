// A scene into an MP4 file. Part of scenecast::decode.
#pragma once

#include <scenecast/remote_scene.h>

namespace scenecast {

// Says on standard error how many frames were dropped, and how to get them all.
void WarnOfDroppedFrames(uint64_t dropped, uint64_t frames);

struct RecordOptions {
  // H.264 needs even sides, so the file is a pixel larger than an odd one.
  Shot shot{.width = 1280, .height = 720};
  double seconds = 5;
  double fps = 30;
  // On a manual clock: what to commit before the frame that is this many seconds in.
  std::function<Edit(double seconds)> animate{};
  // In frames.
  Progress progress{};
  // Called at the end, if any of the frames were dropped.
  std::function<void(uint64_t dropped, uint64_t frames)> on_dropped = WarnOfDroppedFrames;
  // With none, or if the camera hears nothing, the file has no sound track.
  std::optional<AudioSettings> audio = AudioSettings{};
};

// The file is always `seconds` long, and is named PATH.partial until all has gone well. A manual
// clock is stepped by that much, a frame at a time. A realtime scene is watched for that long, and
// a frame that the server is too slow to make is dropped: the one before it stays up instead.
absl::Status Record(const RemoteScene& scene, const std::filesystem::path& path,
                    const RecordOptions& options);

struct ReplayOptions {
  Shot shot{.width = 1280, .height = 720};
  // The span's revisions. By default it is all that the scene retains.
  uint64_t first = 0;
  std::optional<uint64_t> last{};
  // The video's length. By default it is the span's time on the scene's clock or, if that did not
  // move, half a second for each revision.
  std::optional<double> seconds{};
  double fps = 30;
  // In frames.
  Progress progress{};
  // As in RecordOptions. Only a video that is as long as its span on the scene's clock has sound.
  std::optional<AudioSettings> audio = AudioSettings{};
};

// Records a span of the scene's history, and leaves the scene as it is. The first frame shows the
// span's start, and the last its end.
absl::Status Replay(const RemoteScene& scene, const std::filesystem::path& path,
                    const ReplayOptions& options);

}  // namespace scenecast
