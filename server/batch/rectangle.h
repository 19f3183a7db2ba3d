// Some of a picture's pixels.
#pragma once

#include <glm/vec2.hpp>

#include "image/bitmap.h"

namespace scenecast::batch {

// From the bottom left. `high` lies just outside it.
struct Rectangle {
  glm::uvec2 low{0};
  glm::uvec2 high{0};

  image::Size size() const { return {high.x - low.x, high.y - low.y}; }
};

}  // namespace scenecast::batch
