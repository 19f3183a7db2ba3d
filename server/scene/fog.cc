#include "server/scene/fog.h"

#include <fmt/core.h>

#include "scenecast/v1/fog.pb.h"
#include "server/scene/settings.h"
#include "server/scene/shot.h"
#include "server/scene/values.h"
#include "wire/errors.h"

namespace scenecast::scene {

absl::StatusOr<Fog> CompileFog(const v1::Fog& message) {
  if (message.has_near() && message.has_far() && message.far() <= message.near()) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "far",
        fmt::format("is {}; it must be above near, {}", message.far(), message.near()));
  }
  Fog fog{.enabled = !message.has_enabled() || message.enabled(),
          .height = message.height(),
          .height_falloff = message.height_falloff()};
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

std::optional<FrameFog> FogOf(const Viewpoint& viewpoint, const Settings& settings) {
  const Lens& lens = viewpoint.lens;
  const std::optional<Fog>& fog = lens.fog ? lens.fog : settings.fog;
  if (!fog || !fog->enabled) return std::nullopt;
  FrameFog frame{.mode = fog->mode,
                 .color = fog->color.value_or(settings.background),
                 .thickening = fog->height_falloff * (fog->height - viewpoint.position.y),
                 .falloff = fog->height_falloff};
  const double far = std::max(fog->far.value_or(lens.far), 1e-9);
  if (fog->mode == Fog::Mode::kLinear) {
    // A scene's default can meet a camera whose planes lie on the wrong side of it.
    frame.start = fog->near.value_or(std::min(lens.near, far));
    frame.rate = 1 / std::max(far - frame.start, 1e-9);
  } else {
    const double hiding = -std::log(1 - 0.998);
    frame.rate =
        fog->density.value_or((fog->mode == Fog::Mode::kExp ? hiding : std::sqrt(hiding)) / far);
  }
  return frame;
}

}  // namespace scenecast::scene
