#include "server/sim/particle_kernels.h"

#include <bit>

// Highway compiles the rest of this file once for each instruction set, and picks one at run time.
// Those whose vectors have no fixed size cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/sim/particle_kernels.cc"
#include <hwy/foreach_target.h>  // It must come before highway.h.

#include "server/sim/particle_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scenecast::sim::HWY_NAMESPACE {

using Pool = ParticlePool;

HWY_INLINE Vectors PushOf(const Field& field, const Vectors& position) {
  const Vectors from_center = Difference(position, All(field.center));
  const Floats strength = All(field.strength);
  if (field.kind == Field::Kind::kCurl || field.kind == Field::Kind::kTurbulence) {
    const Vectors point = Sum(Scaled(from_center, All(field.per_metre)), All(field.axis));
    if (field.kind == Field::Kind::kTurbulence) return Scaled(NoiseAt(point).value, strength);
    const Noise noise = NoiseAt(point);
    return Scaled({noise.along_y.z - noise.along_z.y, noise.along_z.x - noise.along_x.z,
                   noise.along_x.y - noise.along_y.x},
                  strength);
  }
  const Vectors way = field.kind == Field::Kind::kAttract ? Scaled(from_center, All(-1))
                                                          : Cross(All(field.axis), from_center);
  const Floats distance = Length(way);
  return Scaled(way,
                strength * hn::Max(All(1) - distance * All(field.per_metre), All(0)) / distance);
}

// Cayley's form of a rotation keeps lengths exactly, and needs no sine.
HWY_INLINE Vectors Turned(const Vectors& vector, const Vectors& axis, Floats half_tangent) {
  const Vectors across = Cross(axis, vector);
  const Floats sine = All(2) * half_tangent / (All(1) + half_tangent * half_tangent);
  return Sum(vector, Scaled(Sum(across, Scaled(Cross(axis, across), half_tangent)), sine));
}

HWY_INLINE void Orbit(const Field& field, Floats seconds, Vectors& position, Vectors& velocity) {
  const Vectors axis = All(field.axis);
  const Vectors from_center = Difference(position, All(field.center));
  const Floats half_tangent =
      All(field.strength / 2) * seconds / hn::Max(Length(Cross(axis, from_center)), All(1e-4F));
  position = Sum(All(field.center), Turned(from_center, axis, half_tangent));
  velocity = Turned(velocity, axis, half_tangent);
}

HWY_INLINE Vectors LoadVectors(const float* x, size_t stride) {
  return {hn::Load(kFloats, x), hn::Load(kFloats, x + stride), hn::Load(kFloats, x + 2 * stride)};
}

HWY_INLINE void StoreVectors(const Vectors& vectors, float* x, size_t stride) {
  hn::Store(vectors.x, kFloats, x);
  hn::Store(vectors.y, kFloats, x + stride);
  hn::Store(vectors.z, kFloats, x + 2 * stride);
}

size_t Move(const Motion& given, const Pool& pool) {
  // Copies, which the compiler knows that our stores leave alone.
  const Motion motion = given;
  const size_t count = pool.size();
  const size_t stride = pool[Pool::kY] - pool[Pool::kX];
  float* const positions = pool[Pool::kX];
  float* const velocities = pool[Pool::kVelocityX];
  float* const ages = pool[Pool::kAge];
  const float* const inverse_lifespans = pool[Pool::kInverseLifespan];
  const Floats lost_each_second = All((1 - motion.kept_speed) / motion.seconds);
  size_t doomed = 0;
  for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
    const Floats age = hn::Load(kFloats, ages + i) + All(motion.seconds);
    const Floats seconds = hn::Min(age, All(motion.seconds));
    const Floats life = age * hn::Load(kFloats, inverse_lifespans + i);
    Vectors position = LoadVectors(positions + i, stride);
    Vectors velocity = LoadVectors(velocities + i, stride);
    Vectors push = All(motion.acceleration);
    for (const Field& field : motion.fields) {
      if (field.kind == Field::Kind::kOrbit) {
        Orbit(field, seconds, position, velocity);
      } else {
        push = Sum(push, PushOf(field, position));
      }
    }
    if (motion.sway != 0) {
      const Words seeds = hn::Load(kWords, pool[Pool::kSeed] + i);
      const Floats turns = age * All(motion.sway_frequency);
      push.x += All(motion.sway) * SineOfTurns(turns + UnitsOf(seeds, Draw::kSwayX));
      push.z +=
          All(motion.sway) * SineOfTurns(turns * All(kSwayRatio) + UnitsOf(seeds, Draw::kSwayZ));
    }
    Vectors next =
        Scaled(Sum(velocity, Scaled(push, seconds)), All(1) - lost_each_second * seconds);
    if (motion.max_speed > 0) {
      velocity = Scaled(velocity, hn::Min(All(motion.max_speed) / Length(velocity), All(1)));
      next = Scaled(next, hn::Min(All(motion.max_speed) / Length(next), All(1)));
    }
    // By the mean of the two velocities, which is exact under a constant push.
    position = Sum(position, Scaled(Sum(velocity, next), seconds * All(0.5F)));
    StoreVectors(position, positions + i, stride);
    StoreVectors(next, velocities + i, stride);
    hn::Store(age, kFloats, ages + i);
    if (motion.spin != nullptr) {
      float* const turned = pool[Pool::kTurned] + i;
      hn::Store(hn::Load(kFloats, turned) +
                    ValuesOf(*motion.spin, Saturate(life), Draw::kSpin, pool, i) * seconds,
                kFloats, turned);
    }

    const auto dies = hn::Or(life >= All(1), position.y < All(motion.floor));
    if (hn::AllFalse(kFloats, dies)) continue;
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(kFloats, dies, bytes.data());
    for (uint32_t bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1) {
      if (const size_t index = i + std::countr_zero(bits); index < count)
        pool[Pool::kDoomed][doomed++] = index;
    }
  }
  return doomed;
}

