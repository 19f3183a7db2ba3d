// The vector arithmetic of particle_kernels.cc. Highway includes it once for each instruction set.
#if defined(SCENECAST_PARTICLE_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCENECAST_PARTICLE_MATH_INL
#undef SCENECAST_PARTICLE_MATH_INL
#else
#define SCENECAST_PARTICLE_MATH_INL
#endif

#include <hwy/highway.h>

#include "server/sim/particle_kernels.h"
#include "server/sim/random.h"

HWY_BEFORE_NAMESPACE();
namespace scenecast::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, ParticlePool::kMostLanes> kFloats;
inline constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
inline constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
using Floats = decltype(hn::Zero(kFloats));
using Words = decltype(hn::Zero(kWords));

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Words AllWords(uint32_t value) { return hn::Set(kWords, value); }
HWY_INLINE Floats Saturate(Floats x) { return hn::Min(hn::Max(x, All(0)), All(1)); }
HWY_INLINE Floats Lerp(Floats from, Floats to, Floats share) { return from + (to - from) * share; }
// These two are for numbers from 0 to 2^31.
HWY_INLINE Floats ToFloats(Words x) { return hn::ConvertTo(kFloats, hn::BitCast(kInts, x)); }
HWY_INLINE Words ToWords(Floats x) { return hn::BitCast(kWords, hn::ConvertTo(kInts, x)); }

struct Vectors {
  Floats x;
  Floats y;
  Floats z;
};

