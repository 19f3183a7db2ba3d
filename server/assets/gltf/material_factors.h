// The numbers of a glTF material, which an animation may change, apart from its images.
#pragma once

#include "server/assets/gltf/item.h"
#include "server/assets/surface.h"

namespace scenecast::assets::gltf {

// Where a material names the texture of each slot, and of each use in the stack.
std::array<Item, kMaps> TextureInfosOf(const Item& material);
std::array<Item, StackedMap::kUses> StackedInfosOf(const Item& material);

inline constexpr uint64_t kUvSets = 4;
uint64_t UvSetOf(const Item& info);

// Sets all but the surface's maps, and which of them are in its stack.
void ReadFactors(const Item& material, Surface& surface);

}  // namespace scenecast::assets::gltf
