// Holds a stream to its bitrate, by the wall clock, since frames come only when something changes.
//
// It is a leaky bucket that holds half a second. The fuller it is, the coarser the next frame, and
// while it overflows the next frame waits.
#pragma once

#include "image/bitmap.h"
#include "server/base/time/time_source.h"

namespace scenecast::stream {

class RateControl {
 public:
  // Bits a second, or 0 for no limit.
  void SetBitrate(uint64_t bitrate, Instant now);
  void NoteSent(size_t bytes, Instant now);

  // As in encode::FrameOptions.
  int CoarseningAt(Instant now, image::Size size) const;
  // When the bucket stops overflowing, and when it is empty.
  Instant RoomAt() const;
  Instant EmptyAt() const { return empty_at_; }

 private:
  double bitrate_ = 0;
  Instant empty_at_;
};

}  // namespace scenecast::stream
