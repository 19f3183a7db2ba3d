// The sky of a scene.
#pragma once

#include "server/assets/asset_cache.h"
#include "server/assets/lighting/atmosphere.h"

namespace scenecast::v1 {
class Sky;
}

namespace scenecast::scene {

// As in sky.proto. It is a box, or else an atmosphere, or else a gradient.
struct Sky {
  std::shared_ptr<const assets::Backdrop> box;
  std::shared_ptr<const assets::Panorama> box_light;
  float radians = 0;

  std::shared_ptr<const assets::Atmosphere> atmosphere;
  double altitude = 0;
  float aerial_perspective = 0;

  // Linear: the top, the horizon and the bottom.
  std::array<glm::vec3, 3> gradient{};

  float intensity = 1;
  bool visible = true;
  bool fog = true;
  bool lights = true;
  std::string sun;
  float sun_radius = 0;
};

absl::StatusOr<Sky> CompileSky(const v1::Sky& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