// It adds up the rises between stops, which for a few of them is quicker than gathering.
HWY_INLINE Words ColorsOf(const ColorCurve& curve, Floats time, const uint32_t* seeds,
                          Floats& alpha) {
  const auto stops = static_cast<float>(curve.stops.size());
  Floats place = EaseAll(curve.ease, time) * All(stops - 1);
  if (curve.form != ColorCurve::Form::kRamp) place = UnitsOf(hn::Load(kWords, seeds), Draw::kColor);
  if (curve.form == ColorCurve::Form::kPick) place = hn::Floor(place * All(stops));
  Vectors color = All(glm::vec3(curve.stops[0]));
  alpha = All(curve.stops[0].a);
  for (size_t stop = 1; stop < curve.stops.size(); ++stop, place -= All(1)) {
    const Floats share = Saturate(place);
    const glm::vec4& from = curve.stops[stop - 1];
    const glm::vec4& to = curve.stops[stop];
    color = Sum(color, Scaled(Difference(All(glm::vec3(to)), All(glm::vec3(from))), share));
    alpha += (All(to.a) - All(from.a)) * share;
  }
  color = Sum(Scaled(color, All(255)), All(glm::vec3(0.5F)));
  return ToWords(color.x) | hn::ShiftLeft<8>(ToWords(color.y)) |
         hn::ShiftLeft<16>(ToWords(color.z));
}

void Paint(const Appearance& look, const Pool& pool) {
  for (size_t i = 0; i < pool.size(); i += hn::Lanes(kFloats)) {
    const Floats age = hn::Load(kFloats, pool[Pool::kAge] + i);
    const Floats time = Saturate(age * hn::Load(kFloats, pool[Pool::kInverseLifespan] + i));
    const Floats width = hn::Max(ValuesOf(look.size, time, Draw::kSize, pool, i), All(0)) *
                         hn::Max(ValuesOf(look.scale, time, Draw::kScale, pool, i), All(0));
    const Floats height =
        width * hn::Max(ValuesOf(look.aspect, time, Draw::kAspect, pool, i), All(0));
    const Floats roll = ValuesOf(look.rotate, time, Draw::kRotate, pool, i) +
                        hn::Load(kFloats, pool[Pool::kTurned] + i);
    Floats alpha = All(1);
    const Words colors = ColorsOf(look.color, time, pool[Pool::kSeed] + i, alpha);
    alpha *= Saturate(ValuesOf(look.alpha, time, Draw::kAlpha, pool, i));
    if (look.twinkle > 0) {
      const Floats phase = UnitsOf(hn::Load(kWords, pool[Pool::kSeed] + i), Draw::kTwinkle);
      alpha *= All(1) - All(look.twinkle / 2) *
                            (All(1) + SineOfTurns(age * All(look.twinkle_frequency) + phase));
    }
    hn::Store(width, kFloats, pool[Pool::kWidth] + i);
    hn::Store(height, kFloats, pool[Pool::kHeight] + i);
    hn::Store(roll, kFloats, pool[Pool::kRoll] + i);
    hn::Store(alpha, kFloats, pool[Pool::kAlpha] + i);
    hn::Store(colors, kWords, pool[Pool::kColor] + i);
  }
}

const char* Name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace scenecast::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scenecast::sim {

HWY_EXPORT(Move);
HWY_EXPORT(Paint);
HWY_EXPORT(Name);

size_t MoveParticles(const Motion& motion, const ParticlePool& pool) {
  return HWY_DYNAMIC_DISPATCH(Move)(motion, pool);
}

void PaintParticles(const Appearance& appearance, const ParticlePool& pool) {
  HWY_DYNAMIC_DISPATCH(Paint)(appearance, pool);
}

const char* ParticleInstructionSet() { return HWY_DYNAMIC_DISPATCH(Name)(); }

}  // namespace scenecast::sim
#endif
