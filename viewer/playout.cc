#include "viewer/playout.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace scenecast::viewer {
namespace {

// A shorter memory would follow each unsteady frame, and break the sound to do so.
constexpr double kPictureSeconds = 2;
constexpr size_t kFewestFrames = 9;
constexpr size_t kMostFrames = 240;
// The sound waits for this share of the frames. Those that come sooner can be held, and the rest
// are late.
constexpr double kPictureShare = 0.75;
constexpr double kArrivalSeconds = 1;
constexpr size_t kMostArrivals = 200;
// Against packets that come later than the recent ones did.
constexpr double kMargin = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
constexpr double kTolerance = 0.02;
// For packets that are seldom late, the sound may come this much after the picture.
constexpr double kMostAfterPicture = 0.025;
constexpr double kLongestWaitForPicture = 0.5;
// A held frame may be this far ahead of its sound, since holding it delays the answer to the user's
// input.
constexpr double kPictureLead = 0.03;
constexpr double kLongestHold = 0.15;
// For so long after the last sound the picture stays in step, for the next one.
constexpr double kHoldAfterSound = 10;
// A delay that differs by more is from before the scene's clock jumped.
constexpr double kStale = 1;

}  // namespace

double Playout::Quantile(const std::deque<Arrival>& arrivals, double share) {
  std::vector<double> delays;
  delays.reserve(arrivals.size());
  for (const Arrival& arrival : arrivals) delays.push_back(arrival.delay);
  std::ranges::sort(delays);
  return delays[std::lround(share * static_cast<double>(delays.size() - 1))];
}

void Playout::NoteFrame(double scene_time, double now) {
  // A picture that is repeated says nothing of the delay.
  if (last_frame_ == scene_time) return;
  last_frame_ = scene_time;
  frames_.push_back({now, now - scene_time});
  while (frames_.size() >
         (now - frames_.front().at > kPictureSeconds ? kFewestFrames : kMostFrames))
    frames_.pop_front();
}

double Playout::NoteArrival(const Arrival& latest) {
  arrivals_.push_back(latest);
  for (; latest.at - arrivals_.front().at > kArrivalSeconds; arrivals_.pop_front())
    earlier_arrivals_.push_back(arrivals_.front());
  for (std::deque<Arrival>* arrivals : {&arrivals_, &earlier_arrivals_}) {
    std::erase_if(*arrivals, [&](const Arrival& old) {
      return latest.at - old.at > 2 * kArrivalSeconds ||
             std::abs(latest.delay - old.delay) > kStale;
    });
    while (arrivals->size() > kMostArrivals) arrivals->pop_front();
  }
  // Lateness counts once it has come in two seconds running, so one stall leaves no delay behind.
  const double lately = Quantile(arrivals_, 0.9);
  return kMargin +
         (earlier_arrivals_.empty() ? lately : std::min(lately, Quantile(earlier_arrivals_, 0.9)));
}

std::optional<double> Playout::StartOf(double scene_time, double earliest, double busy_until) {
  const double least = NoteArrival({earliest, earliest - scene_time});
  // One slow frame, such as a view's first, must not hold back a scene that then stands still.
  double of_picture = frames_.size() > kFewestFrames / 2 ? Quantile(frames_, kPictureShare) : least;
  if (of_picture >= least + kStale) of_picture = least;
  const double unbroken =
      std::clamp(Quantile(arrivals_, 1) + kMargin, of_picture, of_picture + kMostAfterPicture);
  const double delay = std::clamp(unbroken, least, least + kLongestWaitForPicture);

  const double wanted = std::max(scene_time + delay, earliest);
  // Once it drops packets it catches up altogether, which makes one break and not many.
  dropping_ = busy_until > wanted + (dropping_ ? kTolerance / 4 : kTolerance);
  if (dropping_) return std::nullopt;
  const double start =
      busy_until >= earliest && busy_until >= wanted - kTolerance ? busy_until : wanted;
  least_ = least;
  // A packet that is played as late as it came says nothing of those that follow.
  played_ = {start, std::min(start - scene_time, delay + kTolerance)};
  return start;
}

double Playout::HoldOf(double scene_time, double now) const {
  if (!played_ || now - played_->at > kHoldAfterSound) return 0;
  // The last sound may have waited for a picture that is no longer slow.
  const double delay = now - played_->at > kLongestHold ? least_ : played_->delay;
  const double ahead = scene_time + delay - now;
  return ahead > kStale ? 0 : std::clamp(ahead - kPictureLead, 0.0, kLongestHold);
}

}  // namespace scenecast::viewer
