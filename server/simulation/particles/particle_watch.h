// One client's queue of births, collisions and deaths.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "scenecast/v1/particles.pb.h"
#include "server/model/position.h"
#include "server/simulation/event_queue.h"
#include "server/simulation/particles/emitter_group.h"

namespace scenecast::scene {

class ParticleWatch : public EventQueue<v1::ParticleEvents> {
 public:
  ParticleWatch(const v1::ParticleFilter& filter, size_t capacity);

  bool Wants(const std::string& id) const { return ids_.empty() || ids_.contains(id); }
  // Returns the event that it has added, or null.
  v1::ParticleEvent* Note(const std::string& id, const EmitterSpec& spec,
                          const sim::ParticleEvent& particle, uint64_t tick);

 private:
  const absl::flat_hash_set<std::string> ids_{};
  // By the event's kind.
  const std::array<bool, 3> wanted_{};
};

v1::ParticleCounts CountsOf(const ParticleView& view, const Position& position);

}  // namespace scenecast::scene