HWY_INLINE Vectors All(const glm::vec3& v) { return {All(v.x), All(v.y), All(v.z)}; }
HWY_INLINE Vectors Sum(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vectors Difference(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vectors Scaled(const Vectors& v, Floats by) { return {v.x * by, v.y * by, v.z * by}; }
HWY_INLINE Floats Dot(const Vectors& a, const Vectors& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Vectors Cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
// Never 0, so that it can be divided by.
HWY_INLINE Floats Length(const Vectors& v) { return hn::Max(hn::Sqrt(Dot(v, v)), All(1e-9F)); }

HWY_INLINE Words ScrambleAll(Words bits) {
  bits = (bits ^ hn::ShiftRight<16>(bits)) * AllWords(kFirstMultiplier);
  bits = (bits ^ hn::ShiftRight<15>(bits)) * AllWords(kSecondMultiplier);
  return bits ^ hn::ShiftRight<16>(bits);
}

HWY_INLINE Floats UnitsOf(Words seeds, Draw draw) {
  return ToFloats(hn::ShiftRight<8>(
             ScrambleAll(seeds + AllWords(static_cast<uint32_t>(draw) * kGoldenStep)))) *
         All(0x1p-24F);
}

// Highway's own sine uses fused multiply-adds where it can, and so differs between processors. This
// is Taylor's series over a quarter of a turn, good to 4 in a million.
HWY_INLINE Floats SineOfTurns(Floats turns) {
  const Floats phase = turns + All(0.25F);
  const Floats x = (All(0.25F) - hn::Abs(phase - hn::Floor(phase) - All(0.5F))) * All(6.2831853F);
  const Floats square = x * x;
  return x * (All(1) +
              square * (All(-1.0F / 6) +
                        square * (All(1.0F / 120) +
                                  square * (All(-1.0F / 5040) + square * All(1.0F / 362880)))));
}

// `place` is whole, and is clamped to the table.
HWY_INLINE Floats Lookup(std::span<const float> table, Floats place) {
  const Floats clamped = hn::Min(hn::Max(place, All(0)), All(static_cast<float>(table.size() - 1)));
  return hn::GatherIndex(kFloats, table.data(), hn::ConvertTo(kInts, clamped));
}

// `place` is from 0 to the last index.
HWY_INLINE Floats Interpolate(std::span<const float> table, Floats place) {
  const Floats index = hn::Floor(place);
  return Lerp(Lookup(table, index), Lookup(table, index + All(1)), place - index);
}

HWY_INLINE Floats EaseAll(const EaseTable* table, Floats time) {
  return table == nullptr ? time : Interpolate(*table, time * All(kEaseSegments));
}

// The rarer forms go one particle at a time.
inline HWY_NOINLINE Floats EachValueOf(const Curve& curve, Floats time, Floats draws,
                                       const uint32_t* numbers) {
  HWY_ALIGN float times[ParticlePool::kMostLanes];
  HWY_ALIGN float values[ParticlePool::kMostLanes];
  hn::Store(time, kFloats, times);
  hn::Store(draws, kFloats, values);
  for (size_t i = 0; i < hn::Lanes(kFloats); ++i)
    values[i] = curve.At(times[i], values[i], numbers[i]);
  return hn::Load(kFloats, values);
}

// Curve::At, for the particles from `first` on.
HWY_INLINE Floats ValuesOf(const Curve& curve, Floats time, Draw draw, const ParticlePool& pool,
                           size_t first) {
  using Form = Curve::Form;
  if (curve.form == Form::kConstant) return All(curve.start);
  if (curve.form == Form::kEased && !curve.random_start)
    return Lerp(All(curve.start), All(curve.end), EaseAll(curve.ease, time));
  if (curve.form == Form::kLinearKeys) {
    return Interpolate(curve.values, Saturate(EaseAll(curve.ease, time)) *
                                         All(static_cast<float>(curve.values.size() - 1)));
  }
  const Floats draws = UnitsOf(hn::Load(kWords, pool[ParticlePool::kSeed] + first), draw);
  if (curve.form == Form::kRange) return Lerp(All(curve.start), All(curve.end), draws);
  return EachValueOf(curve, time, draws, pool[ParticlePool::kNumber] + first);
}

// Three fields of value noise from -1 to 1, and their slopes along each axis.
struct Noise {
  Vectors value;
  Vectors along_x;
  Vectors along_y;
  Vectors along_z;
};

// A point's cell along one axis.
struct NoiseAxis {
  // The two sides of the cell, for hashing.
  Words low;
  Words high;
  // How much the high side counts, and the slope of that. Being quintic, it bends smoothly.
  Floats weight;
  Floats slope;
};

HWY_INLINE NoiseAxis AxisOf(Floats position, uint32_t stride) {
  const Floats cell = hn::Floor(position);
  const Floats t = position - cell;
  const Words low = ToWords(cell - hn::Floor(cell * All(1 / kNoisePeriod)) * All(kNoisePeriod));
  const Floats bump = t * (All(1) - t);
  return {low * AllWords(stride), ((low + AllWords(1)) & AllWords(1023)) * AllWords(stride),
          t * t * t * (All(10) + t * (All(6) * t - All(15))), All(30) * bump * bump};
}

// One hash gives all three fields ten bits each, from 0 to 1023.
HWY_INLINE Vectors CornerOf(Words cell) {
  const Words bits = ScrambleAll(cell + AllWords(kGoldenStep));
  const Words mask = AllWords(1023);
  return {ToFloats(bits & mask), ToFloats(hn::ShiftRight<10>(bits) & mask),
          ToFloats(hn::ShiftRight<22>(bits))};
}

HWY_INLINE Vectors Lerp(const Vectors& from, const Vectors& to, Floats share) {
  return Sum(from, Scaled(Difference(to, from), share));
}

// Across one face of a cell, so with no slope along Z, and with the others still to be scaled.
HWY_INLINE Noise FaceOf(const NoiseAxis& x, const NoiseAxis& y, Words z) {
  const Vectors low = CornerOf(x.low + y.low + z);
  const Vectors low_rise = Difference(CornerOf(x.high + y.low + z), low);
  const Vectors high = CornerOf(x.low + y.high + z);
  const Vectors high_rise = Difference(CornerOf(x.high + y.high + z), high);
  const Vectors near = Sum(low, Scaled(low_rise, x.weight));
  const Vectors rise = Difference(Sum(high, Scaled(high_rise, x.weight)), near);
  return {Sum(near, Scaled(rise, y.weight)), Lerp(low_rise, high_rise, y.weight), rise, rise};
}

HWY_INLINE Noise NoiseAt(const Vectors& point) {
  const NoiseAxis x = AxisOf(point.x, kNoiseStrides[0]);
  const NoiseAxis y = AxisOf(point.y, kNoiseStrides[1]);
  const NoiseAxis z = AxisOf(point.z, kNoiseStrides[2]);
  const Noise low = FaceOf(x, y, z.low);
  const Noise high = FaceOf(x, y, z.high);
  const Floats unit = All(2.0F / 1023);
  return {Difference(Scaled(Lerp(low.value, high.value, z.weight), unit), All(glm::vec3(1))),
          Scaled(Lerp(low.along_x, high.along_x, z.weight), x.slope * unit),
          Scaled(Lerp(low.along_y, high.along_y, z.weight), y.slope * unit),
          Scaled(Difference(high.value, low.value), z.slope * unit)};
}

}  // namespace scenecast::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
