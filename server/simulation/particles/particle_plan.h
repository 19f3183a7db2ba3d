// Checks what a commit asks of a scene's particles.
#pragma once

#include "server/simulation/particles/particle_world.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

struct PlannedParticles {
  ParticlePlan plan;
  std::vector<std::string> warnings;
  // The particles that the pools then have room for, if that may change.
  std::optional<uint64_t> pooled;
  // As ParticleCost counts it: of the plan alone, and with the commit's steps.
  double own_work = 0;
  double work = 0;
  bool collides = false;
};

// `transaction` has applied `request`, whose steps come to `ticks`. With `restored`, the commit
// puts `before` in place of the scene's own particles, so it has yet to be fitted to the nodes.
absl::StatusOr<PlannedParticles> PlanParticles(const v1::CommitRequest& request,
                                               const Transaction& transaction,
                                               const ParticleState& before, bool restored,
                                               const Limits& limits, uint64_t ticks);

// For a plan that starts all of a scene's emitters at once. Many commits, or an earlier release,
// may have left it more to prewarm than one commit may do.
void ShortenPrewarming(const Limits& limits, PlannedParticles& planned);

}  // namespace scenecast::scene
