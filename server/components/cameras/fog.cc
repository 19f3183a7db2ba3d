#include "server/components/cameras/fog.h"

#include <fmt/core.h>

#include "scenecast/v1/fog.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::StatusOr<Fog> CompileFog(const v1::Fog& message) {
  if (message.has_near() && message.has_far() && message.far() <= message.near()) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "far",
        fmt::format("is {}; it must be above near, {}", message.far(), message.near()));
  }
  Fog fog{.enabled = !message.has_enabled() || message.enabled(),
          .height = message.height(),
          .height_falloff = message.height_falloff(),
          .scattering = message.scattering()};
  if (message.has_anisotropy()) fog.anisotropy = message.anisotropy();
  if (message.mode() == v1::FOG_MODE_EXP ||
      (message.mode() == v1::FOG_MODE_UNSPECIFIED && message.has_density())) {
    fog.mode = Fog::Mode::kExp;
  }
  if (message.mode() == v1::FOG_MODE_EXP2) fog.mode = Fog::Mode::kExp2;
  if (message.has_near()) fog.near = message.near();
  if (message.has_far()) fog.far = message.far();
  if (message.has_density()) fog.density = message.density();
  if (message.has_color()) fog.color = ToLinear(message.color());
  return fog;
}

}  // namespace scenecast::scene
