// Random numbers that are the same on every machine.
#pragma once

#include <cstdint>

namespace scenecast::sim {

// The multipliers are those of Chris Wellons's "lowbias32" hash.
inline constexpr uint32_t kFirstMultiplier = 0x7feb352d;
inline constexpr uint32_t kSecondMultiplier = 0x846ca68b;
inline constexpr uint32_t kGoldenStep = 0x9e3779b9;

inline uint32_t Scramble(uint32_t bits) {
  bits = (bits ^ bits >> 16) * kFirstMultiplier;
  bits = (bits ^ bits >> 15) * kSecondMultiplier;
  return bits ^ bits >> 16;
}

// A new seed for each pair.
inline uint32_t Derive(uint32_t seed, uint32_t number) {
  return Scramble(Scramble(seed) + number * kGoldenStep);
}

// What a particle draws a lasting number for. It keeps only its seed, and draws them again each
// time.
enum class Draw : uint32_t {
  kSize = 1,
  kScale,
  kAspect,
  kAlpha,
  kRotate,
  kSpin,
  kColor,
  kHue,
  kTwinkle,
  kFrame,
  kSwayX,
  kSwayZ,
  kOnBirth,
  kOnDeath,
  // Those of its birth follow.
  kLast = kOnDeath,
};

// From 0 up to 1.
inline float UnitOf(uint32_t seed, Draw draw) {
  return static_cast<float>(Scramble(seed + static_cast<uint32_t>(draw) * kGoldenStep) >> 8) *
         0x1p-24F;
}

class Random {
 public:
  explicit Random(uint32_t seed) : seed_(seed) {}

  // From 0 up to 1.
  float operator()() { return UnitOf(seed_, static_cast<Draw>(++draw_)); }

 private:
  uint32_t seed_;
  uint32_t draw_ = static_cast<uint32_t>(Draw::kLast);
};

}  // namespace scenecast::sim
