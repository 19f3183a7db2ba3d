// An emitter's settings, checked and with defaults filled in. emitter.proto defines them.
#pragma once

#include <optional>

#include "server/sim/particle_kernels.h"
#include "server/sim/zone.h"

namespace scenecast::sim {

inline constexpr size_t kMostForces = 16;

struct TimedBurst {
  double at = 0;
  double every = 0;
  Curve count;
  float probability = 1;
};

// When particles are born.
struct Emission {
  double rate = 0;
  Curve quantity = Curve::Constant(1);
  double rate_over_distance = 0;
  std::vector<TimedBurst> bursts;
  double duration = 0;
  bool loop = false;
  double delay = 0;
  uint32_t stop_after = 0;
  uint32_t capacity = 500;
  // Not above the capacity.
  uint32_t max_alive = 500;
  double prewarm = 0;
  bool emitting = true;
  double time_scale = 1;
};

// Where they are born, and how they set off.
struct Launch {
  Curve lifespan = Curve::Constant(1);
  Zone zone;
  Fill fill = Fill::kVolume;
  bool radial = false;
  // They are born on a BirthSurface, in place of the zone.
  bool on_surface = false;
  // How many places an ordered edge has, or 0, and the share of it from one to the next.
  uint32_t places = 0;
  double place_step = 0;
  bool yoyo = false;

  Curve speed;
  Curve angle{Curve::Form::kRange, 0, 360};
  Curve elevation;
  // A cone's axis, and the cosine of half its angle.
  std::optional<glm::vec3> axis;
  float cone_cosine = 1;
  std::array<Curve, 3> velocity;
  float inherit_velocity = 0;
};

struct Wind {
  glm::vec3 push{0};
  float gust = 0;
  float speed = 0;
};

struct DriftingField {
  // From the emitter.
  Field field;
  // For noise, in cells a second.
  float speed = 0;
};

struct Collision {
  enum class Response { kDie, kBounce, kStick };

  Response response = Response::kDie;
  float bounciness = 0.5F;
  float friction = 0.3F;
  float radius = 0;
  uint32_t layer_mask = UINT32_MAX;
};

// How they move and die.
struct Physics {
  bool local = false;
  glm::vec3 acceleration{0};
  // The share of its speed that a particle has after a second.
  double kept_speed = 1;
  float max_speed = 0;
  float sway = 0;
  float sway_frequency = 0.25F;
  std::vector<Wind> winds;
  // At most kMostForces.
  std::vector<DriftingField> fields;
  std::optional<Curve> spin;

  std::optional<double> kill_below_y;
  std::optional<Zone> death_zone;
  glm::vec3 death_zone_position{0};
  bool dies_inside = true;
  std::optional<Collision> collision;
};

// What sprites need beyond an Appearance.
struct SpriteRules {
  float hue_jitter = 0;
  // 0 unless they face along their velocity.
  float stretch = 0;
  // Never empty.
  std::vector<uint16_t> frames{0};
  bool cycle = false;
  // Times through the frames in a life, or 0.
  float animate = 0;
};

struct EmitterRules {
  // Its angles, round zones, sway and floor go by +Z, and not by +Y.
  bool z_up = false;
  Emission emission;
  Launch launch;
  Physics physics;
  Appearance appearance;
  SpriteRules sprites;
};

}  // namespace scenecast::sim
