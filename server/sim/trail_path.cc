#include "server/sim/trail_path.h"

#include <algorithm>

namespace scenecast::sim {

void TrailPath::Add(uint64_t tick, const glm::dvec3& position, double jump_distance) {
  const size_t count = points_.size();
  if (count >= 2 && points_[count - 1].position == position &&
      points_[count - 2].position == position) {
    points_.back().tick = tick;
    return;
  }
  const bool jumped = count > 0 && glm::distance(points_.back().position, position) > jump_distance;
  points_.push_back({tick, position, jumped});
}

void TrailPath::StartAt(uint64_t tick) {
  const auto later = std::ranges::upper_bound(points_, tick, {}, &Point::tick);
  if (later == points_.begin()) return;
  points_.erase(points_.begin(), std::prev(later));
  // Points are a tick apart unless they are the ends of a stay, so it was still there.
  points_.front().tick = tick;
}

void TrailPath::ReplaceFrom(uint64_t tick, std::span<const Point> points) {
  points_.erase(std::ranges::lower_bound(points_, tick, {}, &Point::tick), points_.end());
  points_.insert(points_.end(), points.begin(), points.end());
}

}  // namespace scenecast::sim
