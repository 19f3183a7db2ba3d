#include "server/scene/particles/particle_watch.h"

#include "server/scene/values.h"

namespace scenecast::scene {

ParticleWatch::ParticleWatch(const v1::ParticleFilter& filter, size_t capacity)
    : ids_(filter.ids().begin(), filter.ids().end()),
      births_(!filter.has_births() || filter.births()),
      deaths_(!filter.has_deaths() || filter.deaths()),
      capacity_(capacity) {}

void ParticleWatch::Add(const std::string& id, const Cue& cue, const sim::Happening& happening,
                        uint64_t tick) {
  if (!(happening.death ? deaths_ : births_) || !Wants(id)) return;
  if (static_cast<size_t>(added_.events_size()) == capacity_) {
    added_.set_dropped(added_.dropped() + 1);
    return;
  }
  v1::ParticleEvent& event = *added_.add_events();
  event.set_fate(happening.death ? v1::PARTICLE_FATE_DIED : v1::PARTICLE_FATE_BORN);
  event.set_id(id);
  event.set_effect(cue.effect);
  event.set_emitter(cue.design->name);
  event.set_tick(tick);
  event.set_number(happening.number);
  Write(happening.position, *event.mutable_position());
  Write(glm::dvec3(happening.velocity), *event.mutable_velocity());
  event.set_age(happening.age);
  event.set_lifespan(happening.lifespan);
}

void ParticleWatch::Publish(const Position& position) {
  const std::lock_guard lock(mutex_);
  *waiting_.mutable_position() = ToProto(position);
  const int kept =
      std::min(added_.events_size(), static_cast<int>(capacity_) - waiting_.events_size());
  for (int i = 0; i < kept; ++i) *waiting_.add_events() = added_.events(i);
  waiting_.set_dropped(waiting_.dropped() + added_.dropped() + (added_.events_size() - kept));
  // This keeps the messages, for the next events to use.
  added_.Clear();
  published_.notify_one();
}

v1::ParticleEvents ParticleWatch::Take() {
  const std::lock_guard lock(mutex_);
  v1::ParticleEvents taken;
  *taken.mutable_position() = waiting_.position();
  taken.Swap(&waiting_);
  return taken;
}

bool ParticleWatch::Wait(Seconds most) {
  std::unique_lock lock(mutex_);
  return published_.wait_for(lock, most,
                             [&] { return !waiting_.events().empty() || waiting_.dropped() > 0; });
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
