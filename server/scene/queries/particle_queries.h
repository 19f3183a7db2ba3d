// How many particles a scene has, and when they are born and die.
#pragma once

#include "server/scene/scene.h"
#include "server/simulation/particles/particle_watch.h"

namespace scenecast::scene {

v1::ParticleCounts CountParticles(const Scene& scene);
// It gets the events from here on, until it is dropped.
absl::StatusOr<std::shared_ptr<ParticleWatch>> WatchParticles(Scene& scene,
                                                              const v1::ParticleFilter& filter);

}  // namespace scenecast::scene
