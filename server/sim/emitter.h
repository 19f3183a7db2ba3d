// One running emitter and its particles.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "server/sim/emitter_rules.h"

namespace scenecast::sim {

// A particle at its birth or its death, in the world.
struct ParticleEvent {
  bool death = false;
  glm::dvec3 position{0};
  glm::vec3 velocity{0};
  float age = 0;
  float lifespan = 0;
  uint32_t number = 0;
  uint32_t seed = 0;
};

class ParticleListener {
 public:
  virtual ~ParticleListener() = default;
  virtual void OnEvent(const ParticleEvent& event) = 0;
};

// What its node or its effect gives an emitter.
struct EmitterContext {
  uint32_t seed = 0;
  // Multiplies every length.
  float scale = 1;
  // Added to that of each new particle.
  glm::vec3 velocity{0};
};

// What it does follows from its calls alone, and only Configure allocates. A witness may be null.
class Emitter {
 public:
  Emitter(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context,
          const glm::dvec3& position, const glm::dquat& rotation);

  // It keeps its particles and its clock.
  void Configure(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context);
  // The next step takes it to have travelled here evenly, unless it jumps.
  void Place(const glm::dvec3& position, const glm::dquat& rotation);
  void Jump() { travelled_from_ = position_; }

  // `seconds` are its own, so they have its time scale in them.
  void Step(double seconds, ParticleListener* listener);
  void Burst(uint32_t count, ParticleListener* listener);
  void Start();
  void Stop() { started_ = false; }
  void Clear();

  // Whether its flow or its bursts have more to give.
  bool emitting() const { return started_ && !Exhausted(); }
  bool finished() const { return pool_.size() == 0 && !emitting(); }

  const EmitterRules& rules() const { return *rules_; }
  const EmitterContext& context() const { return context_; }
  const ParticlePool& pool() const { return pool_; }
  // Of the pool's space, in the world.
  const glm::dvec3& origin() const { return origin_; }
  const glm::dquat& rotation() const { return rotation_; }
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
  void Emit(double seconds, ParticleListener* listener);
  // For the part of a step from `begin` to `begin + span` seconds into it, all within one loop.
  void EmitFlow(double begin, double span, double seconds, ParticleListener* listener);
  void EmitBursts(double begin, double span, double seconds, ParticleListener* listener);
  void EmitAlongWay(double begin, double span, double seconds, ParticleListener* listener);
  Moment MomentAt(double begin, double later, double seconds) const;
  void Spawn(double count, const Moment& moment, bool in_flow, ParticleListener* listener);
  void SpawnOne(const Moment& moment, ParticleListener* listener);

  void Move(double seconds, ParticleListener* listener);
  void Kill(size_t index, ParticleListener* listener);
  void Report(size_t index, bool death, ParticleListener* listener) const;

  std::shared_ptr<const EmitterRules> rules_;
  EmitterContext context_;
  ParticlePool pool_;
  glm::dvec3 origin_;
  glm::dvec3 position_;
  glm::dquat rotation_;
  glm::dvec3 travelled_from_;
  glm::vec3 velocity_{0};

  bool started_ = true;
  // Seconds: of all its steps, of its delay so far, and into its duration.
  double time_ = 0;
  double waited_ = 0;
  double clock_ = 0;
  // Parts of an emission, and of a particle along its way, that are still to come.
  double owed_ = 0;
  double owed_along_way_ = 0;
  // Since it last started from the beginning.
  uint64_t born_in_flow_ = 0;
  // These two never start again, so each particle and each emission has its own random numbers.
  uint32_t born_ = 0;
  uint32_t emissions_ = 0;
  uint64_t version_ = 0;
};

}  // namespace scenecast::sim
