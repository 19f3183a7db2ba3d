// A panorama's light as a few directional lights.
#pragma once

#include "server/assets/lighting/panorama.h"

namespace scenecast::assets {

struct LightSample {
  // Toward the light.
  glm::vec3 direction{0};
  float solid_angle = 0;
  // Radiance times solid angle.
  glm::vec3 light{0};
};

// Cuts the sphere into `count` regions, a power of 2, which are small where it is bright.
// Neighbours in the list are neighbours on the sphere.
std::vector<LightSample> SampleLight(const Panorama& panorama, size_t count);

}  // namespace scenecast::assets
