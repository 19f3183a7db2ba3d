// All that must be the same for items to share a draw.
#pragma once

#include "server/assets/surface.h"
#include "server/batch/items/draw_item.h"

namespace scenecast::batch {

enum class Compositing : uint8_t { kOpaque, kCutout, kBlend, kMultiply };

// Each can do all that those before it can, and costs more.
enum class Shader : uint8_t { kPlain, kRich, kCoated };

struct DrawState {
  Role role = Role::kSurface;
  Compositing compositing = Compositing::kOpaque;
  Shader shader = Shader::kPlain;
  bool lit = false;
  // Each of its items is first drawn in the state that Filter gives.
  bool transmits = false;
  // Or it reads a picture of what is behind it, and blurs that or splits its colours.
  bool refracts = false;
  bool blurs = false;
  bool disperses = false;
  bool anisotropic = false;
  // It has diffuse transmission.
  bool translucent = false;
  // Its items show frames of an atlas that mipmaps do not divide evenly.
  bool uneven_atlas = false;
  // Its items reach past a section, so their fragments are tested against those.
  bool cut = false;
  // It is solid but for that.
  bool opaque_until_cut = false;
  // A ghost that the depth and ID images have.
  bool identified = false;
  // In a map, for a caster whose node is faded.
  bool faded = false;
  // Blended items never need it: each side of theirs is drawn in its turn.
  bool both_sides = false;
  bool depth_test = true;
  bool casts_shadows = false;
  bool receives_shadows = true;
  // Its base colour map is filtered with the colours weighted by alpha. Otherwise whatever colour
  // the clear texels have would show as a halo.
  bool premultiplied = false;
  // Its particles read the depth of the opaque surfaces.
  bool soft = false;
  // It is fully rough and no metal, so it reflects nothing.
  bool matte = false;
  // Its particles are shaded as smoke.
  bool volume = false;
  // As in ItemKind.
  uint8_t decal_channels = 0;
  bool stuck = false;
  // In pixels, if it is drawn as OpenGL's points. Otherwise 0.
  float point_size = 0;
  uint8_t group = 0;
  // A surface that has its textures. Null if it has none.
  const assets::Surface* textured = nullptr;
  // A client's, or water's. Null for none.
  const assets::ShaderCode* code = nullptr;

  // Opaque or cut out, so it writes depth and its items need no sorting.
  bool solid() const {
    return compositing == Compositing::kOpaque || compositing == Compositing::kCutout;
  }

  // It needs to know the opaque surface at each pixel.
  bool projects() const {
    return role == Role::kDecal || role == Role::kDrapedShadow || soft ||
           (code != nullptr && code->reads_depth);
  }

  DrawState Filter() const {
    DrawState filter = *this;
    filter.compositing = Compositing::kMultiply;
    filter.lit = filter.transmits = filter.anisotropic = filter.translucent = false;
    return filter;
  }

  auto Settings() const {
    return std::tie(role, compositing, shader, lit, transmits, refracts, blurs, disperses,
                    anisotropic, translucent, uneven_atlas, cut, opaque_until_cut, identified,
                    faded, both_sides, depth_test, casts_shadows, receives_shadows, premultiplied,
                    soft, matte, volume, decal_channels, stuck, point_size, group, code);
  }

  bool operator==(const DrawState& other) const {
    if (Settings() != other.Settings()) return false;
    return textured == other.textured || (textured != nullptr && other.textured != nullptr &&
                                          textured->maps == other.textured->maps &&
                                          textured->graph_maps == other.textured->graph_maps);
  }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const DrawState& state) {
    for (size_t i = 0; state.textured != nullptr && i < assets::kMaps; ++i) {
      hash = Hash::combine(std::move(hash), state.textured->BoundMap(i).image.get());
    }
    return Hash::combine(std::move(hash), state.Settings());
  }
};

}  // namespace scenecast::batch
