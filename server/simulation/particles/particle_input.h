// All that a scene's particles depend on, as changes. The same inputs give the same particles, to
// the bit, so they can be stored, undone and sent to followers in place of the particles.
#pragma once

#include <variant>

#include "scenecast/v1/particles.pb.h"
#include "server/components/particles/model_surface.h"
#include "server/physics/shape.h"
#include "server/simulation/particles/emitter_group.h"

namespace scenecast::scene {

// What a commit does to emitters. Carrying it out cannot fail.
struct ParticlePlan {
  struct NodeChange {
    // Empty if it has no emitters now.
    EmitterSpecs specs;
    // It was deleted and made again, so it starts afresh.
    bool replaced = false;
  };
  struct Spawn {
    std::string id;
    EmitterGroup::Anchor anchor;
    EmitterSpecs specs;
  };
  using Action = std::variant<Spawn, v1::ControlParticles>;

  // The scene was cleared, so all that played before goes.
  bool clears = false;
  std::map<std::string, NodeChange> nodes;
  std::vector<Action> actions;
  // No emitter is prewarmed for longer.
  double most_prewarm_seconds = HUGE_VAL;

  bool empty() const { return !clears && nodes.empty() && actions.empty(); }
};

// A node that emitters follow.
struct FollowedNode {
  // In the world. It has its scale only if it has a surface.
  sim::Pose pose;
  // Both are null unless particles are born on it. The record's own pose means nothing.
  RecordRef surface{};
  std::shared_ptr<const SurfaceAreas> areas{};
};

// `record` may be null. If it has no body, or memory is short, particles are born at its origin.
inline void SetSurface(RecordRef record, assets::AssetCache& cache, FollowedNode& node) {
  const Drawable* body = record == nullptr ? nullptr : BodyOf(*record);
  node.areas = body == nullptr ? nullptr : SurfaceAreas::Of(*body, cache).value_or(nullptr);
  node.surface = std::move(record);
}

// A collider that particles may hit.
struct Obstacle {
  // For particles to name it by. Never 0.
  uint32_t number = 0;
  physics::Shape shape;
  physics::Frame frame;
  uint32_t layers = 1;

  bool operator==(const Obstacle&) const = default;
};

// By node ID. An empty one has gone.
template <typename Value>
using ChangesByNode = std::vector<std::pair<std::string, std::optional<Value>>>;

struct ParticleChanges {
  ParticlePlan plan;
  // For sub-effects. Null if it is as before.
  std::shared_ptr<const EffectLibrary> library;
  ChangesByNode<FollowedNode> followed;
  ChangesByNode<Obstacle> obstacles;
  // A stored input has only the names of effects, surfaces and meshes, and takes them from the
  // scene. These changes replace one, so the earlier inputs can no longer be read back.
  bool outdates_inputs = false;

  bool empty() const {
    return plan.empty() && library == nullptr && followed.empty() && obstacles.empty();
  }
};

// One commit, or a run of ticks of which only the first has changes.
struct ParticleInput {
  // The commit's tick, or the one at which the first step ends.
  uint64_t tick = 0;
  // 0 for a commit.
  uint64_t steps = 0;
  // Null for none.
  std::shared_ptr<const ParticleChanges> changes;
};

// Inputs in their order, with what it takes to simulate them, as ParticleCost counts that.
struct InputLog {
  std::vector<ParticleInput> inputs;
  double work = 0;

  void Add(const ParticleInput& input, double more_work) {
    work += more_work;
    const bool goes_on = input.changes == nullptr && !inputs.empty() && inputs.back().steps > 0 &&
                         inputs.back().tick + inputs.back().steps == input.tick;
    if (goes_on) {
      inputs.back().steps += input.steps;
    } else {
      inputs.push_back(input);
    }
  }
};

}  // namespace scenecast::scene
