// One client's queue of births and deaths.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "scenecast/v1/particles.pb.h"
#include "server/scene/event_queue.h"
#include "server/scene/particles/particle_system.h"
#include "server/scene/position.h"

namespace scenecast::scene {

class ParticleWatch : public EventQueue<v1::ParticleEvents> {
 public:
  ParticleWatch(const v1::ParticleFilter& filter, size_t capacity);

  bool Wants(const std::string& id) const { return ids_.empty() || ids_.contains(id); }
  void Note(const std::string& id, const Cue& cue, const sim::Happening& happening, uint64_t tick);

 private:
  const absl::flat_hash_set<std::string> ids_{};
  const bool births_{};
  const bool deaths_{};
};

v1::ParticleCounts CountsOf(const ParticleView& view, const Position& position);

}  // namespace scenecast::scene
