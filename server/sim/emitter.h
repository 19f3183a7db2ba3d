// One running emitter and its particles.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "server/sim/emitter_rules.h"
#include "server/sim/obstacles.h"
#include "server/sim/particle_event.h"

namespace scenecast::sim {

// A surface that changes from tick to tick.
class BirthSurface {
 public:
  virtual ~BirthSurface() = default;
  // With its position in the world, and its normal. Nothing if none of it shows.
  virtual std::optional<std::pair<glm::dvec3, glm::vec3>> Sample(Random& random) = 0;
};

// What an emitter meets in one call. Each may be null.
struct EmitterSurroundings {
  ParticleListener* listener = nullptr;
  const Obstacles* obstacles = nullptr;
  BirthSurface* surface = nullptr;
};

// What its node or its effect gives an emitter.
struct EmitterContext {
  uint32_t seed = 0;
  // Multiplies every length.
  float scale = 1;
  // Added to that of each new particle.
  glm::vec3 velocity{0};

  bool operator==(const EmitterContext&) const = default;
};

// All that an emitter remembers, but for its particles.
struct EmitterState {
  // Of the pool's space, in the world.
  glm::dvec3 origin{0};
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 travelled_from{0};
  glm::vec3 velocity{0};

  bool started = true;
  // Seconds: of all its steps, of its delay so far, and into its duration.
  double time = 0;
  double waited = 0;
  double clock = 0;
  // Parts of an emission, and of a particle along its way, that are still to come.
  double owed = 0;
  double owed_along_way = 0;
  // Since it last started from the beginning.
  uint64_t born_in_flow = 0;
  // These two never start again, so each particle and each emission has its own random numbers.
  uint32_t born = 0;
  uint32_t emissions = 0;
};

// What it does follows from its calls alone. Its pool is allocated only when it is configured.
class Emitter {
 public:
  Emitter(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context,
          const glm::dvec3& position, const glm::dquat& rotation);
  // One that goes on as another left off. The pool has the capacity that the rules give.
  Emitter(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context,
          const EmitterState& state, ParticlePool pool)
      : rules_(std::move(rules)), context_(context), state_(state), pool_(std::move(pool)) {}

  // It keeps its particles and its clock.
  void Configure(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context);
  // The next step takes it to have travelled here evenly, unless it jumps.
  void Place(const glm::dvec3& position, const glm::dquat& rotation);
  void Jump() { state_.travelled_from = state_.position; }

  // `seconds` are its own, so they have its time scale in them.
  void Step(double seconds, const EmitterSurroundings& around);
  void Burst(uint32_t count, const EmitterSurroundings& around);
  // Call it after each change to the obstacles.
  void Follow(const Obstacles& obstacles);
  void Start();
  void Stop() { state_.started = false; }
  void Clear();

  // Whether its flow or its bursts have more to give.
  bool emitting() const { return state_.started && !Exhausted(); }
  bool finished() const { return pool_.size() == 0 && !emitting(); }

  const EmitterRules& rules() const { return *rules_; }
  const EmitterContext& context() const { return context_; }
  const ParticlePool& pool() const { return pool_; }
  const EmitterState& state() const { return state_; }
  const glm::dvec3& origin() const { return state_.origin; }
  const glm::dquat& rotation() const { return state_.rotation; }
  // It changes whenever the pool's particles, or how they look, may have.
  uint64_t version() const { return version_; }

 private:
  // A moment of a step, for births.
  struct Moment {
    // Seconds into the step, and the share of its way that the emitter has come.
    double delay = 0;
    double way = 1;
    // The share of the emitter's duration that has passed.
    float progress = 0;
  };

  bool Exhausted() const;
  uint32_t Room(bool in_flow) const;
  void Emit(double seconds, const EmitterSurroundings& around);
  // For the part of a step from `begin` to `begin + span` seconds into it, all within one loop.
  void EmitFlow(double begin, double span, double seconds, const EmitterSurroundings& around);
  void EmitBursts(double begin, double span, double seconds, const EmitterSurroundings& around);
  void EmitAlongWay(double begin, double span, double seconds, const EmitterSurroundings& around);
  Moment MomentAt(double begin, double later, double seconds) const;
  void Spawn(double count, const Moment& moment, bool in_flow, const EmitterSurroundings& around);
  void SpawnOne(const Moment& moment, const EmitterSurroundings& around);

  // In the pool's space. Nothing if there is no place for it.
  std::optional<Spot> Birthplace(const Moment& moment, uint32_t number, Random& random,
                                 BirthSurface* surface) const;

  // `moving_seconds` is as for a ParticleCollider.
  void Move(double seconds, double moving_seconds, const EmitterSurroundings& around);
  void Kill(size_t index, ParticleListener* listener);
  void Report(size_t index, ParticleEvent::Kind kind, ParticleListener* listener) const;

  std::shared_ptr<const EmitterRules> rules_;
  EmitterContext context_;
  EmitterState state_;
  ParticlePool pool_;
  uint64_t version_ = 0;
};

}  // namespace scenecast::sim
