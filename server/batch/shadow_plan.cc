#include "server/batch/shadow_plan.h"

#include <numeric>

#include "server/assets/lighting/cube_map.h"

namespace scenecast::batch {
namespace {

using assets::Bounds;

// Past this, all the maps are halved.
constexpr uint64_t kMostTexels = 64 << 20;
// A wider spot takes six maps, as a point light does.
constexpr double kWidestCone = glm::radians(70.0);

Bounds SeenBy(const glm::dquat& rotation, const Bounds& bounds) {
  Bounds seen;
  seen.Add(bounds, glm::mat4_cast(glm::inverse(rotation)));
  return seen;
}

// `box` is along the light's axes, from the viewpoint's position. The middle goes by whole texels,
// so that edges do not crawl as the camera moves.
void Cover(const Bounds& box, CullView& map) {
  // Of its width.
  constexpr double kStep = 1.0 / 32;
  scene::Viewpoint& light = map.viewpoint;
  const double wanted = 2 * std::max({box.half_size().x, box.half_size().y, 1e-9}) *
                        (1 + 1.1 * kStep + 8.0 / map.size.width);
  const double width = std::exp2(std::ceil(8 * std::log2(wanted)) / 8);
  const double step = width * kStep;
  const double slice = std::exp2(std::ceil(std::log2(width + box.half_size().z))) * kStep;
  const glm::dvec3 from = glm::inverse(light.rotation) * light.position;
  const glm::dvec2 middle = glm::round(glm::dvec2(from + box.center()) / step) * step;
  const double top = (std::ceil((from.z + box.max.z) / slice) + 1) * slice;
  const double bottom = (std::floor((from.z + box.min.z) / slice) - 1) * slice;
  light.position = light.rotation * glm::dvec3(middle, top);
  light.lens.orthographic_height = width;
  light.lens.near = slice / 2;
  light.lens.far = top - bottom;
}

void FitToCasters(const ItemStore& store, ShadowMap& map) {
  const Gathered gathered = Gather(store, map.view, /*thrifty=*/false);
  Bounds casters;
  for (const Gathered::Batch& batch : gathered.batches) {
    if (batch.items.empty()) continue;
    casters.Add({batch.min, batch.max}, glm::dmat4(1));
    map.unsteady = map.unsteady || batch.state.code != nullptr;
    map.has_faded = map.has_faded || batch.state.faded;
  }
  map.empty = casters.empty();
  map.unsteady = map.unsteady || gathered.casters_turn;
  map.sways = std::ranges::any_of(gathered.geometries,
                                  [](const auto* geometry) { return (*geometry)->sways; });
  map.choices = gathered.choices;
  const scene::Camera& lens = map.view.viewpoint.lens;
  if (map.empty || !lens.orthographic_height) return;
  const double half = *lens.orthographic_height / 2;
  const Bounds seen = SeenBy(map.view.viewpoint.rotation, casters);
  const Bounds box{glm::max(seen.min, {-half, -half, -lens.far}),
                   glm::min(seen.max, {half, half, 0})};
  Cover({glm::min(box.min, box.max), box.max}, map.view);
}

void AddCascades(const PlacedLight& light, const Bounds& content, const CullView& camera,
                 ShadowMap map, std::vector<ShadowMap>& maps) {
  const scene::Viewpoint& eye = camera.viewpoint;
  const Bounds ahead = SeenBy(eye.rotation, content);
  const Bounds lit = SeenBy(light.rotation, content);
  const double near = std::max(eye.lens.near, -ahead.max.z);
  const double far = std::min({eye.lens.far, -ahead.min.z, light.shadow->distance});
  double start = near;
  for (uint32_t i = 1; near <= far && i <= light.shadow->cascades; ++i) {
    // Mostly by equal ratios, which suits perspective.
    const double share = static_cast<double>(i) / light.shadow->cascades;
    map.reach = glm::mix(glm::mix(near, far, share), near * std::pow(far / near, share),
                         eye.lens.orthographic_height ? 0 : 0.85);
    Bounds slice;
    for (const glm::dvec3& corner : Bounds{{0, 0, start}, {1, 1, map.reach}}.corners())
      slice.Add(glm::inverse(light.rotation) * eye.PointAt(corner, corner.z, camera.size));
    // What lies just outside still blurs into it.
    const double blur = glm::length(slice.half_size()) / 50;
    Bounds box{glm::max(slice.min - blur, lit.min), glm::min(slice.max + blur, lit.max)};
    box.max = glm::max(box.min, glm::dvec3(glm::dvec2(box.max), lit.max.z));
    map.view.viewpoint.position = eye.position;
    map.view.sun = light.axis();
    Cover(box, map.view);
    maps.push_back(map);
    start = map.reach;
  }
}

void AddFaces(const PlacedLight& light, ShadowMap map, std::vector<ShadowMap>& maps) {
  scene::Viewpoint& face_view = map.view.viewpoint;
  const bool all_around =
      light.type != assets::Light::Type::kSpot || light.outer_cone > kWidestCone;
  face_view.lens.far = scene::ReachOf(light);
  face_view.lens.near = std::min(0.01, face_view.lens.far / 100);
  // With room for the filter. A rectangle's is often the widest that shadows.glsl has, 64 texels.
  const bool wide =
      light.rectangle() && light.shadow->filter == scene::ShadowSettings::Filter::kSoft;
  const double room = wide ? 1 / std::max(1 - 128.0 / map.view.size.width, 0.5) : 1.06;
  face_view.lens.fov_degrees =
      2 * glm::degrees(
              std::atan(room * (all_around ? 1 : std::tan(std::max(light.outer_cone, 0.01F)))));
  for (size_t face = 0; face < (all_around ? 6 : 1); ++face) {
    if (all_around) face_view.rotation = assets::RotationOfFace(face);
    maps.push_back(map);
  }
}

// Squares of powers of 2, from the largest, fill a layer with no gaps in Morton's order.
void PackTiles(ShadowPlan& plan) {
  std::vector<ShadowMap*> order;
  for (ShadowMap& map : plan.maps) order.push_back(&map);
  std::ranges::stable_sort(order, std::greater(),
                           [](const ShadowMap* map) { return map->view.size.width; });
  plan.side = order.front()->view.size.width;
  const uint64_t layer_texels = uint64_t{plan.side} * plan.side;
  uint64_t used = 0;
  for (ShadowMap* map : order) {
    map->layer = used / layer_texels;
    for (int bit = 0; bit < 24; ++bit)
      map->corner[bit % 2] |= (used % layer_texels >> bit & 1) << bit / 2;
    used += map->view.size.pixels();
    plan.layers = map->layer + 1;
  }
}

}  // namespace

Bounds ContentOf(const ItemStore& store, const glm::dvec3& eye) {
  Bounds bounds;
  for (const auto& [cell, chunk] : store.chunks()) {
    if (chunk.bounds.empty()) continue;
    const double reach = store.palette().reach();
    bounds.Add(chunk.origin - eye + chunk.bounds.min - reach);
    bounds.Add(chunk.origin - eye + chunk.bounds.max + reach);
  }
  return bounds;
}

ShadowPlan PlanShadows(const std::vector<PlacedLight>& lights, const ItemStore& store,
                       const CullView& camera, uint32_t largest) {
  ShadowPlan plan;
  const Bounds content = ContentOf(store, camera.viewpoint.position);
  for (size_t i = 0; i < lights.size() && !content.empty(); ++i) {
    const PlacedLight& light = lights[i];
    if (!light.shadow) continue;
    const uint32_t side = std::min(light.shadow->map_size, largest);
    ShadowMap map{i,
                  {.viewpoint = {light.position, light.rotation},
                   .size = {side, side},
                   .casters = Casters::kSolidAndFaded,
                   .software = camera.software}};
    map.view.SeeContentOf(camera);
    light.directional() ? AddCascades(light, content, camera, map, plan.maps)
                        : AddFaces(light, map, plan.maps);
  }
  uint64_t texels = 0;
  for (const ShadowMap& map : plan.maps) texels += map.view.size.pixels();
  if (texels > kMostTexels) return PlanShadows(lights, store, camera, largest / 2);
  if (texels > 0) PackTiles(plan);
  for (ShadowMap& map : plan.maps) FitToCasters(store, map);
  plan.faded = std::ranges::any_of(plan.maps, &ShadowMap::has_faded);
  for (ShadowMap& map : plan.maps) {
    map.view.casters = Casters::kSolid;
    map.layer *= plan.faded ? 2 : 1;
  }
  plan.layers *= plan.faded ? 2 : 1;
  return plan;
}

}  // namespace scenecast::batch
