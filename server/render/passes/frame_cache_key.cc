#include "server/render/passes/frame_cache_key.h"

#include "server/replica/frame_fog.h"

namespace scenecast::render {
namespace {

// As shadows.glsl has it, in texels.
constexpr double kWidestPenumbra = 64;

void AppendLights(const std::vector<batch::PlacedLight>& lights, FrameCacheKey& key) {
  AppendBytes(key.bytes, lights.size());
  for (const batch::PlacedLight& light : lights) {
    AppendBytes(key.bytes, light.type, light.color, light.intensity, light.range, light.inner_cone,
                light.outer_cone, light.position, light.rotation,
                reinterpret_cast<uintptr_t>(light.texture.get()),
                light.shadow ? light.shadow->map_size : 0);
    // A sky names its sun.
    if (light.directional() && light.node != nullptr) key.bytes += light.node->id;
    if (light.texture != nullptr) key.images.push_back(light.texture);
  }
}

batch::ShadingLight ShadowOf(const batch::PlacedLight& light, const batch::CullView& map,
                             const glm::dvec3& eye) {
  const scene::Camera& lens = map.viewpoint.lens;
  const double texel = 2 * lens.HalfExtentAt(1, map.size).x / map.size.width;
  double texels = 3 + light.shadow->normal_bias;
  if (light.shadow->filter == scene::ShadowSettings::Filter::kSoft) texels += kWidestPenumbra;
  if (light.directional()) return {.way = light.axis(), .blur = texels * texel};
  return {false, light.position - eye, lens.far, texels * texel};
}

}  // namespace

void AppendView(std::string& bytes, const batch::CullView& view) {
  const scene::Camera& lens = view.viewpoint.lens;
  AppendBytes(bytes, view.size, view.viewpoint.position, view.viewpoint.rotation, lens.fov_degrees,
              lens.orthographic_height.value_or(0), lens.near, lens.far, lens.layer_mask,
              lens.sections.size(), lens.pixel_aspect, lens.shift);
  for (const scene::Section& section : lens.sections)
    AppendBytes(bytes, section.normal, section.offset);
}

std::optional<FrameCacheKey> FrameCacheKeyOf(const FrameSetup& setup, const batch::FramePlan& plan,
                                             const scene::Replica& replica,
                                             const batch::Palette& palette) {
  if ((setup.features & (batch::kContactShadows | batch::kProbes)) != 0 || palette.has_shaders() ||
      palette.has_feeds() || plan.coarse || plan.thinned)
    return std::nullopt;
  FrameCacheKey key;
  std::string& bytes = key.bytes;
  const scene::Viewpoint& eye = setup.view.viewpoint;
  AppendView(bytes, setup.view);
  const std::optional<scene::FrameFog> fog = scene::FogOf(eye, replica.settings());
  AppendBytes(bytes, fog.has_value());
  if (fog)
    AppendBytes(bytes, fog->mode, fog->color, fog->start, fog->rate, fog->thickening, fog->falloff);
  AppendLights(setup.lights.clustered, key);
  AppendLights(setup.lights.own, key);
  AppendBytes(bytes, setup.features, plan.choices, plan.widest_stroke);
  for (const glm::uvec4& texel : setup.table.texels) AppendBytes(bytes, texel);
  bool sways = plan.sways;
  for (const batch::ShadowMap& map : setup.shadows.maps) {
    if (map.empty) continue;
    AppendBytes(bytes, map.choices);
    sways = sways || map.sways;
    key.shadows.push_back(ShadowOf(setup.lights.own[map.light], map.view, eye.position));
  }
  if (sways && replica.settings().wind.frequency > 0) AppendBytes(bytes, replica.position().tick);
  return key;
}

}  // namespace scenecast::render
