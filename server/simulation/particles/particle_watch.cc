#include "server/simulation/particles/particle_watch.h"

#include "server/model/values.h"

namespace scenecast::scene {

ParticleWatch::ParticleWatch(const v1::ParticleFilter& filter, size_t capacity)
    : EventQueue(capacity),
      ids_(filter.ids().begin(), filter.ids().end()),
      wanted_{FIELD_OR(filter, births, true), FIELD_OR(filter, deaths, true),
              FIELD_OR(filter, collisions, true)} {}

v1::ParticleEvent* ParticleWatch::Note(const std::string& id, const EmitterSpec& spec,
                                       const sim::ParticleEvent& particle, uint64_t tick) {
  const auto kind = static_cast<int>(particle.kind);
  v1::ParticleEvent* added = wanted_.at(kind) && Wants(id) ? Add() : nullptr;
  if (added == nullptr) return nullptr;
  v1::ParticleEvent& event = *added;
  event.set_fate(static_cast<v1::ParticleFate>(v1::PARTICLE_FATE_BORN + kind));
  event.set_id(id);
  event.set_effect(spec.effect);
  event.set_emitter(spec.design->name);
  event.set_tick(tick);
  event.set_number(particle.number);
  Write(particle.position, *event.mutable_position());
  Write(glm::dvec3(particle.velocity), *event.mutable_velocity());
  event.set_age(particle.age);
  event.set_lifespan(particle.lifespan);
  if (particle.obstacle != 0) Write(glm::dvec3(particle.normal), *event.mutable_normal());
  return added;
}

v1::ParticleCounts CountsOf(const ParticleView& view, const Position& position) {
  v1::ParticleCounts counts;
  *counts.mutable_position() = ToProto(position);
  for (const EmitterView& emitter : view) {
    v1::EmitterCount& count = *counts.add_emitters();
    count.set_id(emitter.id);
    count.set_effect(emitter.effect);
    count.set_emitter(emitter.design->name);
    count.set_alive(emitter.alive);
    count.set_emitting(emitter.emitting);
    counts.set_alive(counts.alive() + emitter.alive);
  }
  return counts;
}

}  // namespace scenecast::scene
