// How a surface looks: a scene's material or a model's, with its textures decoded.
#pragma once

#include <array>
#include <memory>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "image/bitmap.h"
#include "server/limits/memory_budget.h"

namespace scenecast::assets {

struct Image {
  image::Bitmap bitmap;
  // Some pixel has an alpha below 1.
  bool translucent = false;
  MemoryBudget::Lease lease;
};

enum class Wrap { kRepeat, kClamp, kMirror };

struct TextureMap {
  // Null if the surface has no such map.
  std::shared_ptr<const Image> image;
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  bool smooth = true;

  bool operator==(const TextureMap&) const = default;
};

enum MapSlot {
  kBaseColorMap,
  kMetallicRoughnessMap,
  kNormalMap,
  kOcclusionMap,
  kEmissiveMap,
  kMaps
};

// What the alpha of the base colour, its map and the vertices does where it passes the cutoff.
enum class Alpha {
  kIgnored,
  kBlended,
  // Blended if any of the three has some that is below 1.
  kAutomatic,
};

enum class BlendMode { kNormal, kAdditive, kMultiply };

// Colours are linear. The defaults are matte white.
struct Surface {
  glm::vec4 base_color{1};
  float metallic = 0;
  float roughness = 1;
  glm::vec3 emissive{0};
  bool unlit = false;
  bool double_sided = false;
  Alpha alpha = Alpha::kAutomatic;
  // The surface is cut away where its alpha is lower.
  float alpha_cutoff = 0;
  BlendMode blend_mode = BlendMode::kNormal;
  bool depth_test = true;

  std::array<TextureMap, kMaps> maps;
  glm::vec2 texture_scale{1};
  float normal_scale = 1;
  float occlusion_strength = 1;

  int map_count() const {
    int count = 0;
    for (const TextureMap& map : maps) count += map.image != nullptr ? 1 : 0;
    return count;
  }
};

}  // namespace scenecast::assets
