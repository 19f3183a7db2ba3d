// Works out the inputs of a scene's particles from its records and its colliders.
#pragma once

#include "server/simulation/bodies/body_world.h"
#include "server/simulation/particles/particle_world.h"

namespace scenecast::scene {

// Each call compares the scene with a state, and fills in what differs. The state must take those
// changes before the next call.
class InputReader {
 public:
  InputReader(const BodyWorld& bodies, assets::AssetCache& cache)
      : bodies_(bodies), cache_(cache) {}

  // `changes` has the commit's plan.
  void ReadCommit(const ParticleState& state, const StepContext& context, ParticleChanges& changes);
  void ReadTick(const ParticleState& state, const StepContext& context, ParticleChanges& changes);
  // The state has missed something, so the next commit compares every collider.
  void Invalidate() { collider_edits_.reset(); }

  // Whether a commit that plans nothing may give changes all the same.
  bool DependsOn(const Transaction& transaction) const;

 private:
  struct Followed {
    AncestorChain chain;
    bool surface = false;
  };

  void ReadPoses(const ParticleState& state, uint64_t tick, ParticleChanges& changes) const;
  void ReadObstacles(const ParticleState& state, bool only_movers, ParticleChanges& changes) const;

  const BodyWorld& bodies_;
  assets::AssetCache& cache_;
  std::map<std::string, Followed> followed_;
  // Those nodes, and their ancestors.
  absl::flat_hash_set<std::string> ancestry_;
  // Some emitter collides, or may start one that does.
  bool collides_ = false;
  // As the bodies had them when every collider was last compared.
  std::optional<uint64_t> collider_edits_;
};

}  // namespace scenecast::scene
