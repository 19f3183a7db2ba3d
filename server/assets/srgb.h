// The API's colours are sRGB, and shading is linear.
#pragma once

#include <array>
#include <cmath>

#include <glm/vec4.hpp>

namespace scenecast::assets {

inline float LinearFromSrgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

inline float SrgbFromLinear(float value) {
  return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

// Of each byte.
inline const std::array<float, 256>& LinearLevels() {
  static const auto kLevels = [] {
    std::array<float, 256> levels{};
    for (size_t i = 0; i < levels.size(); ++i)
      levels[i] = LinearFromSrgb(static_cast<float>(i) / 255);
    return levels;
  }();
  return kLevels;
}

// Alpha is linear already.
inline glm::vec4 LinearFromSrgb(const glm::vec4& color) {
  return {LinearFromSrgb(color.r), LinearFromSrgb(color.g), LinearFromSrgb(color.b), color.a};
}

}  // namespace scenecast::assets
