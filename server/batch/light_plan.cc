#include "server/batch/light_plan.h"

#include <absl/container/flat_hash_map.h>

#include "server/assets/srgb.h"
#include "server/components/animation/poser.h"
#include "server/components/particles/emitter_design.h"

namespace scenecast::batch {
namespace {

using scene::Quality;
using scene::ShadowSettings;

constexpr size_t kMostDirectional = 8;
// Filament takes this many local lights. It lists those of each of 512 cells of the picture in one
// table, and leaves unlit the cells that do not fit.
constexpr size_t kMostClustered = 255;
constexpr double kCells = 512;
constexpr double kCellEntries = 65535;

ShadowSettings AtQuality(ShadowSettings shadow, Quality quality) {
  if (quality == Quality::kDraft) {
    shadow.map_size = std::max(shadow.map_size / 2, 64U);
    shadow.contact = 0;
  }
  if (quality == Quality::kHigh) shadow.map_size = std::min(shadow.map_size * 2, 4096U);
  if (quality == Quality::kDraft || quality == Quality::kBalanced)
    shadow.filter = std::min(shadow.filter, ShadowSettings::Filter::kSmooth);
  return shadow;
}

float BrightnessOf(const assets::Light& light) {
  return light.intensity * std::max({light.color.r, light.color.g, light.color.b});
}

// What dims them alike, until about `lux` reaches the side of the model that is nearest to each.
float DimmingOf(std::span<const PlacedLight> lights, const assets::Bounds& model, float lux) {
  const double reach = std::max(glm::length(model.half_size()) / 2, 1e-9);
  double total = 0;
  for (const PlacedLight& light : lights) {
    const double distance = std::max(glm::distance(light.position, model.center()) - reach, reach);
    total += BrightnessOf(light) / (light.directional() ? 1 : distance * distance);
  }
  return total > lux ? static_cast<float>(lux / total) : 1;
}

struct ModelLights {
  std::vector<PlacedLight> shining;
  // For the nodes that have taken a part's light with its intensity. They are dimmed with the rest.
  absl::flat_hash_map<const scene::Replica::Node*, float> dimming;
};

void AddModelLights(const scene::Replica& replica, const scene::Replica::Node& node,
                    const scene::Drawable& body, ModelLights& found) {
  const scene::Poser poser = replica.PoserOf(node, body);
  std::vector<PlacedLight> lights;
  std::vector<const assets::ModelPart*> parts;
  for (const size_t part : body.model->lights) {
    const scene::PosedPart posed = poser.One(part);
    const glm::dmat4 world = scene::Replica::WorldFromPart(node, posed);
    if (!posed.visible || !assets::IsWithinReach(world)) continue;
    lights.push_back(
        {poser.LightOf(part), nullptr, world[3], replica.WorldRotationOf(node) * posed.rotation});
    parts.push_back(&body.model->parts[part]);
  }
  assets::Bounds bounds;
  bounds.Add(body.model->bounds, glm::dmat4(node.world_from_node));
  const std::optional<float>& limit = replica.settings().model_light_limit;
  const float dimming = limit && !bounds.empty() ? DimmingOf(lights, bounds, *limit) : 1;
  for (size_t i = 0; i < lights.size(); ++i) {
    if (!parts[i]->has_node) {
      found.shining.emplace_back(std::move(lights[i])).intensity *= dimming;
    } else if (const auto* taker = replica.Find(scene::IdOfPartNode(node.id, parts[i]->name))) {
      const auto* taken = taker->record->Find<scene::Light>();
      if (taken != nullptr && taken->intensity == parts[i]->light->intensity)
        found.dimming[taker] = dimming;
    }
  }
}

void AddEmitterLight(const scene::Replica& replica, const scene::EmitterView& emitter,
                     Quality quality, std::vector<PlacedLight>& lights) {
  const scene::Replica::Node* node = replica.Find(emitter.node);
  if (node != nullptr && !node->visible) return;
  glm::dvec3 place(0);
  glm::dvec3 color(0);
  double total = 0;
  for (const sim::Sprite& sprite : emitter.cloud->sprites) {
    const auto channel = [&](int shift) {
      return assets::LinearLevels()[sprite.color >> shift & 255];
    };
    place += sprite.position * sprite.alpha;
    color += glm::vec3(channel(0), channel(8), channel(16)) * sprite.alpha;
    total += sprite.alpha;
  }
  const glm::vec4 tint = node == nullptr ? glm::vec4(1)
                                         : node->record->core<scene::Placement>().traits->tint *
                                               glm::vec4(1, 1, 1, node->opacity);
  const scene::ParticleLight& design = *emitter.design->light;
  PlacedLight light{
      {.color = design.color.value_or(glm::vec3(color / total) * glm::vec3(tint)),
       .intensity = std::min(design.intensity * static_cast<float>(total) * tint.a, 1e9F),
       .range = design.range},
      nullptr,
      emitter.origin + place / total};
  if (design.casts_shadows) light.shadow = AtQuality({.map_size = 512}, quality);
  if (light.intensity > 0) lights.push_back(std::move(light));
}

// Whether Filament can shade it, at the cost of any shadow.
bool CanBeClustered(const PlacedLight& light) {
  return !light.directional() && !light.rectangle() && light.layer_mask == UINT32_MAX &&
         light.texture == nullptr;
}

bool NeedsOwnShading(const PlacedLight& light) { return !CanBeClustered(light) || light.shadow; }

bool CanBeMain(const PlacedLight& sun) {
  return sun.layer_mask == UINT32_MAX &&
         (!sun.shadow || (sun.shadow->cascades == 1 && sun.shadow->contact == 0 &&
                          sun.shadow->filter != ShadowSettings::Filter::kSoft));
}

// At most how many cells a light reaches. 0 if it lights nothing that shows.
double CellsOf(const PlacedLight& light, const scene::Viewpoint& viewpoint, image::Size size) {
  const glm::dvec3 center =
      glm::inverse(viewpoint.rotation) * (light.position - viewpoint.position);
  const double reach = scene::ReachOf(light);
  const scene::Camera& lens = viewpoint.lens;
  const double nearest = -center.z - reach;
  const double farthest = -center.z + reach;
  if (farthest < lens.near || nearest > lens.far) return 0;
  glm::dvec2 low(HUGE_VAL);
  glm::dvec2 high(-HUGE_VAL);
  for (const double depth : {std::max(nearest, lens.near), farthest}) {
    low = glm::min(low, (glm::dvec2(center) - reach) / lens.HalfExtentAt(depth, size));
    high = glm::max(high, (glm::dvec2(center) + reach) / lens.HalfExtentAt(depth, size));
  }
  const glm::dvec2 share = (glm::min(high, 1.0) - glm::max(low, -1.0)) / 2.0;
  if (share.x < 0 || share.y < 0) return 0;
  // Filament tests planes that all pass through the camera.
  if (nearest < reach) return kCells;
  const double aspect = static_cast<double>(size.width) / size.height;
  const glm::dvec2 cells = share * glm::sqrt(kCells * glm::dvec2(aspect, 1 / aspect)) + 2.0;
  return std::min(cells.x * cells.y, kCells);
}

}  // namespace

SceneLights LightsOf(const scene::Replica& replica, Quality quality) {
  SceneLights lights;
  ModelLights of_models;
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* own_light = node->record->Find<scene::Light>();
    const scene::Drawable* body = scene::BodyOf(*node->record);
    const bool lit_model = body != nullptr && body->lights;
    lights.any = lights.any || own_light != nullptr || lit_model;
    if (!node->visible || !assets::IsWithinReach(glm::dmat4(node->world_from_node))) continue;
    if (lit_model) AddModelLights(replica, *node, *body, of_models);
    if (own_light == nullptr) continue;
    lights.shining.push_back(
        {*own_light, node, node->world_from_node[3], replica.WorldRotationOf(*node),
         own_light->shadow ? std::optional(AtQuality(*own_light->shadow, quality)) : std::nullopt,
         own_light->layer_mask, own_light->texture, own_light->fog_intensity,
         own_light->has_profile});
  }
  for (PlacedLight& light : lights.shining) {
    if (const auto found = of_models.dimming.find(light.node); found != of_models.dimming.end())
      light.intensity *= found->second;
  }
  std::ranges::move(of_models.shining, std::back_inserter(lights.shining));
  for (const scene::EmitterView& emitter : replica.particles()) {
    if (emitter.cloud != nullptr && emitter.design->light)
      AddEmitterLight(replica, emitter, quality, lights.shining);
  }
  return lights;
}

