#include "server/sim/glide.h"

#include <algorithm>

namespace scenecast::sim {

std::vector<Glide::Key>::const_iterator Glide::FirstAfter(double tick) const {
  return std::ranges::upper_bound(keys_, tick, {}, &Key::tick);
}

void Glide::ForgetBefore(double now) {
  const auto next = FirstAfter(now);
  if (next != keys_.begin()) keys_.erase(keys_.begin(), std::prev(next));
}

void Glide::StartAt(double now) {
  const Key present{now, At(now)};
  keys_.erase(keys_.begin(), FirstAfter(now));
  keys_.insert(keys_.begin(), present);
}

void Glide::Add(double tick, const Pose& pose) {
  keys_.erase(std::ranges::lower_bound(keys_, tick, {}, &Key::tick), keys_.end());
  keys_.push_back({tick, pose});
}

Pose Glide::At(double tick) const {
  const auto next = FirstAfter(tick);
  if (next == keys_.begin()) return next->pose;
  const Key& last = *std::prev(next);
  if (next == keys_.end() || last.tick == tick) return last.pose;
  const double share = (tick - last.tick) / (next->tick - last.tick);
  const Pose& from = last.pose;
  const Pose& to = next->pose;
  // Unlike glm::mix, this leaves a number that does not change exactly as it is.
  return {from.position + (to.position - from.position) * share,
          glm::normalize(glm::slerp(from.rotation, to.rotation, share)),
          from.scale + (to.scale - from.scale) * share};
}

}  // namespace scenecast::sim
