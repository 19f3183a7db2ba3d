#include "server/assets/surface_alpha.h"

namespace scenecast::assets {
namespace {

uint32_t TexelAt(float place, uint32_t texels, Wrap wrap) {
  if (wrap == Wrap::kMirror) place = 1 - std::abs(glm::mod(place, 2.0F) - 1);
  if (wrap == Wrap::kRepeat) place = glm::fract(place);
  return place > 0
             ? std::min(static_cast<uint32_t>(std::min(place, 1.0F) * static_cast<float>(texels)),
                        texels - 1)
             : 0;
}

}  // namespace

float AlphaAt(const Geometry& geometry, const Surface& surface, uint32_t triangle,
              const glm::vec3& weights) {
  const uint32_t* corners = &geometry.indices[size_t{3} * triangle];
  const auto mixed = [&](const auto& values) {
    return values[corners[0]] * weights[0] + values[corners[1]] * weights[1] +
           values[corners[2]] * weights[2];
  };
  const float alpha = surface.base_color.a * (geometry.translucent ? mixed(geometry.colors).a : 1);
  const TextureMap& map = surface.maps[kBaseColorMap];
  if (map.image == nullptr || !map.image->translucent) return alpha;
  const UvMapping& mapping = surface.more.mappings[kBaseColorMap];
  glm::vec2 uv = geometry.uvs.empty() ? glm::vec2(0) : mixed(geometry.uvs);
  if (mapping.set == 1 && !geometry.uvs2.empty()) uv = mixed(geometry.uvs2);
  if (mapping.set > 1 && !geometry.more_uvs.empty()) {
    const glm::vec4 both = mixed(geometry.more_uvs);
    uv = mapping.set == 2 ? glm::vec2(both) : glm::vec2(both.z, both.w);
  }
  uv = mapping.image_from_uv * glm::vec3(uv * surface.texture_scale, 1);
  const image::Bitmap& bitmap = map.image->bitmap;
  const uint32_t rows = bitmap.size.height / map.layers;
  const uint32_t layer =
      geometry.finishes.empty() ? 0 : std::min(geometry.finishes[corners[0]].layer, map.layers - 1);
  const size_t row = size_t{layer} * rows + TexelAt(uv.y, rows, map.wrap_v);
  return alpha *
         static_cast<float>(bitmap.rgba[4 * (row * bitmap.size.width +
                                             TexelAt(uv.x, bitmap.size.width, map.wrap_u)) +
                                        3]) /
         255;
}

}  // namespace scenecast::assets
