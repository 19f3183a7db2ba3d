// The frame rate, latency and bitrate of a view.
#pragma once

#include <chrono>
#include <deque>
#include <optional>

namespace scenecast::viewer {

class Meter {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  struct Reading {
    // Over the last second.
    double frames_per_second = 0;
    double bits_per_second = 0;
    // From the latest answered input to the frame that showed it.
    std::optional<double> latency_ms;
  };

  void NoteInput(uint64_t sequence, Instant now);
  // `bytes` includes the frames that were dropped for this one.
  void NoteFrame(uint64_t input_sequence, uint64_t bytes, Instant now);
  Reading Read(Instant now);

 private:
  std::deque<std::pair<uint64_t, Instant>> inputs_;
  std::deque<std::pair<uint64_t, Instant>> frames_;
  std::optional<double> latency_ms_;
};

}  // namespace scenecast::viewer
