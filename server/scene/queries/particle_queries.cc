#include "server/scene/queries/particle_queries.h"

#include "server/simulation/particles/particle_system.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

v1::ParticleCounts CountParticles(const Scene& scene) {
  const PublishedState::Nodes now = scene.published().ReadNodes("", {}).value();
  const auto& particles = now.simulation.Get<ParticleSnapshot>();
  v1::ParticleCounts counts = particles.view != nullptr ? CountsOf(*particles.view, now.position)
                                                        : CountsOf({}, now.position);
  counts.set_skipped_sub_effects(particles.skipped_sub_effects);
  return counts;
}

absl::StatusOr<std::shared_ptr<ParticleWatch>> WatchParticles(Scene& scene,
                                                              const v1::ParticleFilter& filter) {
  auto watch = std::make_shared<ParticleWatch>(filter, scene.services().limits.max_waiting_events);
  RETURN_IF_ERROR(scene.WithWorkingState([&](WorkingState& state) {
    RETURN_IF_ERROR(scene.status());
    RETURN_IF_ERROR(state.simulation.Get<ParticleSystem>().world().AddWatch(watch));
    watch->Publish(scene.position());
    return absl::OkStatus();
  }));
  return watch;
}

}  // namespace scenecast::scene
