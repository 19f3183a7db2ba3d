#include "server/render/filament/light_system.h"

#include <filament/LightManager.h>

#include "server/components/node/placement.h"
#include "server/render/filament/default_environment.h"

namespace scenecast::render {
namespace {

using filament::LightManager;
using scene::Light;

constexpr float kDefaultLux = 2.0F;
constexpr float kDefaultAmbient = 0.35F;
constexpr float kDefaultReflections = 1;
// Keeps metal from being black in a scene with lights and no ambient, and leaves matte alone.
constexpr float kFaintReflections = 0.3F;

}  // namespace

batch::PlacedLight DefaultLight(const glm::dquat& camera_rotation) {
  // From over the viewer's left shoulder.
  batch::PlacedLight light{.rotation =
                               camera_rotation * scene::FacingRotation({0.45, -0.55, -0.7})};
  light.type = Light::Type::kDirectional;
  light.intensity = kDefaultLux;
  light.fog_intensity = 0;
  return light;
}

// A light takes no handle and no upload, so making them all again is cheap.
void LightSystem::Show(const std::vector<batch::PlacedLight>& lights, const glm::dvec3& eye) {
  lights_.clear();
  for (const batch::PlacedLight& light : lights) {
    LightManager::Builder builder(light.type == Light::Type::kSpot ? LightManager::Type::SPOT
                                                                   : LightManager::Type::POINT);
    builder.position(ToFilament(light.position - eye))
        .direction(ToFilament(light.axis()))
        .color(ToFilament(light.color))
        .falloff(scene::ReachOf(light))
        .spotLightCone(light.inner_cone, light.outer_cone)
        .intensityCandela(light.intensity);
    builder.build(*filament_scene_.engine, *lights_.emplace_back(filament_scene_));
  }
}

void LightSystem::Surround(const std::optional<glm::vec3>& ambient,
                           const scene::EnvironmentLight& environment_light, bool by_default) {
  if (environment_light.panorama != nullptr) {
    SetAmbience({ambient.value_or(glm::vec3(0)), glm::vec3(0), glm::vec3(0), environment_light});
  } else if (ambient) {
    SetAmbience({*ambient, *ambient, *ambient});
  } else if (by_default) {
    SetAmbience(
        {glm::vec3(kDefaultAmbient), glm::vec3(kDefaultReflections), glm::vec3(kDefaultAmbient)});
  } else {
    SetAmbience({glm::vec3(0), glm::vec3(kFaintReflections), glm::vec3(kFaintReflections)});
  }
}

void LightSystem::SetAmbience(const Ambience& ambience) {
  if (ambience == ambience_) return;
  ambience_ = ambience;
  // The texture holds half floats, so it takes the tint, and the intensity takes the rest.
  const glm::vec3& glossy = ambience.glossy;
  const scene::EnvironmentLight& environment_light = ambience.environment_light;
  const bool uses_default = environment_light.panorama == nullptr;
  const float intensity = std::max(
      {glossy.r, glossy.g, glossy.b,
       uses_default ? 0 : environment_light.intensity * environment_light.panorama->scale, 1e-20F});
  std::shared_ptr<const filament::Texture> reflections =
      uses_default ? NewDefaultEnvironment(filament_scene_.engine, glossy / intensity,
                                           ambience.rough / intensity)
                   : textures_.CubeOf(environment_light.panorama);
  const filament::math::float3 ambient = ToFilament(ambience.diffuse / intensity);
  auto indirect = filament_scene_.engine.Own(filament::IndirectLight::Builder()
                                                 .reflections(reflections.get())
                                                 .irradiance(1, &ambient)
                                                 .intensity(intensity)
                                                 .build(*filament_scene_.engine));
  filament_scene_.scene->setIndirectLight(indirect.get());
  indirect_ = std::move(indirect);
  reflections_ = std::move(reflections);
}

}  // namespace scenecast::render
