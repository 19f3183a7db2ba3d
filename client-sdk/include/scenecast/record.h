// A scene into an MP4 file. Part of scenecast::decode.
#pragma once

#include <scenecast/remote_scene.h>

namespace scenecast {

struct RecordOptions {
  // H.264 needs even sides, so the file is a pixel larger than an odd one.
  Shot shot{.width = 1280, .height = 720};
  double seconds = 5;
  double fps = 30;
  // On a manual clock: what to commit before the frame that is this many seconds in.
  std::function<Edit(double seconds)> animate{};
  // In frames.
  Progress progress{};
};

// The file is always `seconds` long, and is named PATH.partial until all has gone well. A manual
// clock is stepped by that much, a frame at a time. A realtime scene is watched for that long, and
// a frame that the server is too slow to make is left out.
absl::Status Record(const RemoteScene& scene, const std::filesystem::path& path,
                    const RecordOptions& options);

}  // namespace scenecast
