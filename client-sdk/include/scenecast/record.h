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
};

// The file is always `seconds` long, and is named PATH.partial until all has gone well. A manual
// clock is stepped by that much, a frame at a time. A realtime scene is watched for that long, and
// a frame that the server is too slow to make is dropped: the one before it stays up instead.
absl::Status Record(const RemoteScene& scene, const std::filesystem::path& path,
                    const RecordOptions& options);

}  // namespace scenecast
