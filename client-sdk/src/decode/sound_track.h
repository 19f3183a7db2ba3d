// Takes a recorded view's sound from the scene's clock to the video's.
#pragma once

#include <scenecast/view.h>

#include "client-sdk/src/decode/mp4_writer.h"

namespace scenecast {

class SoundTrack {
 public:
  // The two clocks may drift apart by `tolerance` seconds before the sound jumps to keep up.
  SoundTrack(Mp4Writer& writer, double tolerance) : writer_(writer), tolerance_(tolerance) {}

  // Writes the sound that has come before `frame`, which shows `seconds` into the video.
  absl::Status Follow(View& view, const Packet& frame, double seconds);

 private:
  Mp4Writer& writer_;
  const double tolerance_;
  // The scene's time at the video's start.
  std::optional<double> origin_;
};

}  // namespace scenecast