uint64_t FeaturesOf(const std::vector<PlacedLight>& lights) {
  const auto sun = std::ranges::find_if(lights, &PlacedLight::directional);
  uint64_t features = 0;
  for (const PlacedLight& light : lights) {
    if (sun != lights.end() && &light == &*sun && CanBeMain(light)) {
      features |= kMainLight | (light.shadow ? kMainShadow : 0UL);
      continue;
    }
    if (NeedsOwnShading(light)) features |= kOwnLights;
    if (light.texture != nullptr) features |= light.has_profile ? kLightProfiles : kSpotTextures;
    if (light.rectangle()) features |= kRectangleLights;
    if (!light.shadow) continue;
    features |= kShadows;
    if (light.shadow->filter == ShadowSettings::Filter::kSoft) features |= kSoftShadows;
    if (light.shadow->contact > 0) features |= kContactShadows;
  }
  return features;
}

LightPlan PlanLights(const std::vector<PlacedLight>& lights, const scene::Viewpoint& viewpoint,
                     image::Size size) {
  struct Candidate {
    const PlacedLight* light;
    double cells;
    // About how much light it brings to where the camera is.
    double weight;
  };
  LightPlan plan;
  std::vector<Candidate> candidates;
  for (const PlacedLight& light : lights) {
    if (light.directional()) {
      if (plan.own.size() < kMostDirectional) {
        plan.own.push_back(light);
      } else {
        ++plan.dropped;
      }
    } else if (const double cells = CellsOf(light, viewpoint, size); cells > 0) {
      const glm::dvec3 way = light.position - viewpoint.position;
      candidates.push_back({&light, cells, BrightnessOf(light) / (1 + glm::dot(way, way))});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
  size_t own = 0;
  size_t clustered = 0;
  double entries = 0;
  for (const Candidate& candidate : candidates) {
    const PlacedLight& light = *candidate.light;
    if (NeedsOwnShading(light) && own++ < kMostOwnLocalLights) {
      plan.own.push_back(light);
    } else if (CanBeClustered(light) && clustered < kMostClustered &&
               entries + candidate.cells <= kCellEntries) {
      ++clustered;
      entries += candidate.cells;
      plan.clustered.emplace_back(light).shadow.reset();
      plan.dropped += light.shadow ? 1 : 0;
    } else {
      ++plan.dropped;
    }
  }
  return plan;
}

}  // namespace scenecast::batch
