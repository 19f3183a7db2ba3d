#include "server/stream/bandwidth_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scenecast::stream {
namespace {

constexpr uint32_t kMostWindow = 64;
// Seconds beyond the quickest round trip. It takes two frames that are late, or one that is very
// late.
constexpr double kLate = 0.1;
constexpr double kVeryLate = 0.3;
// Fewer than these being late is a hiccup at either end, and says nothing of the link's rate.
constexpr uint64_t kTellingBytes = 8000;
// What is left of the link's rate drains the queue.
constexpr double kShareOfLink = 0.75;
constexpr double kLeastBitrate = 50'000;
// The limit is 1.2 times as high after a second, 4 times after 3, and 40 times after 5.
constexpr double kGrowth = 0.15;
constexpr double kNoLimit = 1e10;
constexpr auto kSpan = std::chrono::seconds(10);

}  // namespace

void BandwidthEstimator::Sent(uint64_t number, size_t bytes, Instant now) {
  in_flight_.push_back({number, bytes, now, delivered_});
  // The client sends no receipts.
  if (in_flight_.size() > size_t{2} * kMostWindow) in_flight_.pop_front();
}

double BandwidthEstimator::NoteRoundTrip(double seconds, Instant now) {
  if (now - span_start_ > kSpan) {
    span_start_ = now;
    quickest_before_ = std::exchange(quickest_, seconds);
  }
  quickest_ = std::min(quickest_, seconds);
  return std::min(quickest_, quickest_before_);
}

std::optional<Instant::duration> BandwidthEstimator::Received(uint64_t number, double fps,
                                                              Instant now) {
  std::optional<Frame> frame;
  for (; !in_flight_.empty() && in_flight_.front().number <= number; in_flight_.pop_front()) {
    frame = in_flight_.front();
    delivered_ += frame->bytes;
  }
  if (!frame) return std::nullopt;
  const double trip = Seconds(now - frame->sent).count();
  const double quickest = NoteRoundTrip(trip, now);
  const uint64_t bytes = delivered_ - frame->delivered_before;
  if (trip - quickest < kLate) {
    late_rate_.reset();
    // One more is being rendered and one encoded. It grows by steps, in case the quickest so far
    // was only a large frame on a slow link.
    const auto wanted = static_cast<uint32_t>(
        std::clamp<double>(2 + std::ceil(quickest * fps), kLeastWindow, kMostWindow));
    window_ = std::min(window_ + 1, wanted);
    return now - frame->sent;
  }
  window_ = std::max(kLeastWindow, window_ * 3 / 4);
  if (bytes < kTellingBytes) return now - frame->sent;
  const double rate = 8 * static_cast<double>(bytes) / trip;
  if (late_rate_ || trip - quickest > kVeryLate) {
    bitrate_ = std::max(kLeastBitrate, kShareOfLink * std::max(rate, late_rate_.value_or(0)));
    lowered_ = now;
  }
  late_rate_ = rate;
  return now - frame->sent;
}

uint64_t BandwidthEstimator::BitrateAt(Instant now) const {
  const double since = std::min(Seconds(now - lowered_).count(), 60.0);
  const double bitrate = bitrate_ * std::exp(kGrowth * since * since);
  return bitrate < kNoLimit ? static_cast<uint64_t>(bitrate) : 0;
}

}  // namespace scenecast::stream
