#include "server/sim/emitter.h"

#include <algorithm>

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

}  // namespace

Emitter::Emitter(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context,
                 const glm::dvec3& position, const glm::dquat& rotation)
    : rules_(std::move(rules)),
      context_(context),
      origin_(position),
      position_(position),
      rotation_(rotation),
      travelled_from_(position),
      started_(rules_->emission.emitting) {
  pool_.SetCapacity(rules_->emission.capacity);
}

void Emitter::Configure(std::shared_ptr<const EmitterRules> rules, const EmitterContext& context) {
  if (rules == rules_ && context.seed == context_.seed && context.scale == context_.scale) return;
  const bool switched = rules->emission.emitting != rules_->emission.emitting;
  rules_ = std::move(rules);
  context_ = context;
  pool_.SetCapacity(rules_->emission.capacity);
  if (switched) rules_->emission.emitting ? Start() : Stop();
  ++version_;
}

void Emitter::Place(const glm::dvec3& position, const glm::dquat& rotation) {
  const bool local = rules_->physics.local;
  if (local) origin_ += position - position_;
  position_ = position;
  if (local && rotation != rotation_) {
    const glm::mat3 turn(glm::mat3_cast(rotation * glm::inverse(rotation_)));
    const glm::vec3 pivot = position_ - origin_;
    for (size_t i = 0; i < pool_.size(); ++i) {
      pool_.SetVector(Pool::kX, i, pivot + turn * (pool_.Vector(Pool::kX, i) - pivot));
      pool_.SetVector(Pool::kVelocityX, i, turn * pool_.Vector(Pool::kVelocityX, i));
    }
    ++version_;
  }
  rotation_ = rotation;
  if (pool_.size() > 0 && glm::distance(origin_, position_) <= kFarthestFromOrigin) return;
  const glm::vec3 shift = origin_ - position_;
  for (size_t i = 0; i < pool_.size(); ++i)
    pool_.SetVector(Pool::kX, i, pool_.Vector(Pool::kX, i) + shift);
  version_ += pool_.size() > 0 ? 1 : 0;
  origin_ = position_;
}

bool Emitter::Exhausted() const {
  const Emission& emission = rules_->emission;
  if (emission.stop_after > 0 && born_in_flow_ >= emission.stop_after) return true;
  const bool loops = emission.duration > 0 && emission.loop;
  if (emission.duration > 0 && !loops && clock_ >= emission.duration - kSlack) return true;
  if (emission.rate > 0 || emission.rate_over_distance > 0) return false;
  return std::ranges::none_of(emission.bursts, [&](const TimedBurst& burst) {
    return loops || !std::isinf(FirstFiring(burst, clock_));
  });
}

void Emitter::Start() {
  started_ = true;
  if (!Exhausted()) return;
  waited_ = clock_ = owed_ = owed_along_way_ = 0;
  born_in_flow_ = 0;
}

void Emitter::Clear() {
  Stop();
  pool_.Clear();
  ++version_;
}

void Emitter::Step(double seconds, ParticleListener* listener) {
  // A finished one is left as it is, since a scene takes no steps while all its emitters are so.
  if (seconds >= kSlack && !finished()) {
    velocity_ = (position_ - travelled_from_) / seconds;
    // A quickened emitter takes several steps, so that it is no coarser.
    const int parts = std::max(1, static_cast<int>(std::ceil(seconds / kLongestStep - 1e-6)));
    const glm::dvec3 end = position_;
    for (int left = parts; left > 0; --left) {
      // Local particles have gone the whole way with it already.
      if (!rules_->physics.local)
        position_ = left == 1 ? end : glm::mix(travelled_from_, end, 1.0 / left);
      if (emitting()) Emit(seconds / parts, listener);
      if (pool_.size() > 0) Move(seconds / parts, listener);
      time_ += seconds / parts;
      Jump();
    }
  }
  if (finished()) velocity_ = glm::vec3(0);
  Jump();
}

void Emitter::Burst(uint32_t count, ParticleListener* listener) {
  Moment now = MomentAt(0, 0, 1);
  now.way = 1;
  Spawn(count, now, /*in_flow=*/false, listener);
}

