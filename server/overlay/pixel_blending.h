// Blending over pixels of sRGB with straight alpha, in linear light.
#pragma once

#include <algorithm>
#include <array>

#include <glm/glm.hpp>

#include "server/assets/srgb.h"

namespace scenecast::overlay {

inline uint8_t LevelOf(float linear) {
  constexpr size_t kSteps = 16383;
  static const auto kLevels = [] {
    std::array<uint8_t, kSteps + 1> levels{};
    for (size_t i = 0; i <= kSteps; ++i)
      levels[i] = std::lround(255 * assets::SrgbFromLinear(static_cast<float>(i) / kSteps));
    return levels;
  }();
  return kLevels[(static_cast<size_t>(std::min(linear, 1.0F) * (2 * kSteps)) + 1) / 2];
}

inline glm::vec4 Read(const uint8_t* pixel) {
  const std::array<float, 256>& linear = assets::LinearLevels();
  return {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]], static_cast<float>(pixel[3]) / 255};
}

// The colours below are premultiplied.
inline glm::vec4 Premultiplied(const glm::vec4& color) {
  return {glm::vec3(color) * color.a, color.a};
}
inline glm::vec4 Over(const glm::vec4& top, const glm::vec4& bottom) {
  return top + bottom * (1 - top.a);
}

inline void Write(const glm::vec4& color, uint8_t* pixel) {
  const float share = color.a > 0 ? 1 / color.a : 0;
  for (int i = 0; i < 3; ++i) pixel[i] = LevelOf(color[i] * share);
  pixel[3] = (static_cast<int>(color.a * 510) + 1) / 2;
}

inline void Blend(const glm::vec4& color, uint8_t* pixel) {
  if (color.a > 0) Write(Over(color, Premultiplied(Read(pixel))), pixel);
}

}  // namespace scenecast::overlay
