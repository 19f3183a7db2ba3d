#include "server/components/settings/settings.h"

#include "scenecast/v1/scene.pb.h"
#include "server/assets/lighting/studio_light.h"
#include "server/components/sound/bus_overrides.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

namespace {

absl::StatusOr<Settings> CompileAllButAssets(const v1::Scene& scene) {
  if (!scene.nodes().empty() || !scene.materials().empty()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, scene.nodes().empty() ? "materials" : "nodes",
                            "is set; nodes and materials have their own operations");
  }
  Settings settings;
  settings.manual_clock = scene.clock() == v1::CLOCK_MODE_MANUAL;
  settings.active_camera = scene.active_camera();
  settings.up = UpAxis::Of(scene.up());
  settings.physics = CompilePhysicsSettings(scene.physics(), settings.up);
  const v1::Environment& environment = scene.environment();
  settings.background = COLOR_OR(environment, background, 0x30343cff);
  if (environment.has_ambient()) {
    const v1::Ambient& ambient = environment.ambient();
    const glm::vec3 color = ambient.has_color() ? ToLinear(ambient.color()) : glm::vec4(1);
    settings.ambient = color * (ambient.has_intensity() ? ambient.intensity() : 1);
  }
  if (environment.has_wind()) {
    const v1::Wind& wind = environment.wind();
    settings.wind = {wind.has_sway() ? ToGlm(wind.sway()) : glm::dvec3(0.2, 0, 0),
                     wind.has_frequency() ? wind.frequency() : 0.5};
  }
  if (const v1::FloorShadow& floor = environment.floor_shadow(); environment.has_floor_shadow()) {
    settings.floor_shadow = {FIELD_OR(floor, opacity, FloorShadow().opacity)};
    if (floor.has_height()) settings.floor_shadow->height = floor.height();
  }
  if (environment.has_model_light_limit())
    settings.model_light_limit = environment.model_light_limit();
  if (environment.has_fog()) {
    const absl::StatusOr<Fog> fog = CompileFog(environment.fog());
    if (!fog.ok()) return wire::InField("environment.fog", fog.status());
    settings.fog = *fog;
  }
  if (environment.has_ground_shadow()) {
    const absl::StatusOr<GroundShadow> shadow = CompileGroundShadow(environment.ground_shadow());
    if (!shadow.ok()) return wire::InField("environment.ground_shadow", shadow.status());
    settings.ground_shadow = shadow->style;
  }
  return settings;
}

absl::StatusOr<EnvironmentLight> CompilePanorama(const v1::Panorama& panorama,
                                                 assets::AssetCache& cache) {
  EnvironmentLight light{nullptr, FIELD_OR(panorama, intensity, 1),
                         WrappedRadians(panorama.rotation_degrees())};
  if (panorama.has_asset()) {
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadPanorama(panorama.asset()));
    light.panorama = loaded.panorama;
  } else if (panorama.preset() == v1::PANORAMA_PRESET_STUDIO) {
    ASSIGN_OR_RETURN(light.panorama, cache.FindOrMake<assets::Panorama>("studio panorama", [&] {
      return assets::DetailedPanorama(assets::StudioLightToward, cache.memory());
    }));
  } else {
    return Required("environment.panorama.asset");
  }
  return light;
}

}  // namespace

absl::StatusOr<Settings> CompileSettings(const v1::Scene& scene, assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(Settings settings, CompileAllButAssets(scene));
  if (scene.environment().has_panorama()) {
    ASSIGN_OR_RETURN(settings.environment_light,
                     CompilePanorama(scene.environment().panorama(), cache));
  }
  if (scene.environment().has_sky()) {
    absl::StatusOr<Sky> sky = CompileSky(scene.environment().sky(), cache);
    if (!sky.ok()) return wire::InField("environment.sky", sky.status());
    settings.sky = std::make_shared<const Sky>(*std::move(sky));
  }
  RETURN_IF_ERROR(CheckBuses(scene.buses(), cache.limits()));
  ApplyBusOverrides(scene.buses(), /*only_less=*/false, settings.buses);
  ASSIGN_OR_RETURN(settings.effects, EffectLibrary::Compile(scene, cache));
  return settings;
}

bool IsSetting(const google::protobuf::FieldDescriptor* field) {
  return field->number() != v1::Scene::kNodesFieldNumber &&
         field->number() != v1::Scene::kMaterialsFieldNumber;
}

Record DefaultSettings(uint64_t revision) {
  auto settings = std::make_shared<Settings>(*CompileAllButAssets(v1::Scene()));
  settings->source = std::make_shared<const Source>();
  return {.components = {std::move(settings)}, .history = EditHistory(revision)};
}

}  // namespace scenecast::scene
