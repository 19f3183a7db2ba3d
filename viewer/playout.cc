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
constexpr size_t kArrivalsRemembered = 100;
// Against packets that come later than the recent ones did.
constexpr double kMargin = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
constexpr double kTolerance = 0.02;
// For packets that are seldom late, the sound may come this much after the picture.
constexpr double kMostAfterPicture = 0.025;
constexpr double kLongestWaitForPicture = 0.5;
// A delay from longer ago, or one that differs by more, is from before the scene's clock jumped.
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

std::optional<double> Playout::StartOf(double scene_time, double earliest, double busy_until) {
  const Arrival latest{earliest, earliest - scene_time};
  std::erase_if(arrivals_, [&](const Arrival& old) {
    return latest.at - old.at > kStale || std::abs(latest.delay - old.delay) > kStale;
  });
  arrivals_.push_back(latest);
  if (arrivals_.size() > kArrivalsRemembered) arrivals_.pop_front();
  const double least = Quantile(arrivals_, 0.9) + kMargin;
  // One slow frame, such as a view's first, must not hold back a scene that then stands still.
  double of_picture = frames_.size() > kFewestFrames / 2 ? Quantile(frames_, 0.5) : least;
  if (of_picture >= least + kStale) of_picture = least;
  const double unbroken =
      std::clamp(Quantile(arrivals_, 1) + kMargin, of_picture, of_picture + kMostAfterPicture);
  const double delay = std::clamp(unbroken, least, least + kLongestWaitForPicture);

  const double wanted = std::max(scene_time + delay, earliest);
  // Once it drops packets it catches up altogether, which makes one break and not many.
  dropping_ = busy_until > wanted + (dropping_ ? kTolerance / 4 : kTolerance);
  if (dropping_) return std::nullopt;
  return busy_until >= earliest && busy_until >= wanted - kTolerance ? busy_until : wanted;
}

}  // namespace scenecast::viewer
