#include "server/sim/particle_kernels.h"

#include <bit>

#include "server/sim/particle_collider.h"
#include "server/sim/sprites.h"

// Highway compiles the rest of this file once for each instruction set, and picks one at run time.
// Those whose vectors have no fixed size cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/sim/particle_kernels.cc"
#include <hwy/cache_control.h>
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

using Mask = decltype(All(0) < All(0));

HWY_INLINE Vectors Where(Mask mask, const Vectors& yes, const Vectors& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}

// A bit for each lane.
HWY_INLINE uint32_t LanesOf(Mask mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(kFloats, mask, bytes.data());
  return bytes[0] | bytes[1] << 8;
}

// Those of the lanes whose steps may hit something.
HWY_INLINE uint32_t MayHit(const CollisionFilter& filter, Mask lanes, const Vectors& from,
                           const Vectors& to) {
  Mask known = lanes;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing it takes as long as the rest.
  HWY_ALIGN std::array<std::array<int32_t, Pool::kMostLanes>, 3> slabs;
  const auto groups = [&](int axis, Floats start, Floats end) HWY_ATTR {
    const Floats place =
        ((start + end) * All(0.5F) - All(filter.low[axis])) * All(filter.slabs_per_metre[axis]);
    constexpr float kHalf = CollisionFilter::kSlabs / 2.0F;
    known = hn::And(known, hn::And(hn::Abs(place - All(kHalf)) < All(kHalf),
                                   hn::Abs(end - start) <= All(filter.longest_step[axis])));
    const auto slab = hn::ConvertTo(kInts, hn::IfThenElseZero(known, place));
    hn::Store(slab, kInts, slabs[axis].data());
    return hn::GatherIndex(kWords, filter.groups[axis].data(), slab);
  };
  Words shared = groups(0, from.x, to.x);
  shared = shared & groups(1, from.y, to.y);
  shared = shared & groups(2, from.z, to.z);
  uint32_t near = LanesOf(hn::AndNot(known, lanes));
  uint32_t grouped =
      LanesOf(hn::AndNot(hn::RebindMask(kFloats, shared == hn::Zero(kWords)), known));
  if (filter.words == 0) return near | grouped;
  for (; grouped != 0; grouped &= grouped - 1) {
    const int lane = std::countr_zero(grouped);
    uint64_t members = 0;
    for (size_t word = 0; word < filter.words; ++word)
      members |= filter.MembersIn({slabs[0][lane], slabs[1][lane], slabs[2][lane]}, word);
    near |= static_cast<uint32_t>(members != 0) << lane;
  }
  return near;
}

// For the particles from `first` on, which the pool has moved freely from `position` and
// `velocity`. Returns the lanes that a collision kills.
HWY_INLINE uint32_t CollideLanes(const ParticleCollider& collider, uint32_t lanes, size_t first,
                                 const Vectors& position, const Vectors& velocity, Floats seconds) {
  constexpr size_t kStride = Pool::kMostLanes;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing it takes as long as the rest.
  HWY_ALIGN std::array<float, 7 * kStride> columns;
  StoreVectors(position, columns.data(), kStride);
  StoreVectors(velocity, &columns[3 * kStride], kStride);
  hn::Store(seconds, kFloats, &columns[6 * kStride]);
  uint32_t killed = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const auto at = [&](size_t column) { return columns[column * kStride + lane]; };
    if (collider.Collide(first + lane, {at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(6)))
      killed |= 1U << lane;
  }
  return killed;
}

