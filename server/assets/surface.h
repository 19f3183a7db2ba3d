// How a surface looks: a scene's material or a model's, with its textures decoded.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/mat3x2.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "image/bitmap.h"
#include "server/assets/shaders/shader_code.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

// A camera's picture, which the renderer draws.
struct Feed {
  std::string camera;
  image::Size size;
};

struct Image {
  image::Bitmap bitmap;
  // Some pixel has an alpha below 1.
  bool translucent = false;
  MemoryBudget::Lease lease;
  // With this, the bitmap is one black pixel that stands in for it.
  std::optional<Feed> feed{};
};

using ImageRef = std::shared_ptr<const Image>;

enum class Wrap { kRepeat, kClamp, kMirror };
enum class Mipmaps { kNone, kNearest, kLinear };

// An image, and how it is sampled.
struct TextureMap {
  // Null if the surface has no such map.
  ImageRef image;
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  // Where it is enlarged, and where it is shrunk.
  bool smooth = true;
  bool smooth_shrunk = true;
  Mipmaps mipmaps = Mipmaps::kLinear;
  uint32_t anisotropy = 1;
  // Default as its slot needs.
  std::optional<bool> srgb;
  // The image is this many, one under another.
  uint32_t layers = 1;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const TextureMap&) const = default;
};

// Where on its image a map is sampled.
struct UvMapping {
  glm::mat3x2 image_from_uv{1};
  // Which of the geometry's four.
  uint32_t set = 0;

  // As in KHR_texture_transform.
  static UvMapping Of(const glm::vec2& offset, float radians, const glm::vec2& scale,
                      uint32_t set) {
    const float c = std::cos(radians);
    const float s = std::sin(radians);
    return {{glm::vec2(c, -s) * scale.x, glm::vec2(s, c) * scale.y, offset}, set};
  }

  bool operator==(const UvMapping&) const = default;
};

enum MapSlot {
  kBaseColorMap,
  kMetallicRoughnessMap,
  kNormalMap,
  kOcclusionMap,
  kEmissiveMap,
  kMaps
};

// A shader has too few samplers for the maps of glTF's extensions. So a surface that has any keeps
// them, and its occlusion, as the layers of the map in kOcclusionMap.
struct StackedMap {
  // As coats.glsl counts them.
  enum Use {
    kOcclusion,
    kClearcoat,
    kClearcoatRoughness,
    kClearcoatNormal,
    kSheenColor,
    kSheenRoughness,
    kTransmission,
    kIridescence,
    kFilmThickness,
    kSpecular,
    kSpecularColor,
    kThickness,
    kAnisotropy,
    kDiffuseTransmission,
    kDiffuseTransmissionColor,
    kUses
  };

  Use use = kOcclusion;
  UvMapping mapping;

  bool operator==(const StackedMap&) const = default;
};

// What only the shader that can do everything reads. Most are as in glTF's extensions.
struct SurfaceExtensions {
  std::array<UvMapping, kMaps> mappings;
  std::vector<StackedMap> stack;
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;
  glm::vec3 sheen_color{0};
  float sheen_roughness = 0;
  float transmission = 0;
  float ior = 1.5;
  float specular = 1;
  glm::vec3 specular_color{1};
  float iridescence = 0;
  float film_ior = 1.3F;
  // In nanometres: the least, and the most.
  glm::vec2 film_thickness{100, 400};
  float thickness = 0;
  // For each metre.
  glm::vec3 absorption{0};
  float dispersion = 0;
  float anisotropy = 0;
  float anisotropy_radians = 0;
  float diffuse_transmission = 0;
  glm::vec3 diffuse_transmission_color{1};
  // With this, the map in kMetallicRoughnessMap holds a specular colour and a glossiness, and
  // `roughness` is 1 less the glossiness.
  std::optional<glm::vec3> gloss_color;

  bool operator==(const SurfaceExtensions&) const = default;
};

// That of a material in which white light has `color` after `distance`.
inline glm::vec3 AbsorptionOf(const glm::vec3& color, float distance) {
  return glm::min(-glm::log(glm::max(color, 1e-9F)) / std::max(distance, 1e-20F), 1e20F);
}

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
  // A non-metal's reflection fades out between a roughness of 0.9 and 1. In glTF's model it does
  // not.
  bool matte_when_rough = true;
  bool unlit = false;
  bool double_sided = false;
  Alpha alpha = Alpha::kAutomatic;
  // The surface is cut away where its alpha is lower.
  float alpha_cutoff = 0;
  BlendMode blend_mode = BlendMode::kNormal;
  bool depth_test = true;
  // Its shader is that of water, which bends what lies under it.
  bool water = false;

  std::array<TextureMap, kMaps> maps;
  glm::vec2 texture_scale{1};
  float normal_scale = 1;
  float occlusion_strength = 1;
  SurfaceExtensions more;
  // In a model's file.
  std::string name;
  ShaderUse shader{};
  // The textures of its graph, by the slot whose sampler each borrows. Empty if it has none.
  std::vector<TextureMap> graph_maps{};

  // What the slot's sampler reads.
  const TextureMap& BoundMap(size_t slot) const {
    return graph_maps.empty() || maps.at(slot).image != nullptr ? maps.at(slot) : graph_maps[slot];
  }

  int map_count() const {
    int count = 0;
    for (size_t slot = 0; slot < kMaps; ++slot) count += BoundMap(slot).image != nullptr ? 1 : 0;
    return count;
  }

  bool needs_tangents() const {
    return maps[kNormalMap].image != nullptr || more.anisotropy > 0 ||
           std::ranges::count(more.stack, StackedMap::kClearcoatNormal, &StackedMap::use) > 0;
  }
  bool rich() const { return more != SurfaceExtensions(); }
  // It has more than the mappings.
  bool coated() const { return more != SurfaceExtensions{.mappings = more.mappings}; }
  bool transmits() const {
    return more.transmission > 0 && !unlit && blend_mode == BlendMode::kNormal;
  }

  // What it transmits is out of focus, or comes from elsewhere.
  bool blurs() const { return transmits() && roughness > 0.03F && more.ior != 1; }
  bool bends() const { return transmits() && more.thickness > 0 && more.ior != 1; }

  // The two cover the same pixels and let the same light by, whatever their colours.
  bool CoversAs(const Surface& other) const {
    const auto cover = [](const Surface& surface) {
      return std::tie(surface.base_color.a, surface.alpha, surface.alpha_cutoff, surface.blend_mode,
                      surface.depth_test, surface.double_sided, surface.unlit,
                      surface.maps[kBaseColorMap], surface.texture_scale,
                      surface.more.mappings[kBaseColorMap], surface.more.transmission,
                      surface.more.thickness, surface.more.ior);
    };
    return cover(*this) == cover(other) && shader.code == nullptr && other.shader.code == nullptr;
  }

  bool IsSrgb(MapSlot slot) const {
    return BoundMap(slot).srgb.value_or(slot == kBaseColorMap || slot == kEmissiveMap);
  }
};

using SurfaceRef = std::shared_ptr<const Surface>;

}  // namespace scenecast::assets
