// The way back from a replica's state to those that it was lately in, for picks against earlier
// frames.
#pragma once

#include <deque>

#include "server/base/limits/limits.h"
#include "server/replica/replica.h"

namespace scenecast::scene {

// Not thread-safe.
class ReplicaHistory {
 public:
  explicit ReplicaHistory(const Limits& limits) : limits_(limits) {}

  // Names the present state, and no state of any other replica.
  uint64_t moment() const { return moment_; }
  // Call it before the replica takes `next`. Without `keep`, all is forgotten.
  void Note(const Replica& replica, const Delta& next, bool keep, Instant now);
  void Trim(Instant now);
  // It has no trails and no particles. Nothing if the moment is forgotten.
  std::optional<Delta> DeltaTo(const Replica& replica, uint64_t moment) const;

 private:
  struct Step {
    uint64_t moment = 0;
    Position position;
    Instant ended;
    std::vector<RecordChange> changes;
    uint64_t bytes = 0;
  };

  static uint64_t NewMoment();

  const Limits& limits_;
  uint64_t moment_ = NewMoment();
  // The oldest is first.
  std::deque<Step> steps_;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::scene
