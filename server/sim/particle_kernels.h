// The work that is done for every particle, in the widest vectors that the processor has.
// tests/support/plain_particles.cc does the same one particle at a time, and is easier to read.
#pragma once

#include <span>

#include "server/sim/curve.h"
#include "server/sim/particle_pool.h"

namespace scenecast::sim {

// A force that depends on where a particle is. Points are in the pool's space.
struct Field {
  enum class Kind { kAttract, kVortex, kOrbit, kCurl, kTurbulence };

  Kind kind = Kind::kAttract;
  glm::vec3 center{0};
  float strength = 1;
  // One over the radius at which it has faded, or 0. For noise, cells per metre.
  float per_metre = 0;
  // Of unit length. For noise, how many cells it has drifted by.
  glm::vec3 axis{0, 1, 0};
};

// Noise repeats after this many cells.
inline constexpr float kNoisePeriod = 1024;
// What a cell's X, Y and Z are multiplied by to hash it.
inline constexpr std::array<uint32_t, 3> kNoiseStrides = {1, 1 << 10, 1 << 20};
// Sway's Z goes this much slower than its X.
inline constexpr float kSwayRatio = 0.73F;

class ParticleCollider;

// One step.
struct Motion {
  float seconds = 0;
  glm::vec3 acceleration{0};
  // The share of its speed that drag leaves a particle.
  float kept_speed = 1;
  // 0 for no limit.
  float max_speed = 0;
  float sway = 0;
  float sway_frequency = 0;
  // Particles die below this.
  float floor = -HUGE_VALF;
  std::span<const Field> fields;
  // Null for none.
  const Curve* spin = nullptr;
  // The floor is along Z, and they sway along X and Y.
  bool z_up = false;
  // Null for none.
  const ParticleCollider* collider = nullptr;
};

// Moves and ages each particle. It lists in kDoomed, in rising order, those that are too old, too
// low or killed by a collision, and returns how many.
size_t MoveParticles(const Motion& motion, const ParticlePool& pool);

// MakeSprites works out each particle's width, height, roll, alpha and colour from it.
struct Appearance {
  Curve size = Curve::Constant(1);
  Curve scale = Curve::Constant(1);
  Curve aspect = Curve::Constant(1);
  Curve alpha = Curve::Constant(1);
  Curve rotate;
  ColorCurve color;
  float twinkle = 0;
  float twinkle_frequency = 1.75F;
};

// Such as "AVX2".
const char* ParticleInstructionSet();

}  // namespace scenecast::sim
