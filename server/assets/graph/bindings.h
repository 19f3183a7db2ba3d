// What a material gives its graph by name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/assets/surface.h"

namespace scenecast::assets::graph {

inline constexpr size_t kMostStops = 32;

// Colours are in sRGB, as they were written.
struct Bindings {
  struct Input {
    glm::vec4 numbers{0};
    int size = 1;
    bool color = false;
  };
  struct Texture {
    TextureMap map;
    UvMapping mapping;
  };

  std::map<std::string, Input> inputs;
  std::map<std::string, Texture> textures;
  // Each stop is a colour and then its place, in order of place.
  std::map<std::string, std::vector<glm::vec4>> gradients;
};

}  // namespace scenecast::assets::graph
