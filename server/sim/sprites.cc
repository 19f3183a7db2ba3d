#include "server/sim/sprites.h"

namespace scenecast::sim {

uint16_t FrameOf(const SpriteRules& rules, const ParticlePool& pool, size_t index) {
  using Pool = ParticlePool;
  const size_t count = rules.frames.size();
  if (count == 1) return rules.frames[0];
  if (rules.cycle) return rules.frames[pool[Pool::kNumber][index] % count];
  const double share = rules.animate > 0 ? pool[Pool::kAge][index] *
                                               pool[Pool::kInverseLifespan][index] * rules.animate
                                         : UnitOf(pool[Pool::kSeed][index], Draw::kFrame);
  return rules
      .frames[static_cast<size_t>(std::max(share, 0.0) * static_cast<double>(count)) % count];
}

int16_t HueShiftOf(const SpriteRules& rules, const ParticlePool& pool, size_t index) {
  if (rules.hue_jitter <= 0) return 0;
  const float unit = UnitOf(pool[ParticlePool::kSeed][index], Draw::kHue);
  return static_cast<int16_t>((2 * unit - 1) * rules.hue_jitter / 180 * 32767);
}

}  // namespace scenecast::sim
