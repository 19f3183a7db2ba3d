#include "viewer/playout.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace scenecast::viewer {
namespace {

constexpr size_t kFramesRemembered = 9;
constexpr size_t kArrivalsRemembered = 100;
// Against packets that come later than the recent ones did.
constexpr double kMargin = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
constexpr double kTolerance = 0.02;
constexpr double kLongestWaitForPicture = 0.5;
// A delay from longer ago, or one that differs by more, is from before the scene's clock jumped.
constexpr double kStale = 1;

double Quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(share * static_cast<double>(values.size()))];
}

}  // namespace

void Playout::NoteFrame(double scene_time, double now) {
  // A picture that is repeated says nothing of the delay.
  if (last_frame_ == scene_time) return;
  last_frame_ = scene_time;
  picture_delays_.push_back(now - scene_time);
  if (picture_delays_.size() > kFramesRemembered) picture_delays_.pop_front();
}

std::optional<double> Playout::StartOf(double scene_time, double earliest, double busy_until) {
  const Arrival latest{earliest, earliest - scene_time};
  std::erase_if(arrivals_, [&](const Arrival& old) {
    return latest.at - old.at > kStale || std::abs(latest.delay - old.delay) > kStale;
  });
  arrivals_.push_back(latest);
  if (arrivals_.size() > kArrivalsRemembered) arrivals_.pop_front();
  std::vector<double> delays;
  for (const Arrival& arrival : arrivals_) delays.push_back(arrival.delay);
  double delay = Quantile(delays, 0.9) + kMargin;
  // One slow frame, such as a view's first, must not hold back a scene that then stands still.
  if (picture_delays_.size() > kFramesRemembered / 2) {
    const double of_picture = Quantile({picture_delays_.begin(), picture_delays_.end()}, 0.5);
    if (of_picture < delay + kStale)
      delay = std::clamp(of_picture, delay, delay + kLongestWaitForPicture);
  }

  const double wanted = std::max(scene_time + delay, earliest);
  if (busy_until > wanted + kTolerance) return std::nullopt;
  return busy_until >= earliest && busy_until >= wanted - kTolerance ? busy_until : wanted;
}

}  // namespace scenecast::viewer
