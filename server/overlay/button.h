// Where an overlay that can be pressed lies in a picture.
#pragma once

#include <glm/vec2.hpp>

#include "image/bitmap.h"

namespace scenecast::overlay {

struct Button {
  // Its node's ID, or its name in the shot.
  std::string name;
  glm::ivec2 corner{0};
  image::Size size;
};

}  // namespace scenecast::overlay
