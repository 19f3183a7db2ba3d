// The built-in panorama of a photographic studio.
#pragma once

#include <glm/vec3.hpp>

namespace scenecast::assets {

// It is grey, so that it shifts no hue.
glm::vec3 StudioLightToward(const glm::vec3& direction);

}  // namespace scenecast::assets
