// The built-in particle sprites: white shapes, drawn by formulas.
#pragma once

#include <string_view>

#include "server/assets/surface.h"

namespace scenecast::assets {

// In the order of their frames.
inline constexpr std::array<std::string_view, 10> kSpriteNames = {
    "soft", "dot", "square", "ring", "spark", "star", "smoke", "flame", "flake", "drop"};
// The atlas has this many frames each way.
inline constexpr uint32_t kSpriteAtlasSide = 4;

const std::shared_ptr<const Image>& SpriteAtlas();

}  // namespace scenecast::assets
