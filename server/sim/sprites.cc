#include "server/sim/sprites.h"

namespace scenecast::sim {
namespace {

using Pool = ParticlePool;

// Beyond this, one runaway particle would keep all the rest from being drawn.
constexpr float kFarthest = 1e12F;

uint16_t FrameOf(const SpriteRules& rules, const Pool& pool, size_t index) {
  const size_t count = rules.frames.size();
  if (count == 1) return rules.frames[0];
  if (rules.cycle) return rules.frames[pool[Pool::kNumber][index] % count];
  const double share = rules.animate > 0 ? pool[Pool::kAge][index] *
                                               pool[Pool::kInverseLifespan][index] * rules.animate
                                         : UnitOf(pool[Pool::kSeed][index], Draw::kFrame);
  return rules
      .frames[static_cast<size_t>(std::max(share, 0.0) * static_cast<double>(count)) % count];
}

}  // namespace

void MakeSprites(const Emitter& emitter, SpriteCloud& cloud) {
  const Pool& pool = emitter.pool();
  const SpriteRules& rules = emitter.rules().sprites;
  const float scale = emitter.context().scale;
  PaintParticles(emitter.rules().appearance, pool);
  cloud.sprites.clear();
  glm::vec3 min(HUGE_VALF);
  glm::vec3 max(-HUGE_VALF);
  for (size_t i = 0; i < pool.size(); ++i) {
    Sprite sprite{pool.Vector(Pool::kX, i),
                  pool[Pool::kWidth][i] * scale,
                  pool.Vector(Pool::kVelocityX, i),
                  pool[Pool::kHeight][i] * scale,
                  pool[Pool::kColor][i] | (pool[Pool::kSeed][i] & 0xff000000),
                  pool[Pool::kAlpha][i],
                  glm::radians(pool[Pool::kRoll][i]),
                  FrameOf(rules, pool, i),
                  0};
    if (rules.stretch > 0) sprite.width += rules.stretch * glm::length(sprite.velocity);
    if (rules.hue_jitter > 0) {
      sprite.hue_shift = static_cast<int16_t>((2 * UnitOf(pool[Pool::kSeed][i], Draw::kHue) - 1) *
                                              rules.hue_jitter / 180 * 32767);
    }
    const float reach = (sprite.width + sprite.height) / 2;
    const glm::vec3 away = glm::abs(sprite.position);
    if (!(sprite.alpha > 0 && sprite.height > 0 && away.x + away.y + away.z + reach < kFarthest))
      continue;
    min = glm::min(min, sprite.position - reach);
    max = glm::max(max, sprite.position + reach);
    cloud.sprites.push_back(sprite);
  }
  cloud.min = min;
  cloud.max = max;
}

}  // namespace scenecast::sim
