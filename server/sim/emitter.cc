#include "server/sim/emitter.h"

#include <algorithm>

#include "server/sim/particle_collider.h"

namespace scenecast::sim {
namespace {

using Pool = ParticlePool;

// Sums of ticks are rounded, and what is due at the end of one must not slip to the next.
constexpr double kSlack = 1e-9;
constexpr double kLongestStep = 1.0 / 60;
// Further than this from the pool's origin, floats would be coarser than a tenth of a millimetre.
constexpr double kFarthestFromOrigin = 512;
// The way that noise drifts. No two parts are in a simple ratio, so it does not soon repeat.
constexpr glm::dvec3 kDrift(0.37, -0.81, 0.45);

double Gust(const Wind& wind, double time) {
  const double angle = glm::two_pi<double>() * wind.speed * time;
  return 1 + wind.gust * (0.6 * std::sin(angle) + 0.4 * std::sin(0.377 * angle));
}

// The number of the first firing that is at `time` or later.
double FirstFiring(const TimedBurst& burst, double time) {
  if (time - kSlack <= burst.at) return 0;
  return burst.every > 0 ? std::ceil((time - kSlack - burst.at) / burst.every) : HUGE_VAL;
}

double TimeOfFiring(const TimedBurst& burst, double number) {
  return std::isinf(number) ? number : burst.at + number * burst.every;
}

glm::vec3 ZUpFromYUp(const glm::vec3& v) { return {v.x, -v.z, v.y}; }

// The others are given by vectors.
bool StandsUpright(const Zone& zone) {
  return zone.shape != Zone::Shape::kBox && zone.shape != Zone::Shape::kPieces;
}

}  // namespace

Emitter::Emitter(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context,
                 const glm::dvec3& position, const glm::dquat& rotation)
    : rules_(std::move(rules)), context_(context), state_{position,     position,
                                                          rotation,     position,
                                                          glm::vec3(0), rules_->emission.emitting} {
  pool_.SetCapacity(rules_->emission.capacity);
}

void Emitter::Configure(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context) {
  if (rules == rules_ && context.seed == context_.seed && context.scale == context_.scale) return;
  const bool switched = rules->emission.emitting != rules_->emission.emitting;
  const auto response = [](const EmitterRules& of) {
    return of.physics.collision.value_or(Collision()).response;
  };
  if (response(*rules) != response(*rules_)) std::fill_n(pool_[Pool::kSupport], pool_.size(), 0);
  rules_ = std::move(rules);
  context_ = context;
  pool_.SetCapacity(rules_->emission.capacity);
  if (switched) rules_->emission.emitting ? Start() : Stop();
  ++version_;
}

void Emitter::Place(const glm::dvec3& position, const glm::dquat& rotation) {
  const bool local = rules_->physics.local;
  if (local) state_.origin += position - state_.position;
  state_.position = position;
  if (local && rotation != state_.rotation) {
    const glm::mat3 turn(glm::mat3_cast(rotation * glm::inverse(state_.rotation)));
    const glm::vec3 pivot = state_.position - state_.origin;
    for (size_t i = 0; i < pool_.size(); ++i) {
      pool_.SetVector(Pool::kX, i, pivot + turn * (pool_.Vector(Pool::kX, i) - pivot));
      pool_.SetVector(Pool::kVelocityX, i, turn * pool_.Vector(Pool::kVelocityX, i));
    }
    ++version_;
  }
  state_.rotation = rotation;
  if (pool_.size() > 0 && glm::distance(state_.origin, state_.position) <= kFarthestFromOrigin)
    return;
  const glm::vec3 shift = state_.origin - state_.position;
  for (size_t i = 0; i < pool_.size(); ++i)
    pool_.SetVector(Pool::kX, i, pool_.Vector(Pool::kX, i) + shift);
  version_ += pool_.size() > 0 ? 1 : 0;
  state_.origin = state_.position;
}

bool Emitter::Exhausted() const {
  const Emission& emission = rules_->emission;
  if (emission.stop_after > 0 && state_.born_in_flow >= emission.stop_after) return true;
  const bool loops = emission.duration > 0 && emission.loop;
  if (emission.duration > 0 && !loops && state_.clock >= emission.duration - kSlack) return true;
  if (emission.rate > 0 || emission.rate_over_distance > 0) return false;
  return std::ranges::none_of(emission.bursts, [&](const TimedBurst& burst) {
    return loops || !std::isinf(FirstFiring(burst, state_.clock));
  });
}

void Emitter::Start() {
  state_.started = true;
  if (!Exhausted()) return;
  state_.waited = state_.clock = state_.owed = state_.owed_along_way = 0;
  state_.born_in_flow = 0;
}

void Emitter::Clear() {
  Stop();
  pool_.Clear();
  ++version_;
}

void Emitter::Step(double seconds, const EmitterSurroundings& around) {
  // A finished one is left as it is, since a scene takes no steps while all its emitters are so.
  if (seconds >= kSlack && !finished()) {
    state_.velocity = (state_.position - state_.travelled_from) / seconds;
    // A quickened emitter takes several steps, so that it is no coarser.
    const int parts = std::max(1, static_cast<int>(std::ceil(seconds / kLongestStep - 1e-6)));
    const glm::dvec3 end = state_.position;
    for (int left = parts; left > 0; --left) {
      // Local particles have gone the whole way with it already.
      if (!rules_->physics.local)
        state_.position = left == 1 ? end : glm::mix(state_.travelled_from, end, 1.0 / left);
      if (emitting()) Emit(seconds / parts, around);
      if (pool_.size() > 0) Move(seconds / parts, left == parts ? seconds : 0, around);
      state_.time += seconds / parts;
      Jump();
    }
  }
  if (finished()) state_.velocity = glm::vec3(0);
  Jump();
}

void Emitter::Burst(uint32_t count, const EmitterSurroundings& around) {
  Moment now = MomentAt(0, 0, 1);
  now.way = 1;
  Spawn(count, now, /*in_flow=*/false, around);
}

void Emitter::Follow(const Obstacles& obstacles) {
  const std::optional<Collision>& collision = rules_->physics.collision;
  if (!collision || collision->response == Collision::Response::kDie || pool_.size() == 0) return;
  FollowObstacles(*collision, obstacles, pool_, state_.origin);
  ++version_;
}

void Emitter::Emit(double seconds, const EmitterSurroundings& around) {
  const Emission& emission = rules_->emission;
  double begin = std::clamp(emission.delay - state_.waited, 0.0, seconds);
  state_.waited += begin;
  while (begin < seconds - kSlack / 2 && !Exhausted()) {
    if (emission.duration > 0 && state_.clock >= emission.duration - kSlack) state_.clock = 0;
    const double span = emission.duration > 0
                            ? std::min(seconds - begin, emission.duration - state_.clock)
                            : seconds - begin;
    EmitBursts(begin, span, seconds, around);
    EmitFlow(begin, span, seconds, around);
    EmitAlongWay(begin, span, seconds, around);
    state_.clock += span;
    begin += span;
  }
}

Emitter::Moment Emitter::MomentAt(double begin, double later, double seconds) const {
  const double duration = rules_->emission.duration;
  const double delay = std::clamp(begin + later, 0.0, seconds);
  return {delay, delay / seconds,
          duration > 0 ? static_cast<float>(std::clamp((state_.clock + later) / duration, 0.0, 1.0))
                       : 0};
}

void Emitter::EmitBursts(double begin, double span, double seconds,
                         const EmitterSurroundings& around) {
  for (const TimedBurst& burst : rules_->emission.bursts) {
    const double end = FirstFiring(burst, state_.clock + span);
    double number = FirstFiring(burst, state_.clock);
    while (number < end) {
      const Moment moment = MomentAt(begin, TimeOfFiring(burst, number) - state_.clock, seconds);
      Random random(Derive(~context_.seed, state_.emissions));
      if (random() < burst.probability)
        Spawn(std::round(burst.count.At(moment.progress, random(), state_.emissions)), moment, true,
              around);
      ++state_.emissions;
      number = burst.every > 0 ? number + 1 : HUGE_VAL;
    }
  }
}

void Emitter::EmitFlow(double begin, double span, double seconds,
                       const EmitterSurroundings& around) {
  const Emission& emission = rules_->emission;
  const double earlier = state_.owed;
  const auto count = static_cast<uint64_t>(earlier + emission.rate * span + kSlack);
  state_.owed += emission.rate * span - static_cast<double>(count);
  for (uint64_t i = 1; i <= count && Room(true) > 0; ++i, ++state_.emissions) {
    const Moment moment =
        MomentAt(begin, (static_cast<double>(i) - earlier) / emission.rate, seconds);
    const float quantity = emission.quantity.At(
        moment.progress, Random(Derive(~context_.seed, state_.emissions))(), state_.emissions);
    Spawn(std::max(1.0F, std::round(quantity)), moment, true, around);
  }
}

void Emitter::EmitAlongWay(double begin, double span, double seconds,
                           const EmitterSurroundings& around) {
  const Emission& emission = rules_->emission;
  const double in_step = glm::distance(state_.travelled_from, state_.position) *
                         emission.rate_over_distance / context_.scale;
  if (!(in_step > 0 && in_step <= emission.capacity / 4.0)) return;
  const double earlier = state_.owed_along_way;
  const auto count = static_cast<uint64_t>(earlier + in_step * span / seconds + kSlack);
  state_.owed_along_way += in_step * span / seconds - static_cast<double>(count);
  for (uint64_t i = 1; i <= count && Room(true) > 0; ++i) {
    Spawn(1, MomentAt(begin, (static_cast<double>(i) - earlier) / in_step * seconds, seconds), true,
          around);
  }
}

uint32_t Emitter::Room(bool in_flow) const {
  const Emission& emission = rules_->emission;
  const uint64_t room = emission.max_alive - std::min<uint64_t>(emission.max_alive, pool_.size());
  if (!in_flow || emission.stop_after == 0) return room;
  return std::min(
      room, emission.stop_after - std::min<uint64_t>(emission.stop_after, state_.born_in_flow));
}

void Emitter::Spawn(double count, const Moment& moment, bool in_flow,
                    const EmitterSurroundings& around) {
  const auto born = static_cast<uint32_t>(std::clamp<double>(count, 0, Room(in_flow)));
  for (uint32_t i = 0; i < born; ++i) SpawnOne(moment, around);
  if (in_flow) state_.born_in_flow += born;
  version_ += born;
}

// The normal is along the emitter's own axes.
std::optional<Spot> Emitter::Birthplace(const Moment& moment, uint32_t number, Random& random,
                                        BirthSurface* surface) const {
  const Launch& launch = rules_->launch;
  const glm::quat turn(state_.rotation);
  const glm::dvec3 from =
      rules_->physics.local
          ? state_.position
          : state_.travelled_from + (state_.position - state_.travelled_from) * moment.way;
  if (launch.on_surface && surface != nullptr) {
    const auto point = surface->Sample(random);
    if (!point) return std::nullopt;
    return Spot{point->first + (from - state_.position) - state_.origin,
                glm::inverse(turn) * point->second};
  }
  Spot spot = launch.places > 0
                  ? launch.zone.Along(
                        PlaceInTurn(number, launch.places, launch.yoyo) * launch.place_step, random)
                  : launch.zone.Sample(launch.fill, random);
  if (rules_->z_up && StandsUpright(launch.zone))
    spot = {ZUpFromYUp(spot.position), ZUpFromYUp(spot.normal)};
  return Spot{glm::vec3(from - state_.origin) + turn * spot.position * context_.scale, spot.normal};
}

void Emitter::SpawnOne(const Moment& moment, const EmitterSurroundings& around) {
  const Launch& launch = rules_->launch;
  const uint32_t number = state_.born++;
  const uint32_t seed = Derive(context_.seed, number);
  Random random(seed);
  const auto read = [&](const Curve& curve) { return curve.At(moment.progress, random(), number); };
  const float lifespan = std::max(read(launch.lifespan), 1e-6F);
  const std::optional<Spot> birthplace = Birthplace(moment, number, random, around.surface);
  if (!birthplace) return;
  const Spot& spot = *birthplace;
  glm::vec3 velocity = spot.normal;
  if (!launch.radial && launch.axis) {
    velocity = DirectionInCone(*launch.axis, launch.cone_cosine, random);
  } else if (!launch.radial) {
    const float angle = glm::radians(read(launch.angle));
    const float elevation = glm::radians(read(launch.elevation));
    velocity = {-std::sin(angle) * std::cos(elevation), std::sin(elevation),
                std::cos(angle) * std::cos(elevation)};
    if (rules_->z_up) velocity = ZUpFromYUp(velocity);
  }
  velocity *= read(launch.speed);
  for (int axis = 0; axis < 3; ++axis) velocity[axis] += read(launch.velocity[axis]);

  const glm::quat turn(state_.rotation);
  const size_t index = pool_.Add();
  pool_.SetVector(Pool::kX, index, spot.position);
  pool_.SetVector(Pool::kVelocityX, index,
                  turn * velocity * context_.scale + state_.velocity * launch.inherit_velocity +
                      context_.velocity);
  pool_[Pool::kAge][index] = static_cast<float>(-moment.delay);
  pool_[Pool::kInverseLifespan][index] = 1 / lifespan;
  pool_[Pool::kTurned][index] = 0;
  pool_[Pool::kSeed][index] = seed;
  pool_[Pool::kNumber][index] = number;
  pool_[Pool::kSupport][index] = 0;
  Report(index, ParticleEvent::Kind::kBirth, around.listener);
}

void Emitter::Move(double seconds, double moving_seconds, const EmitterSurroundings& around) {
  const Physics& physics = rules_->physics;
  const float scale = context_.scale;
  const glm::vec3 here = state_.position - state_.origin;
  std::array<Field, kMostForces> fields;
  for (size_t i = 0; i < physics.fields.size(); ++i) {
    Field& field = fields[i] = physics.fields[i].field;
    field.center = here + field.center * scale;
    field.strength *= scale;
    field.per_metre /= scale;
    if (field.kind != Field::Kind::kCurl && field.kind != Field::Kind::kTurbulence) continue;
    // Each emitter has its own part of the noise.
    const glm::dvec3 start =
        glm::dvec3(UnitOf(context_.seed, Draw::kSwayX), UnitOf(context_.seed, Draw::kSwayZ), 0.5) *
        64.0;
    field.axis =
        glm::mod(start + kDrift * (state_.time * physics.fields[i].speed), double{kNoisePeriod});
  }
  Motion motion{
      .seconds = static_cast<float>(seconds),
      .acceleration = physics.acceleration * scale,
      .kept_speed = static_cast<float>(std::pow(physics.kept_speed, seconds)),
      .max_speed = physics.max_speed * scale,
      .sway = physics.sway * scale,
      .sway_frequency = physics.sway_frequency,
      .floor = physics.kill_below_y
                   ? static_cast<float>(*physics.kill_below_y - state_.origin[rules_->z_up ? 2 : 1])
                   : -HUGE_VALF,
      .fields = std::span(fields).first(physics.fields.size()),
      .spin = physics.spin ? &*physics.spin : nullptr,
      .z_up = rules_->z_up};
  for (const Wind& wind : physics.winds)
    motion.acceleration += wind.push * static_cast<float>(scale * Gust(wind, state_.time));
  std::optional<ParticleCollider> collider;
  if (physics.collision && around.obstacles != nullptr) {
    motion.collider = &collider.emplace(
        ParticleCollider::Setting{*physics.collision, *around.obstacles, pool_, state_.origin,
                                  scale, moving_seconds, around.listener},
        motion);
  }

  // From the back, so that no doomed particle is moved before its turn.
  for (size_t doomed = MoveParticles(motion, pool_); doomed-- > 0;)
    Kill(pool_[Pool::kDoomed][doomed], around.listener);
  for (size_t i = physics.death_zone ? pool_.size() : 0; i-- > 0;) {
    glm::vec3 point = (pool_.Vector(Pool::kX, i) - here) / scale - physics.death_zone_position;
    if (rules_->z_up && StandsUpright(*physics.death_zone)) point = {point.x, point.z, -point.y};
    if (physics.death_zone->Contains(point) == physics.dies_inside) Kill(i, around.listener);
  }
  ++version_;
}

void Emitter::Kill(size_t index, ParticleListener* listener) {
  Report(index, ParticleEvent::Kind::kDeath, listener);
  pool_.Remove(index);
}

void Emitter::Report(size_t index, ParticleEvent::Kind kind, ParticleListener* listener) const {
  if (listener == nullptr) return;
  ParticleEvent event = ParticleEvent::Of(kind, pool_, index, state_.origin);
  // A fast particle is well under the floor by the end of its tick, where a splash would be hidden.
  const std::optional<double>& floor = rules_->physics.kill_below_y;
  const int up = rules_->z_up ? 2 : 1;
  if (kind == ParticleEvent::Kind::kDeath && floor && event.position[up] < *floor &&
      event.velocity[up] < 0) {
    const double since = (event.position[up] - *floor) / event.velocity[up];
    if (since <= event.age) {
      event.position -= glm::dvec3(event.velocity) * since;
      event.position[up] = *floor;
    }
  }
  listener->OnEvent(event);
}

}  // namespace scenecast::sim
