// The steps that wait to be sent to one follower.
#pragma once

#include <condition_variable>

#include "server/replication/replication_step.h"

namespace scenecast::scene {

// Thread-safe.
class ReplicationStream {
 public:
  explicit ReplicationStream(uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // Once several wait it is merged into the last, so a slow follower skips states.
  void Add(ReplicationStep step);
  // It returns early for a step, or for Wake.
  void Wait(Seconds most);
  void Wake();
  // Nothing, for good, once the revisions behind the first step have outgrown `most_bytes`.
  std::optional<std::vector<ReplicationStep>> Take();

 private:
  const uint64_t most_bytes_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool woken_ = false;
  std::vector<ReplicationStep> steps_;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::scene