template <bool kCollides>
HWY_INLINE size_t MoveAll(const Motion& given, const Pool& pool) {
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
    Floats seconds = hn::Min(age, All(motion.seconds));
    const Mask free = kCollides
                          ? hn::RebindMask(kFloats, hn::Load(kWords, pool[Pool::kSupport] + i) ==
                                                        hn::Zero(kWords))
                          : hn::FirstN(kFloats, hn::Lanes(kFloats));
    if (kCollides) seconds = hn::IfThenElseZero(free, seconds);
    const Floats life = age * hn::Load(kFloats, inverse_lifespans + i);
    const Vectors start = LoadVectors(positions + i, stride);
    Vectors position = start;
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
      (motion.z_up ? push.y : push.z) +=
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
    if (kCollides) position = Where(free, position, start);
    StoreVectors(position, positions + i, stride);
    StoreVectors(next, velocities + i, stride);
    hn::Store(age, kFloats, ages + i);
    if (motion.spin != nullptr) {
      float* const turned = pool[Pool::kTurned] + i;
      hn::Store(hn::Load(kFloats, turned) +
                    ValuesOf(*motion.spin, Saturate(life), Draw::kSpin, pool, i) * seconds,
                kFloats, turned);
    }

    uint32_t killed = 0;
    if constexpr (kCollides) {
      const uint32_t near = MayHit(motion.collider->filter(),
                                   hn::And(free, hn::FirstN(kFloats, count - i)), start, position);
      if (near != 0) {
        killed = CollideLanes(*motion.collider, near, i, start, velocity, seconds);
        position = LoadVectors(positions + i, stride);
      }
    }
    const auto dies =
        hn::Or(life >= All(1), (motion.z_up ? position.z : position.y) < All(motion.floor));
    if (killed == 0 && hn::AllFalse(kFloats, dies)) continue;
    for (uint32_t bits = killed | LanesOf(dies); bits != 0; bits &= bits - 1) {
      if (const size_t index = i + std::countr_zero(bits); index < count)
        pool[Pool::kDoomed][doomed++] = index;
    }
  }
  return doomed;
}

