#include "server/render/light_system.h"

#include <filament/LightManager.h>

#include "server/render/studio.h"
#include "server/scene/poser.h"

namespace scenecast::render {
namespace {

using filament::LightManager;
using scene::Lamp;

constexpr float kDefaultLux = 2.0F;
constexpr float kDefaultAmbient = 0.35F;
constexpr float kDefaultReflections = 1;
// Keeps metal from being black in a scene with lights and no ambient, and leaves matte alone.
constexpr float kFaintReflections = 0.3F;

// Null unless the node has a model whose lights shine.
const scene::Drawable* LitModelOf(const scene::Record& node) {
  const scene::Drawable* body = scene::BodyOf(node);
  return body != nullptr && body->lights ? body : nullptr;
}

LightManager::Type TypeOf(const assets::Light& lamp) {
  if (lamp.type == Lamp::Type::kDirectional) return LightManager::Type::DIRECTIONAL;
  return lamp.type == Lamp::Type::kSpot ? LightManager::Type::SPOT : LightManager::Type::POINT;
}

}  // namespace

void LightSystem::Update(const scene::Replica::Changes& changes,
                         const scene::Viewpoint& viewpoint) {
  bool changed = std::exchange(eye_, viewpoint.position) != viewpoint.position;
  if (!changes.removed_nodes.empty()) {
    changed |= std::erase_if(lamps_, [&](const auto& lamp) {
                 return replica_.NodeNumbered(lamp.second).id != lamp.first;
               }) > 0;
  }
  for (const scene::Replica::Node* node : changes.nodes) {
    changed |= lamps_.erase(node->id) > 0;
    if (node->record->Find<Lamp>() != nullptr || LitModelOf(*node->record) != nullptr)
      changed |= lamps_.emplace(node->id, node->number).second;
  }
  const std::optional<glm::vec3>& ambient = replica_.settings().ambient;
  const scene::Surroundings& surroundings = replica_.settings().surroundings;
  const bool had_default_light =
      std::exchange(default_light_, lamps_.empty() && !ambient && surroundings.panorama == nullptr);
  // A light takes no handle and no upload, so making them all again is cheap.
  if (changed || default_light_ || had_default_light) Rebuild(viewpoint);

  if (surroundings.panorama != nullptr) {
    SetAmbience({ambient.value_or(glm::vec3(0)), glm::vec3(0), glm::vec3(0), surroundings});
  } else if (ambient) {
    SetAmbience({*ambient, *ambient, *ambient});
  } else if (default_light_) {
    SetAmbience(
        {glm::vec3(kDefaultAmbient), glm::vec3(kDefaultReflections), glm::vec3(kDefaultAmbient)});
  } else {
    SetAmbience({glm::vec3(0), glm::vec3(kFaintReflections), glm::vec3(kFaintReflections)});
  }
}

void LightSystem::Rebuild(const scene::Viewpoint& viewpoint) {
  lights_.clear();
  shadow_direction_.reset();
  has_directional_ = false;
  for (const auto& [id, number] : lamps_) {
    const scene::Replica::Node& node = replica_.NodeNumbered(number);
    const Lamp* lamp = node.record->Find<Lamp>();
    if (lamp != nullptr && node.visible && assets::IsWithinReach(glm::dmat4(node.world_from_node)))
      AddLight(*lamp, node.world_from_node[3] - eye_, replica_.WorldRotationOf(node),
               lamp->cast_shadows);
  }
  AddModelLights();
  if (default_light_) {
    Lamp lamp;
    lamp.type = Lamp::Type::kDirectional;
    lamp.intensity = kDefaultLux;
    // From over the viewer's left shoulder.
    AddLight(lamp, glm::dvec3(0), viewpoint.rotation * scene::FacingRotation({0.45, -0.55, -0.7}));
  }
}

// They get the room that the scene's own lights leave, from the nearest on.
void LightSystem::AddModelLights() {
  struct Candidate {
    const assets::Light* light;
    glm::dvec3 position;
    glm::dquat rotation;
  };
  std::vector<Candidate> candidates;
  for (const auto& [id, number] : lamps_) {
    const scene::Replica::Node& node = replica_.NodeNumbered(number);
    const scene::Drawable* body = LitModelOf(*node.record);
    if (body == nullptr || !node.visible) continue;
    const scene::Poser poser(*node.record, *body, replica_.position().tick);
    for (const size_t part : body->model->lights) {
      const scene::PosedPart posed = poser.One(part);
      const glm::dmat4 world = glm::dmat4(node.world_from_node) * posed.model_from_part;
      if (posed.visible && assets::IsWithinReach(world))
        candidates.push_back({&*body->model->parts[part].light, glm::dvec3(world[3]) - eye_,
                              replica_.WorldRotationOf(node) * posed.rotation});
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return candidate.light->type == Lamp::Type::kDirectional ? 0 : glm::length(candidate.position);
  });
  const size_t most_local = Limits().max_local_lights;
  for (const Candidate& candidate : candidates) {
    if (candidate.light->type == Lamp::Type::kDirectional
            ? !has_directional_
            : lights_.size() - (has_directional_ ? 1 : 0) < most_local)
      AddLight(*candidate.light, candidate.position, candidate.rotation);
  }
}

void LightSystem::AddLight(const assets::Light& lamp, const glm::dvec3& position,
                           const glm::dquat& rotation, bool casts_shadows) {
  const glm::dvec3 direction = rotation * glm::dvec3(0, 0, -1);
  if (casts_shadows) shadow_direction_ = direction;
  LightManager::Builder builder(TypeOf(lamp));
  builder.position(ToFilament(position))
      .direction(ToFilament(direction))
      .color(ToFilament(lamp.color))
      .falloff(scene::ReachOf(lamp))
      .spotLightCone(lamp.inner_cone, lamp.outer_cone)
      .castShadows(casts_shadows)
      .shadowOptions({.mapSize = 2048});
  if (lamp.type == Lamp::Type::kDirectional) {
    builder.intensity(lamp.intensity);
    has_directional_ = true;
  } else {
    builder.intensityCandela(lamp.intensity);
  }
  builder.build(*stage_.engine, *lights_.emplace_back(stage_));
}

void LightSystem::SetAmbience(const Ambience& ambience) {
  if (ambience == ambience_) return;
  ambience_ = ambience;
  // The texture holds half floats, so it takes the tint, and the intensity takes the rest.
  const glm::vec3& glossy = ambience.glossy;
  const scene::Surroundings& surroundings = ambience.surroundings;
  const bool studio = surroundings.panorama == nullptr;
  const float intensity =
      std::max({glossy.r, glossy.g, glossy.b, studio ? 0 : surroundings.intensity, 1e-20F});
  std::shared_ptr<const filament::Texture> reflections =
      studio ? NewStudioTexture(stage_.engine, glossy / intensity, ambience.rough / intensity)
             : textures_.CubeOf(surroundings.panorama);
  std::array<filament::math::float3, 9> irradiance{};
  if (!studio)
    std::ranges::transform(assets::Turned(surroundings.panorama->irradiance, surroundings.radians),
                           irradiance.begin(),
                           [](const glm::vec3& term) { return ToFilament(term); });
  irradiance[0] += ToFilament(ambience.diffuse / intensity);
  auto indirect = stage_.engine.Own(filament::IndirectLight::Builder()
                                        .reflections(reflections.get())
                                        .irradiance(3, irradiance.data())
                                        .intensity(intensity)
                                        .build(*stage_.engine));
  stage_.scene->setIndirectLight(indirect.get());
  indirect_ = std::move(indirect);
  reflections_ = std::move(reflections);
}

}  // namespace scenecast::render
