#include "server/stream/rate_control.h"

#include <algorithm>
#include <cmath>

#include "server/encode/encoder.h"

namespace scenecast::stream {
namespace {

constexpr double kBucketSeconds = 0.5;
// About what a whole picture of a plain scene takes, uncoarsened.
constexpr double kBitsPerPixel = 0.5;

}  // namespace

void RateControl::SetBitrate(uint64_t bitrate, Instant now) {
  const double bits = std::max(0.0, Seconds(empty_at_ - now).count()) * bitrate_;
  bitrate_ = static_cast<double>(bitrate);
  // A lower rate does not stall the stream for what was sent under the higher one.
  const double seconds = bitrate == 0 ? 0 : bits / bitrate_;
  empty_at_ = std::min(After(now, seconds), std::max(empty_at_, After(now, kBucketSeconds)));
}

void RateControl::NoteSent(size_t bytes, Instant now) {
  if (bitrate_ > 0)
    empty_at_ = After(std::max(empty_at_, now), static_cast<double>(bytes) * 8 / bitrate_);
}

int RateControl::CoarseningAt(Instant now, image::Size size) const {
  if (bitrate_ == 0) return 0;
  constexpr double kMost = encode::kMaxCoarsening;
  // Even an empty bucket must be able to take a whole picture.
  const double pictures =
      kBitsPerPixel * static_cast<double>(size.pixels()) / (bitrate_ * kBucketSeconds);
  const double least = std::clamp(6 * std::log2(pictures), 0.0, kMost);
  const double fullness = std::clamp(Seconds(empty_at_ - now).count() / kBucketSeconds, 0.0, 1.0);
  return static_cast<int>(std::lerp(least, kMost, fullness));
}

Instant RateControl::RoomAt() const { return After(empty_at_, -kBucketSeconds); }

}  // namespace scenecast::stream
