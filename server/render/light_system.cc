#include "server/render/light_system.h"

#include <filament/LightManager.h>

#include "server/render/studio.h"
#include "server/scene/placement.h"

namespace scenecast::render {
namespace {

using filament::LightManager;
using scene::Lamp;

constexpr float kDefaultLux = 2.0F;
constexpr float kDefaultAmbient = 0.35F;
constexpr float kDefaultReflections = 1;
// Keeps metal from being black in a scene with lights and no ambient, and leaves matte alone.
constexpr float kFaintReflections = 0.3F;

LightManager::Type TypeOf(const Lamp& lamp) {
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
    if (node->record->Find<Lamp>() != nullptr)
      changed |= lamps_.emplace(node->id, node->number).second;
  }
  const std::optional<glm::vec3>& ambient = replica_.settings().ambient;
  const bool had_default_light = std::exchange(default_light_, lamps_.empty() && !ambient);
  // A light takes no handle and no upload, so making them all again is cheap.
  if (changed || default_light_ || had_default_light) Rebuild(viewpoint);

  if (ambient) {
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
  for (const auto& [id, number] : lamps_) {
    const scene::Replica::Node& node = replica_.NodeNumbered(number);
    if (node.visible && assets::IsWithinReach(glm::dmat4(node.world_from_node))) {
      AddLight(*node.record->Find<Lamp>(), node.world_from_node[3] - eye_,
               replica_.WorldRotationOf(node));
    }
  }
  if (default_light_) {
    Lamp lamp;
    lamp.type = Lamp::Type::kDirectional;
    lamp.intensity = kDefaultLux;
    // From over the viewer's left shoulder.
    AddLight(lamp, glm::dvec3(0), viewpoint.rotation * scene::FacingRotation({0.45, -0.55, -0.7}));
  }
}

void LightSystem::AddLight(const Lamp& lamp, const glm::dvec3& position,
                           const glm::dquat& rotation) {
  const glm::dvec3 direction = rotation * glm::dvec3(0, 0, -1);
  if (lamp.cast_shadows) shadow_direction_ = direction;
  LightManager::Builder builder(TypeOf(lamp));
  builder.position(ToFilament(position))
      .direction(ToFilament(direction))
      .color(ToFilament(lamp.color))
      .falloff(lamp.range)
      .spotLightCone(lamp.inner_cone, lamp.outer_cone)
      .castShadows(lamp.cast_shadows)
      .shadowOptions({.mapSize = 2048});
  if (lamp.type == Lamp::Type::kDirectional) {
    builder.intensity(lamp.intensity);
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
  const float intensity = std::max({glossy.r, glossy.g, glossy.b, 1e-20F});
  auto studio = NewStudioTexture(stage_.engine, glossy / intensity, ambience.rough / intensity);
  const filament::math::float3 irradiance = ToFilament(ambience.diffuse / intensity);
  auto indirect = stage_.engine.Own(filament::IndirectLight::Builder()
                                        .reflections(studio.get())
                                        .irradiance(1, &irradiance)
                                        .intensity(intensity)
                                        .build(*stage_.engine));
  stage_.scene->setIndirectLight(indirect.get());
  indirect_ = std::move(indirect);
  studio_ = std::move(studio);
}

}  // namespace scenecast::render
