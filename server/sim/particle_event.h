// What happens to one particle, for sub-emitters and watches.
#pragma once

#include "server/sim/particle_pool.h"

namespace scenecast::sim {

// In the world.
struct ParticleEvent {
  enum class Kind : uint32_t { kBirth, kDeath, kCollision };

  Kind kind = Kind::kBirth;
  glm::dvec3 position{0};
  glm::vec3 velocity{0};
  float age = 0;
  float lifespan = 0;
  uint32_t number = 0;
  uint32_t seed = 0;
  // For a collision.
  glm::vec3 normal{0};
  uint32_t obstacle = 0;

  // Of a particle as it is in a pool, whose space starts at `origin`.
  static ParticleEvent Of(Kind kind, const ParticlePool& pool, size_t index,
                          const glm::dvec3& origin) {
    return {kind,
            origin + glm::dvec3(pool.Vector(ParticlePool::kX, index)),
            pool.Vector(ParticlePool::kVelocityX, index),
            glm::max(pool[ParticlePool::kAge][index], 0.0F),
            1 / pool[ParticlePool::kInverseLifespan][index],
            pool[ParticlePool::kNumber][index],
            pool[ParticlePool::kSeed][index]};
  }
};

class ParticleListener {
 public:
  virtual ~ParticleListener() = default;
  virtual void OnEvent(const ParticleEvent& event) = 0;
};

}  // namespace scenecast::sim
