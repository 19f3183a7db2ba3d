// Particles and their inputs into the messages of stored_particles.proto.
#pragma once

#include "scenecast/v1/stored_particles.pb.h"
#include "server/simulation/particles/particle_world.h"

namespace scenecast::scene {

// Both return the designs that they wrote. Holding those keeps their uploads.
std::vector<DesignRef> EncodeParticles(const ParticleState& state, v1::StoredParticles& out);
std::vector<DesignRef> EncodeParticles(std::span<const ParticleInput> inputs,
                                       v1::StoredParticles& out);

}  // namespace scenecast::scene
