#include "server/replica/frame_fog.h"

namespace scenecast::scene {

std::optional<FrameFog> FogOf(const Viewpoint& viewpoint, const Settings& settings) {
  const Camera& lens = viewpoint.lens;
  const std::optional<Fog>& fog = lens.fog ? lens.fog : settings.fog;
  if (!fog || !fog->enabled) return std::nullopt;
  FrameFog frame{.mode = fog->mode,
                 .color = fog->color.value_or(settings.background),
                 .thickening = fog->height_falloff *
                               (fog->height - settings.up.ToUpright(viewpoint.position).y),
                 .falloff = fog->height_falloff,
                 .scattering = fog->scattering,
                 .anisotropy = fog->anisotropy.value_or(0.3F)};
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
