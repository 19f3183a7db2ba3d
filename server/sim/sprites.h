// Particles as a renderer takes them.
#pragma once

#include "server/sim/emitter.h"

namespace scenecast::sim {

// render/materials/particle.mat.in reads these as three texels.
struct Sprite {
  // From the emitter's origin, along the world's axes.
  glm::vec3 position;
  float width;
  glm::vec3 velocity;
  float height;
  // sRGB, with red in the lowest byte. The highest is its rank.
  uint32_t color;
  float alpha;
  // Radians.
  float roll;
  uint16_t frame;
  // In 65,536ths of a turn.
  int16_t hue_shift;

  // Random, and the same all its life.
  uint32_t rank() const { return color >> 24; }
};

struct SpriteCloud {
  std::vector<Sprite> sprites;
  // They hold every sprite, however it is turned.
  glm::vec3 min{0};
  glm::vec3 max{0};
};

// Beyond this, one runaway particle would keep all the rest from being drawn.
inline constexpr float kFarthestSprite = 1e12F;

uint16_t FrameOf(const SpriteRules& rules, const ParticlePool& pool, size_t index);
int16_t HueShiftOf(const SpriteRules& rules, const ParticlePool& pool, size_t index);

// Those that would show. It allocates only if the cloud has never been as large.
void MakeSprites(const Emitter& emitter, SpriteCloud& cloud);

}  // namespace scenecast::sim
