// One client's queue of births and deaths.
#pragma once

#include <condition_variable>
#include <mutex>

#include <absl/container/flat_hash_set.h>

#include "scenecast/v1/particles.pb.h"
#include "server/limits/time_source.h"
#include "server/scene/particles/particle_system.h"
#include "server/scene/position.h"

namespace scenecast::scene {

// The simulation adds to it and publishes, and one other thread takes from it. When it is full, the
// newest events are dropped and counted.
class ParticleWatch {
 public:
  ParticleWatch(const v1::ParticleFilter& filter, size_t capacity);

  bool Wants(const std::string& id) const { return ids_.empty() || ids_.contains(id); }
  void Add(const std::string& id, const Cue& cue, const sim::Happening& happening, uint64_t tick);
  // Lets what was added be taken, now that the scene stands at `position`.
  void Publish(const Position& position);

  // What has been published, even if that is nothing.
  v1::ParticleEvents Take();
  // Whether there is something to take.
  bool Wait(Seconds most);

 private:
  const absl::flat_hash_set<std::string> ids_{};
  const bool births_{};
  const bool deaths_{};
  const size_t capacity_{};

  // For the simulation alone.
  v1::ParticleEvents added_;

  std::mutex mutex_;
  std::condition_variable published_;
  v1::ParticleEvents waiting_;
};

v1::ParticleCounts CountsOf(const ParticleView& view, const Position& position);

}  // namespace scenecast::scene
