// Plays a view's sound, on a thread of its own.
#pragma once

#include <mutex>
#include <thread>

#include <scenecast/audio_decoder.h>

#include "viewer/playout.h"

namespace scenecast::viewer {

// It opens the sound card only when the first sound comes. With none, the viewer goes on in
// silence.
class Speaker {
 public:
  using Duration = std::chrono::steady_clock::duration;

  // The view must outlive it.
  explicit Speaker(View& view);

  // For how long to hold a frame that could be on the screen `soonest` from now, since its sound is
  // slower.
  Duration HoldOf(const FrameInfo& info, Duration soonest);
  // For each frame, once it is on the screen.
  void NoteFrame(const FrameInfo& info, Duration held);

 private:
  void Run(const std::stop_token& stop);
  void Play(const AudioPacket& packet, uint32_t device, double latency);

  View& view_;
  AudioDecoder decoder_;
  std::mutex mutex_;
  Playout playout_;
  std::jthread thread_;
};

}  // namespace scenecast::viewer
