// What a view's network can take, judged by when its frames arrive. It has no clock of its own.
//
// A frame that takes much longer than the quickest recent one has queued, so the link was full, and
// what it delivered meanwhile is its rate. The limit drops to below that. It then rises, slowly at
// first, until frames queue again or it no longer matters.
#pragma once

#include <deque>
#include <optional>

#include "server/base/time/time_source.h"

namespace scenecast::stream {

class BandwidthEstimator {
 public:
  // Frames count from 1.
  void Sent(uint64_t number, size_t bytes, Instant now);
  // Returns its round trip, unless it was never sent or has been received before.
  std::optional<Instant::duration> Received(uint64_t number, double fps, Instant now);

  // Bits a second, or 0 for no limit.
  uint64_t BitrateAt(Instant now) const;
  // How many frames must be in flight to fill the round trip.
  uint32_t window() const { return window_; }

 private:
  static constexpr uint32_t kLeastWindow = 3;

  struct Frame {
    uint64_t number;
    size_t bytes;
    Instant sent;
    uint64_t delivered_before;
  };

  double NoteRoundTrip(double seconds, Instant now);

  std::deque<Frame> in_flight_;
  uint64_t delivered_ = 0;
  // The quickest round trips of this span of time and of the last, in seconds.
  double quickest_ = 1e9;
  double quickest_before_ = 1e9;
  Instant span_start_;
  uint32_t window_ = kLeastWindow;
  // What the link delivered around the last frame, if that was late.
  std::optional<double> late_rate_;
  double bitrate_ = 0;
  Instant lowered_;
};

}  // namespace scenecast::stream
