// The fog of one picture, from its camera and its scene.
#pragma once

#include "server/components/settings/settings.h"
#include "server/replica/shot.h"

namespace scenecast::scene {

// The fog of one frame. For a distance d, weighted by height, let x = (d - start) * rate. The share
// of fog is then x, 1 - exp(-x) or 1 - exp(-x * x) by the mode, clamped from 0 to 1.
struct FrameFog {
  Fog::Mode mode = Fog::Mode::kLinear;
  glm::vec3 color{0};
  double start = 0;
  double rate = 0;
  // The weight of a point that is y above the camera is exp(thickening - falloff * y).
  double thickening = 0;
  double falloff = 0;
  float scattering = 0;
  float anisotropy = 0;
};

// Nothing if the frame has no fog.
std::optional<FrameFog> FogOf(const Viewpoint& viewpoint, const Settings& settings);

}  // namespace scenecast::scene
