// A node's way through timed poses. Times are ticks of the scene's clock, and need not be whole.
#pragma once

#include <vector>

#include "server/sim/pose.h"

namespace scenecast::sim {

class Glide {
 public:
  struct Key {
    double tick;
    Pose pose;
  };

  // Stands at `pose` from `now` on.
  Glide(const Pose& pose, double now) : keys_{{now, pose}} {}

  // Neither changes a pose from `now` on. The first keeps the last pose that was due, so the next
  // that is added glides from that. After the second, it glides from the pose at `now`.
  void ForgetBefore(double now);
  void StartAt(double now);
  // Replaces the poses that are due at `tick` or later.
  void Add(double tick, const Pose& pose);

  // Positions and scales go in straight lines, and rotations the short way round.
  Pose At(double tick) const;
  bool MovesAfter(double tick) const { return keys_.back().tick > tick; }
  size_t CountAfter(double tick) const { return keys_.end() - FirstAfter(tick); }

  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::vector<Key>::const_iterator FirstAfter(double tick) const;

  // In order of time, and never empty.
  std::vector<Key> keys_;
};

}  // namespace scenecast::sim
