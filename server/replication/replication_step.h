// From one state that a leader has published to a later one. fleet.proto defines the members.
#pragma once

#include "server/simulation/system.h"

namespace scenecast::scene {

struct ReplicationStep {
  // At the leader, in order.
  std::vector<RevisionRef> revisions{};
  // In their place, at a follower. A null record was deleted.
  Records changes{};
  ReplicatedSimulation simulation{};
  uint64_t start = 0;
  Position reached{};
  std::vector<std::string> assets{};
  CommitTimestamp timestamp{};
};

}  // namespace scenecast::scene
