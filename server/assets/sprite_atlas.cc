#include "server/assets/sprite_atlas.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/constants.hpp>
#include <glm/gtc/noise.hpp>

namespace scenecast::assets {
namespace {

constexpr uint32_t kFramePixels = 128;

float Fall(float from, float to, float x) { return 1 - glm::smoothstep(from, to, x); }
float Cubed(float x) { return x * x * x; }

float Billow(const glm::vec2& p) {
  return 0.55F * glm::perlin(p * 1.9F + 7.3F) + 0.3F * glm::perlin(p * 4.1F + 2.9F) +
         0.15F * glm::perlin(p * 8.7F);
}

float Flake(const glm::vec2& p) {
  // Fold the six arms onto one that runs along X.
  const float sixth = glm::pi<float>() / 3;
  const float angle = std::abs(glm::mod(std::atan2(p.x, p.y) + sixth / 2, sixth) - sixth / 2);
  const glm::vec2 q = glm::length(p) * glm::vec2(std::cos(angle), std::sin(angle));
  const float barbs =
      std::min(std::abs(q.x - 0.3F - 0.6F * q.y), std::abs(q.x - 0.6F - 0.6F * q.y));
  return std::max(Fall(0.04F, 0.08F, q.y) * Fall(0.88F, 0.94F, q.x),
                  Fall(0.04F, 0.08F, barbs) * Fall(0.17F, 0.22F, q.y));
}

// `p` goes from -1 to 1, with Y up. Blending is in linear light, where a glow must fall off steeply
// to look even.
float AlphaOf(std::string_view name, const glm::vec2& p) {
  const float r = glm::length(p);
  const float inside = std::max(0.0F, 1 - r * r);
  if (name == "soft") return Cubed(inside);
  if (name == "dot") return Fall(0.9F, 0.96F, r);
  if (name == "square") return 1;
  if (name == "ring") return Fall(0, 0.14F, std::abs(r - 0.82F));
  if (name == "spark") return Cubed(inside) * Cubed(1 - std::abs(p.y));
  if (name == "star")
    return std::min(1.0F, inside * inside *
                              (0.003F / (std::abs(p.x * p.y) + 0.003F) + Cubed(Fall(0, 0.6F, r))));
  if (name == "smoke")
    return inside * inside * std::clamp(0.55F + 1.2F * Billow(p) + 0.3F * inside, 0.0F, 1.0F);
  if (name == "flame") {
    const float half_width =
        0.62F * std::sqrt(std::max(0.0F, 1 - p.y * p.y)) * (1 - 0.65F * p.y) + 1e-4F;
    return Cubed(Fall(0, 1, std::abs(p.x + 0.12F * Billow(p)) / half_width)) *
           Fall(0.45F, 1, std::abs(p.y));
  }
  if (name == "flake") return Flake(p);
  // A drop's head leads, along +X.
  return Fall(0.3F, 0.9F, std::abs(p.y)) * glm::smoothstep(-1.0F, 0.8F, p.x) *
         Fall(0.8F, 0.98F, p.x);
}

Image Draw() {
  constexpr uint32_t kSide = kSpriteAtlasSide * kFramePixels;
  Image atlas{.bitmap = {{kSide, kSide}, std::vector<uint8_t>(size_t{4} * kSide * kSide, 255)},
              .translucent = true};
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const glm::uvec2 pixel(i % kSide, i / kSide);
    const size_t frame = pixel.y / kFramePixels * kSpriteAtlasSide + pixel.x / kFramePixels;
    const glm::vec2 p = ((glm::vec2(pixel % kFramePixels) + 0.5F) * (2.0F / kFramePixels) - 1.0F) *
                        glm::vec2(1, -1);
    atlas.bitmap.rgba[size_t{4} * i + 3] =
        frame < kSpriteNames.size() ? std::lround(255 * AlphaOf(kSpriteNames[frame], p)) : 0;
  }
  return atlas;
}

}  // namespace

const std::shared_ptr<const Image>& SpriteAtlas() {
  static const auto kAtlas = std::make_shared<const Image>(Draw());
  return kAtlas;
}

}  // namespace scenecast::assets
