// Particles and their inputs from the messages of stored_particles.proto.
#pragma once

#include "scenecast/v1/stored.pb.h"
#include "server/simulation/particles/particle_world.h"

namespace scenecast::scene {

struct SavedParticles {
  // Without one, the inputs go on from the particles that there are.
  std::optional<ParticleState> state;
  std::vector<ParticleInput> inputs;
};

// `scene` has the effects, surfaces and meshes that they name. A state may come from a client, so
// it is checked, and held to the limits. Inputs must be our own.
absl::StatusOr<SavedParticles> DecodeParticles(const v1::StoredPiece& piece, const Finder& scene,
                                               assets::AssetCache& cache, const Limits& limits);

}  // namespace scenecast::scene
