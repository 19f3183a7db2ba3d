// A photometric file, as a table that shaders can read.
#pragma once

#include "server/assets/surface.h"

namespace scenecast::assets {

struct LightProfile {
  // The most in any direction.
  float candelas = 0;
  // Each pixel's red, green and blue are the bytes of its share of that, from the highest. The
  // columns go from the light's -Z to its +Z, half a degree apart. The rows go once around from +X
  // through +Y, 1.25 degrees apart. So the angles that files commonly have fall on pixels.
  // light_profile.glsl knows these sizes too.
  ImageRef image;
};

absl::StatusOr<std::shared_ptr<const LightProfile>> ImportLightProfile(std::string_view file,
                                                                       MemoryBudget& memory);

}  // namespace scenecast::assets
