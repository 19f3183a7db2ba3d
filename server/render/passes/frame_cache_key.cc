#include "server/render/passes/frame_cache_key.h"

namespace scenecast::render {
namespace {

// As shadows.glsl has it, in texels.
constexpr double kWidestPenumbra = 64;

// None may have padding.
template <typename... Values>
void Note(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

void NoteCamera(const batch::CullView& view, const scene::Settings& settings, std::string& bytes) {
  const scene::Viewpoint& eye = view.viewpoint;
  const scene::Lens& lens = eye.lens;
  Note(bytes, view.size, eye.position, eye.rotation, lens.fov_degrees,
       lens.orthographic_height.value_or(0), lens.near, lens.far, lens.layer_mask);
  const std::optional<scene::FrameFog> fog = scene::FogOf(eye, settings);
  Note(bytes, fog.has_value());
  if (fog) Note(bytes, fog->mode, fog->color, fog->start, fog->rate, fog->thickening, fog->falloff);
}

void NoteLights(const std::vector<batch::PlacedLight>& lights, FrameCacheKey& key) {
  Note(key.bytes, lights.size());
  for (const batch::PlacedLight& light : lights) {
    Note(key.bytes, light.type, light.color, light.intensity, light.range, light.inner_cone,
         light.outer_cone, light.position, light.rotation,
         reinterpret_cast<uintptr_t>(light.texture.get()),
         light.shadow ? light.shadow->map_size : 0);
    // A sky names its sun.
    if (light.directional() && light.node != nullptr) key.bytes += light.node->id;
    if (light.texture != nullptr) key.images.push_back(light.texture);
  }
}

// Filament warps its map to give what is near more of it. A texel at the far end is larger than the
// mean by at most the root of its distance in metres, and the filter and the bias reach four.
batch::ShadingLight FilamentsShadow(const batch::PlacedLight& sun, const batch::FramePlan& plan,
                                    double far) {
  const double farthest =
      glm::length(glm::max(glm::abs(plan.receivers.min), glm::abs(plan.receivers.max)));
  const double texel = 2 * glm::length(plan.casters.half_size()) / sun.shadow->map_size;
  return {.way = sun.axis(),
          .blur = 0.05 + 4 * texel * std::sqrt(std::max(std::min(farthest, far), 1.0))};
}

batch::ShadingLight OwnShadow(const batch::PlacedLight& light, const batch::CullView& map,
                              const glm::dvec3& eye) {
  const scene::Lens& lens = map.viewpoint.lens;
  const double texel = 2 * lens.HalfExtentAt(1, map.size).x / map.size.width;
  double texels = 3 + light.shadow->normal_bias;
  if (light.shadow->filter == scene::ShadowSettings::Filter::kSoft) texels += kWidestPenumbra;
  if (light.directional()) return {.way = light.axis(), .blur = texels * texel};
  return {false, light.position - eye, lens.far, texels * texel};
}

}  // namespace

std::optional<FrameCacheKey> FrameCacheKeyOf(const Staging& staging, const batch::FramePlan& plan,
                                             const scene::Replica& replica,
                                             const batch::Palette& palette) {
  if ((staging.features & (batch::kContactShadows | batch::kProbes)) != 0 ||
      palette.has_shaders() || palette.has_feeds() || plan.coarse || plan.thinned)
    return std::nullopt;
  FrameCacheKey key;
  std::string& bytes = key.bytes;
  const scene::Viewpoint& eye = staging.view.viewpoint;
  NoteCamera(staging.view, replica.settings(), bytes);
  NoteLights(staging.lights.clustered, key);
  NoteLights(staging.lights.own, key);
  Note(bytes, staging.features, plan.choices, plan.widest_stroke);
  for (const glm::uvec4& texel : staging.table.texels) Note(bytes, texel);
  bool sways = plan.sways;
  for (const batch::PlacedLight& light : staging.lights.clustered) {
    if (!light.shadow || plan.casters.empty() || plan.receivers.empty()) continue;
    Note(bytes, plan.casters, plan.receivers);
    key.shadows.push_back(FilamentsShadow(light, plan, eye.lens.far));
  }
  for (const batch::ShadowMap& map : staging.shadows.maps) {
    if (map.empty) continue;
    Note(bytes, map.choices);
    sways = sways || map.sways;
    key.shadows.push_back(OwnShadow(staging.lights.own[map.light], map.view, eye.position));
  }
  if (sways && replica.settings().wind.frequency > 0) Note(bytes, replica.position().tick);
  return key;
}

}  // namespace scenecast::render