void Emitter::Emit(double seconds, ParticleListener* listener) {
  const Emission& emission = rules_->emission;
  double begin = std::clamp(emission.delay - waited_, 0.0, seconds);
  waited_ += begin;
  while (begin < seconds - kSlack / 2 && !Exhausted()) {
    if (emission.duration > 0 && clock_ >= emission.duration - kSlack) clock_ = 0;
    const double span = emission.duration > 0
                            ? std::min(seconds - begin, emission.duration - clock_)
                            : seconds - begin;
    EmitBursts(begin, span, seconds, listener);
    EmitFlow(begin, span, seconds, listener);
    EmitAlongWay(begin, span, seconds, listener);
    clock_ += span;
    begin += span;
  }
}

Emitter::Moment Emitter::MomentAt(double begin, double later, double seconds) const {
  const double duration = rules_->emission.duration;
  const double delay = std::clamp(begin + later, 0.0, seconds);
  return {delay, delay / seconds,
          duration > 0 ? static_cast<float>(std::clamp((clock_ + later) / duration, 0.0, 1.0)) : 0};
}

void Emitter::EmitBursts(double begin, double span, double seconds, ParticleListener* listener) {
  for (const TimedBurst& burst : rules_->emission.bursts) {
    const double end = FirstFiring(burst, clock_ + span);
    double number = FirstFiring(burst, clock_);
    while (number < end) {
      const Moment moment = MomentAt(begin, TimeOfFiring(burst, number) - clock_, seconds);
      Random random(Derive(~context_.seed, emissions_));
      if (random() < burst.probability)
        Spawn(std::round(burst.count.At(moment.progress, random(), emissions_)), moment, true,
              listener);
      ++emissions_;
      number = burst.every > 0 ? number + 1 : HUGE_VAL;
    }
  }
}

void Emitter::EmitFlow(double begin, double span, double seconds, ParticleListener* listener) {
  const Emission& emission = rules_->emission;
  const double earlier = owed_;
  const auto count = static_cast<uint64_t>(earlier + emission.rate * span + kSlack);
  owed_ += emission.rate * span - static_cast<double>(count);
  for (uint64_t i = 1; i <= count && Room(true) > 0; ++i, ++emissions_) {
    const Moment moment =
        MomentAt(begin, (static_cast<double>(i) - earlier) / emission.rate, seconds);
    const float quantity = emission.quantity.At(
        moment.progress, Random(Derive(~context_.seed, emissions_))(), emissions_);
    Spawn(std::max(1.0F, std::round(quantity)), moment, true, listener);
  }
}

void Emitter::EmitAlongWay(double begin, double span, double seconds, ParticleListener* listener) {
  const Emission& emission = rules_->emission;
  const double in_step =
      glm::distance(travelled_from_, position_) * emission.rate_over_distance / context_.scale;
  if (!(in_step > 0 && in_step <= emission.capacity / 4.0)) return;
  const double earlier = owed_along_way_;
  const auto count = static_cast<uint64_t>(earlier + in_step * span / seconds + kSlack);
  owed_along_way_ += in_step * span / seconds - static_cast<double>(count);
  for (uint64_t i = 1; i <= count && Room(true) > 0; ++i) {
    Spawn(1, MomentAt(begin, (static_cast<double>(i) - earlier) / in_step * seconds, seconds), true,
          listener);
  }
}

uint32_t Emitter::Room(bool in_flow) const {
  const Emission& emission = rules_->emission;
  const uint64_t room = emission.max_alive - std::min<uint64_t>(emission.max_alive, pool_.size());
  if (!in_flow || emission.stop_after == 0) return room;
  return std::min(room,
                  emission.stop_after - std::min<uint64_t>(emission.stop_after, born_in_flow_));
}

void Emitter::Spawn(double count, const Moment& moment, bool in_flow, ParticleListener* listener) {
  const auto born = static_cast<uint32_t>(std::clamp<double>(count, 0, Room(in_flow)));
  for (uint32_t i = 0; i < born; ++i) SpawnOne(moment, listener);
  if (in_flow) born_in_flow_ += born;
  version_ += born;
}

