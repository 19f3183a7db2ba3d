#include "server/components/lighting/sky.h"

#include "scenecast/v1/sky.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::Status CompileBox(const v1::Sky& message, assets::AssetCache& cache, Sky& sky) {
  if (message.has_sun() || message.has_sun_degrees()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, message.has_sun() ? "sun" : "sun_degrees",
                            "is set; a box has only the sun that its picture shows");
  }
  if (!message.box().has_asset()) return Required("box.asset");
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadSkybox(message.box().asset()));
  sky.box = loaded.backdrop;
  sky.box_light = loaded.panorama;
  sky.radians = WrappedRadians(message.box().rotation_degrees());
  return absl::OkStatus();
}

absl::Status CompileAir(const v1::Atmosphere& air, assets::AssetCache& cache, Sky& sky) {
  sky.altitude = air.altitude();
  sky.aerial_perspective = FIELD_OR(air, aerial_perspective, 1);
  const auto make = [&] {
    return std::make_shared<const assets::Atmosphere>(assets::Atmosphere::Parameters{
        FIELD_OR(air, rayleigh, 1), FIELD_OR(air, mie, 1), FIELD_OR(air, ozone, 1),
        FIELD_OR(air, multiple_scattering, 1), COLOR_OR(air, ground_albedo, 0x959595ff)});
  };
  ASSIGN_OR_RETURN(sky.atmosphere, cache.FindOrMake<assets::Atmosphere>(
                                       "atmosphere " + air.SerializeAsString(), make));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Sky> CompileSky(const v1::Sky& message, assets::AssetCache& cache) {
  const v1::GradientSky& gradient = message.gradient();
  Sky sky{.gradient = {COLOR_OR(gradient, top, 0x2f61d9ff), COLOR_OR(gradient, horizon, 0xb8cceaff),
                       COLOR_OR(gradient, bottom, 0x6a6e78ff)},
          .intensity = FIELD_OR(message, intensity, 1),
          .visible = FIELD_OR(message, visible, true),
          .fog = FIELD_OR(message, fog, true),
          .lights = FIELD_OR(message, lights, true),
          .sun = message.sun(),
          .sun_radius = glm::radians(FIELD_OR(message, sun_degrees, 2)) / 2};
  if (message.has_box()) RETURN_IF_ERROR(CompileBox(message, cache, sky));
  if (message.has_atmosphere()) RETURN_IF_ERROR(CompileAir(message.atmosphere(), cache, sky));
  return sky;
}

}  // namespace scenecast::scene
