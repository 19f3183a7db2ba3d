// All the particles of one scene.
#pragma once

#include <list>

#include "server/base/limits/limits.h"
#include "server/model/lookup.h"
#include "server/simulation/particles/particle_watch.h"

namespace scenecast::scene {

// What a commit does to them. Carrying it out cannot fail.
struct ParticlePlan {
  struct NodeChange {
    // Empty if it has no emitters now.
    EmitterSpecs specs;
    // It was deleted and made again, so it starts afresh.
    bool replaced = false;
  };
  // One of the two is set.
  struct Action {
    const v1::Spawn* spawn = nullptr;
    const v1::ControlParticles* control = nullptr;
    // Of a spawn.
    EmitterSpecs specs;
    uint32_t seed = 0;
    bool endless = false;
  };

  // The scene was cleared, so all that played before goes.
  bool clears = false;
  std::map<std::string, NodeChange> nodes;
  std::vector<Action> actions;
  std::vector<std::string> warnings;
  // The particles that the pools then have room for, if that may change.
  std::optional<uint64_t> pooled;
  // As ParticleCost counts it.
  double work = 0;
  // No emitter is prewarmed for longer.
  double most_prewarm_seconds = HUGE_VAL;
};

// Not thread-safe. What it holds follows from its commits and its ticks alone.
class ParticleWorld {
 public:
  explicit ParticleWorld(const Limits& limits) : limits_(limits) {}

  // Call it for every commit. `scene` is as the commit leaves it, and `tick` is before its steps.
  void Apply(const ParticlePlan& plan, const Lookup& scene, uint64_t tick);
  // Before a step, if something other than commits and the clock has moved nodes.
  void Follow(const Finder& find, uint64_t tick);
  // Simulates the tick that ends at `tick`.
  void Step(uint64_t tick);
  // A copy of every emitter, so it costs about what a few steps do.
  struct Backup {
    RecordRef settings;
    std::map<std::string, EmitterGroup> of_nodes;
    std::list<EmitterGroup> spawned;
    std::list<EmitterGroup> sub_effects;
    uint64_t spawn_count = 0;
  };
  Backup BackUp() const { return {settings_, of_nodes_, spawned_, sub_effects_, spawn_count_}; }
  // No events may have been published since.
  void Revert(Backup backup);

  // Whether a step would do anything.
  bool active() const;

  // The particles that its pools have room for.
  uint64_t pooled() {
    CountPools();
    return pooled_particles_;
  }

  // Null if there are no emitters.
  std::shared_ptr<const ParticleView> View();

  // It is dropped once nobody else holds it.
  absl::Status AddWatch(const std::shared_ptr<ParticleWatch>& watch);
  void PublishEvents(const Position& position);

  // By ID.
  const std::map<std::string, EmitterGroup>& of_nodes() const { return of_nodes_; }
  // In the order that they were spawned.
  const std::list<EmitterGroup>& spawned() const { return spawned_; }
  const std::list<EmitterGroup>& sub_effects() const { return sub_effects_; }
  uint64_t spawn_count() const { return spawn_count_; }

 private:
  class Reporter;

  template <typename Visit>
  void ForEachGroup(const Visit& visit);
  void UpdateNodes(const ParticlePlan& plan, const Lookup& scene, uint64_t tick);
  void Spawn(const ParticlePlan::Action& action, const Lookup& scene, uint64_t tick);
  void Control(const v1::ControlParticles& control, uint64_t tick);
  void CountPools();
  void StartSubEffect(const EmitterGroup& parent, const EmitterSpec& spec, const SubEmitter& sub,
                      const sim::ParticleEvent& event);

  const Limits& limits_;
  // It has the effects.
  RecordRef settings_;
  std::map<std::string, EmitterGroup> of_nodes_;
  std::list<EmitterGroup> spawned_;
  std::list<EmitterGroup> sub_effects_;
  // They join the rest when the tick or the commit ends.
  std::list<EmitterGroup> new_sub_effects_;
  uint64_t spawn_count_ = 0;
  // As CountPools left them, with the sub-effects since.
  uint64_t pooled_particles_ = 0;
  uint64_t sub_emitters_ = 0;
  std::vector<std::shared_ptr<ParticleWatch>> watches_;
};

}  // namespace scenecast::scene
