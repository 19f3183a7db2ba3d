// Records on their way from a scene to a reader or a replica.
#pragma once

#include "server/model/position.h"
#include "server/model/record.h"
#include "server/sim/trail_path.h"
#include "server/simulation/particles/particle_view.h"

namespace scenecast::scene {

// By the ID of the node that lays each.
using TrailPaths = absl::flat_hash_map<std::string, sim::TrailPath>;

struct Delta {
  Position position;
  // `changes` is the whole scene, and whatever it leaves out is gone.
  bool everything = false;
  // In no order. A null record was deleted.
  Records changes;
  // For a follower: all of them, up to `position`.
  TrailPaths trails;
  // For a follower. Null if there are no emitters.
  std::shared_ptr<const ParticleView> particles;
  // For a follower.
  CommitTimestamp timestamp{};
};

}  // namespace scenecast::scene
