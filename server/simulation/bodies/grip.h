// One pointer's hold on a body.
#pragma once

#include <cstdint>
#include <string>

namespace scenecast::scene {

struct Grip {
  std::string body;
  // Tells it from later ones.
  uint64_t serial = 0;
};

}  // namespace scenecast::scene