size_t Move(const Motion& motion, const Pool& pool) {
  return motion.collider != nullptr ? MoveAll<true>(motion, pool) : MoveAll<false>(motion, pool);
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

struct AppearanceValues {
  Floats width;
  Floats height;
  Floats roll;
  Floats alpha;
  Words color;
};

HWY_INLINE AppearanceValues AppearanceValuesOf(const Appearance& appearance, const Pool& pool,
                                               size_t i) {
  const Floats age = hn::Load(kFloats, pool[Pool::kAge] + i);
  const Floats time = Saturate(age * hn::Load(kFloats, pool[Pool::kInverseLifespan] + i));
  const Floats width = hn::Max(ValuesOf(appearance.size, time, Draw::kSize, pool, i), All(0)) *
                       hn::Max(ValuesOf(appearance.scale, time, Draw::kScale, pool, i), All(0));
  const Floats height =
      width * hn::Max(ValuesOf(appearance.aspect, time, Draw::kAspect, pool, i), All(0));
  const Floats roll = ValuesOf(appearance.rotate, time, Draw::kRotate, pool, i) +
                      hn::Load(kFloats, pool[Pool::kTurned] + i);
  Floats alpha = All(1);
  const Words colors = ColorsOf(appearance.color, time, pool[Pool::kSeed] + i, alpha);
  alpha *= Saturate(ValuesOf(appearance.alpha, time, Draw::kAlpha, pool, i));
  if (appearance.twinkle > 0) {
    const Floats phase = UnitsOf(hn::Load(kWords, pool[Pool::kSeed] + i), Draw::kTwinkle);
    alpha *= All(1) - All(appearance.twinkle / 2) *
                          (All(1) + SineOfTurns(age * All(appearance.twinkle_frequency) + phase));
  }
  return {width, height, roll, alpha, colors};
}

// Transposes a vector of sprites from columns into rows of three texels.
class SpriteRows {
 public:
  HWY_INLINE void Set(int texel, const Vectors& xyz, Floats w) {
    hn::StoreInterleaved4(xyz.x, xyz.y, xyz.z, w, kFloats, texels_[texel].data());
  }

  // `streaming` writes past the caches, and so does not read what it overwrites.
  HWY_INLINE void Write(size_t lane, bool streaming, Sprite& sprite) const {
    constexpr hn::CappedTag<float, 4> kTexel;
    float* to = &sprite.position.x;
    for (const auto& texel : texels_) {
      for (size_t at = 0; at < 4; at += hn::Lanes(kTexel), to += hn::Lanes(kTexel)) {
        const auto values = hn::Load(kTexel, &texel[4 * lane + at]);
        streaming ? hn::Stream(values, kTexel, to) : hn::StoreU(values, kTexel, to);
      }
    }
  }

 private:
  HWY_ALIGN std::array<std::array<float, 4 * Pool::kMostLanes>, 3> texels_{};
};

// A sprite's last word.
HWY_INLINE Words FramesAndHuesOf(const SpriteRules& rules, const Pool& pool, size_t i) {
  if (rules.frames.size() == 1 && rules.hue_jitter <= 0) return AllWords(rules.frames[0]);
  HWY_ALIGN std::array<uint32_t, Pool::kMostLanes> words{};
  for (size_t lane = 0; lane < std::min(hn::Lanes(kFloats), pool.size() - i); ++lane) {
    const uint32_t hue = static_cast<uint16_t>(HueShiftOf(rules, pool, i + lane));
    words[lane] = FrameOf(rules, pool, i + lane) | hue << 16;
  }
  return hn::Load(kWords, words.data());
}

void Pack(const Emitter& emitter, SpriteCloud& cloud) {
  // More than the caches would keep.
  constexpr size_t kStreamFrom = 100'000;
  static_assert(sizeof(Sprite) == 48 && __STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);
  const Pool& pool = emitter.pool();
  const SpriteRules& rules = emitter.rules().sprites;
  const Floats scale = All(emitter.context().scale);
  const size_t count = pool.size();
  const size_t stride = pool[Pool::kY] - pool[Pool::kX];
  cloud.sprites.resize(count);
  Sprite* next = cloud.sprites.data();
  Vectors min = All(glm::vec3(HUGE_VALF));
  Vectors max = All(glm::vec3(-HUGE_VALF));
  SpriteRows rows;
  for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
    const AppearanceValues values = AppearanceValuesOf(emitter.rules().appearance, pool, i);
    const Vectors at = LoadVectors(pool[Pool::kX] + i, stride);
    const Vectors velocity = LoadVectors(pool[Pool::kVelocityX] + i, stride);
    const Floats height = values.height * scale;
    Floats width = values.width * scale;
    if (rules.stretch > 0) width += All(rules.stretch) * hn::Sqrt(Dot(velocity, velocity));
    const Words rank = hn::Load(kWords, pool[Pool::kSeed] + i) & AllWords(0xff000000);
    rows.Set(0, at, width);
    rows.Set(1, velocity, height);
    rows.Set(2,
             {hn::BitCast(kFloats, values.color | rank), values.alpha,
              values.roll * All(glm::radians(1.0F))},
             hn::BitCast(kFloats, FramesAndHuesOf(rules, pool, i)));

    const Floats reach = (width + height) * All(0.5F);
    const Floats away = hn::Abs(at.x) + hn::Abs(at.y) + hn::Abs(at.z) + reach;
    const auto shows =
        hn::And(hn::And(values.alpha > All(0), height > All(0)),
                hn::And(away < All(kFarthestSprite), hn::FirstN(kFloats, count - i)));
    min = Where(
        shows,
        {hn::Min(min.x, at.x - reach), hn::Min(min.y, at.y - reach), hn::Min(min.z, at.z - reach)},
        min);
    max = Where(
        shows,
        {hn::Max(max.x, at.x + reach), hn::Max(max.y, at.y + reach), hn::Max(max.z, at.z + reach)},
        max);
    for (uint32_t bits = LanesOf(shows); bits != 0; bits &= bits - 1)
      rows.Write(std::countr_zero(bits), count >= kStreamFrom, *next++);
  }
  hwy::FlushStream();
  cloud.sprites.resize(next - cloud.sprites.data());
  const auto least = [](Floats lanes)
                         HWY_ATTR { return hn::GetLane(hn::MinOfLanes(kFloats, lanes)); };
  const auto most = [](Floats lanes)
                        HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(kFloats, lanes)); };
  cloud.min = {least(min.x), least(min.y), least(min.z)};
  cloud.max = {most(max.x), most(max.y), most(max.z)};
}

const char* Name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace scenecast::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scenecast::sim {

HWY_EXPORT(Move);
HWY_EXPORT(Pack);
HWY_EXPORT(Name);

size_t MoveParticles(const Motion& motion, const ParticlePool& pool) {
  return HWY_DYNAMIC_DISPATCH(Move)(motion, pool);
}

void MakeSprites(const Emitter& emitter, SpriteCloud& cloud) {
  HWY_DYNAMIC_DISPATCH(Pack)(emitter, cloud);
}

const char* ParticleInstructionSet() { return HWY_DYNAMIC_DISPATCH(Name)(); }

}  // namespace scenecast::sim
#endif