void Emitter::SpawnOne(const Moment& moment, ParticleListener* listener) {
  const Launch& launch = rules_->launch;
  const uint32_t number = born_++;
  const uint32_t seed = Derive(context_.seed, number);
  Random random(seed);
  const auto read = [&](const Curve& curve) { return curve.At(moment.progress, random(), number); };
  const float lifespan = std::max(read(launch.lifespan), 1e-6F);
  const Spot spot =
      launch.places > 0
          ? launch.zone.Along(PlaceInTurn(number, launch.places, launch.yoyo) * launch.place_step,
                              random)
          : launch.zone.Sample(launch.fill, random);
  glm::vec3 velocity = spot.normal;
  if (!launch.radial && launch.axis) {
    velocity = DirectionInCone(*launch.axis, launch.cone_cosine, random);
  } else if (!launch.radial) {
    const float angle = glm::radians(read(launch.angle));
    const float elevation = glm::radians(read(launch.elevation));
    velocity = {-std::sin(angle) * std::cos(elevation), std::sin(elevation),
                std::cos(angle) * std::cos(elevation)};
  }
  velocity *= read(launch.speed);
  for (int axis = 0; axis < 3; ++axis) velocity[axis] += read(launch.velocity[axis]);

  const glm::quat turn(rotation_);
  const glm::dvec3 from = rules_->physics.local
                              ? position_
                              : travelled_from_ + (position_ - travelled_from_) * moment.way;
  const size_t index = pool_.Add();
  pool_.SetVector(Pool::kX, index,
                  glm::vec3(from - origin_) + turn * spot.position * context_.scale);
  pool_.SetVector(
      Pool::kVelocityX, index,
      turn * velocity * context_.scale + velocity_ * launch.inherit_velocity + context_.velocity);
  pool_[Pool::kAge][index] = static_cast<float>(-moment.delay);
  pool_[Pool::kInverseLifespan][index] = 1 / lifespan;
  pool_[Pool::kTurned][index] = 0;
  pool_[Pool::kSeed][index] = seed;
  pool_[Pool::kNumber][index] = number;
  Report(index, /*death=*/false, listener);
}

void Emitter::Move(double seconds, ParticleListener* listener) {
  const Physics& physics = rules_->physics;
  const float scale = context_.scale;
  const glm::vec3 here = position_ - origin_;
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
    field.axis = glm::mod(start + kDrift * (time_ * physics.fields[i].speed), double{kNoisePeriod});
  }
  Motion motion{.seconds = static_cast<float>(seconds),
                .acceleration = physics.acceleration * scale,
                .kept_speed = static_cast<float>(std::pow(physics.kept_speed, seconds)),
                .max_speed = physics.max_speed * scale,
                .sway = physics.sway * scale,
                .sway_frequency = physics.sway_frequency,
                .floor = physics.kill_below_y
                             ? static_cast<float>(*physics.kill_below_y - origin_.y)
                             : -HUGE_VALF,
                .fields = std::span(fields).first(physics.fields.size()),
                .spin = physics.spin ? &*physics.spin : nullptr};
  for (const Wind& wind : physics.winds)
    motion.acceleration += wind.push * static_cast<float>(scale * Gust(wind, time_));

  // From the back, so that no doomed particle is moved before its turn.
  for (size_t doomed = MoveParticles(motion, pool_); doomed-- > 0;)
    Kill(pool_[Pool::kDoomed][doomed], listener);
  for (size_t i = physics.death_zone ? pool_.size() : 0; i-- > 0;) {
    const glm::vec3 point =
        (pool_.Vector(Pool::kX, i) - here) / scale - physics.death_zone_position;
    if (physics.death_zone->Contains(point) == physics.dies_inside) Kill(i, listener);
  }
  ++version_;
}

void Emitter::Kill(size_t index, ParticleListener* listener) {
  Report(index, /*death=*/true, listener);
  pool_.Remove(index);
}

void Emitter::Report(size_t index, bool death, ParticleListener* listener) const {
  if (listener == nullptr) return;
  ParticleEvent event{death,
                      origin_ + glm::dvec3(pool_.Vector(Pool::kX, index)),
                      pool_.Vector(Pool::kVelocityX, index),
                      std::max(pool_[Pool::kAge][index], 0.0F),
                      1 / pool_[Pool::kInverseLifespan][index],
                      pool_[Pool::kNumber][index],
                      pool_[Pool::kSeed][index]};
  // A fast particle is well under the floor by the end of its tick, where a splash would be hidden.
  const std::optional<double>& floor = rules_->physics.kill_below_y;
  if (death && floor && event.position.y < *floor && event.velocity.y < 0) {
    const double since = (event.position.y - *floor) / event.velocity.y;
    if (since <= event.age) {
      event.position -= glm::dvec3(event.velocity) * since;
      event.position.y = *floor;
    }
  }
  listener->OnEvent(event);
}

}  // namespace scenecast::sim
