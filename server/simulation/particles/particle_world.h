// All the particles of one scene.
#pragma once

#include <list>

#include "server/base/limits/limits.h"
#include "server/simulation/particles/obstacle_set.h"
#include "server/simulation/particles/particle_watch.h"

namespace scenecast::scene {

// All that a ParticleWorld's future depends on, but for its inputs. A copy costs about what a few
// steps do.
struct ParticleState {
  // By ID.
  std::map<std::string, EmitterGroup> of_nodes;
  // In the order that they were started.
  std::list<EmitterGroup> spawned;
  std::list<EmitterGroup> sub_effects;
  uint64_t spawn_count = 0;
  uint64_t skipped_sub_effects = 0;

  // As the inputs have left them. The first is null while there are no emitters.
  std::shared_ptr<const EffectLibrary> library;
  std::map<std::string, FollowedNode> followed;
  std::map<std::string, Obstacle> obstacles;

  bool has_emitters() const {
    return !of_nodes.empty() || !spawned.empty() || !sub_effects.empty();
  }
  bool empty() const { return !has_emitters() && spawn_count == 0 && skipped_sub_effects == 0; }
};

// `State` may be const.
template <typename State, typename Visit>
void ForEachGroup(State& state, const Visit& visit) {
  for (auto& entry : state.of_nodes) visit(entry.second);
  for (auto& group : state.spawned) visit(group);
  for (auto& group : state.sub_effects) visit(group);
}

// Not thread-safe. What it holds follows from its inputs alone.
class ParticleWorld {
 public:
  explicit ParticleWorld(const Limits& limits) : limits_(limits) {}

  // Returns the work of its collisions. Those of one tick or commit stop at `max_particle_work`.
  uint64_t Run(const ParticleInput& input);
  // Whether a step would do anything.
  bool active() const;

  const ParticleState& state() const { return state_; }
  void Reset(ParticleState state);

  // As the last step found them.
  struct Totals {
    // The particles that its pools have room for, and those that they hold.
    uint64_t pooled = 0;
    uint64_t alive = 0;
    uint64_t sub_emitters = 0;
    // Of one tick, as ParticleCost counts it.
    double work = 0;
  };
  const Totals& totals() const { return totals_; }
  const Totals& Recount();

  // Null if there are no emitters.
  std::shared_ptr<const ParticleView> View();

  // It is dropped once nobody else holds it.
  absl::Status AddWatch(const std::shared_ptr<ParticleWatch>& watch);
  void PublishEvents(const Position& position) { PublishTo(watches_, position); }
  // Those since they were last published.
  void DiscardEvents();

 private:
  class GroupSurroundings;

  void TakeSurroundings(const ParticleChanges& changes, bool gradually);
  void Apply(const ParticlePlan& plan, uint64_t tick);
  void UpdateNodes(const ParticlePlan& plan, uint64_t tick);
  void Control(const v1::ControlParticles& control, uint64_t tick);
  // Simulates the tick that ends at `tick`.
  void Step(uint64_t tick);
  void Place(EmitterGroup& group) const;
  // Has resting particles follow the obstacles' last change.
  void FollowObstacles();
  void StartSubEffect(const EmitterGroup& parent, const EmitterSpec& spec, const SubEmitter& sub,
                      const sim::ParticleEvent& event);

  const Limits& limits_;
  ParticleState state_;
  ObstacleSet obstacles_;
  // They join the rest when the tick or the commit ends.
  std::list<EmitterGroup> new_sub_effects_;
  // With the sub-effects since it was counted.
  Totals totals_;
  std::vector<std::shared_ptr<ParticleWatch>> watches_;
};

}  // namespace scenecast::scene
