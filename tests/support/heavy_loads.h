// Scenes within the default limits whose pictures take many seconds.
#pragma once

#include <functional>

#include <scenecast/scenecast.h>

namespace scenecast::test {

struct HeavyLoad {
  std::string name;
  Shot shot;
  // For an empty scene. It may upload to it.
  std::function<absl::StatusOr<Edit>(const RemoteScene&)> edit;
  // How many scenes have it at once.
  int copies = 1;
};

// `size` multiplies the work of each.
std::vector<HeavyLoad> HeavyLoads(double size);

// Blended quads that each cover the picture.
Edit BlendedLayers(size_t count);
// A lit floor that fills the picture, with this surface shader as the material "lava".
absl::StatusOr<Edit> ShadedFloor(const RemoteScene& scene, const std::string& shader);
// Balls on a manual clock, 20 to a row, that roll and bounce for ever.
Edit RestlessBodies(int count);

}  // namespace scenecast::test
