// Checks what a commit asks of a scene's particles.
#pragma once

#include "server/simulation/particles/particle_world.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

// `transaction` has applied `request`, whose steps come to `ticks`. The plan refers to the request.
absl::StatusOr<ParticlePlan> PlanParticles(const v1::CommitRequest& request,
                                           const Transaction& transaction,
                                           const ParticleWorld& world, const Limits& limits,
                                           uint64_t ticks);

// For a plan that starts all of a scene's emitters at once. Many commits, or an earlier release,
// may have left it more to prewarm than one commit may do.
void ShortenPrewarming(const Limits& limits, ParticlePlan& plan);

}  // namespace scenecast::scene
