// A graph's steps as the hooks of a surface shader.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/assets/graph/builder.h"

namespace scenecast::assets::graph {

// It has only what the outputs depend on. Graphs that differ in their names, their parameters or
// their images have the same `hooks`.
struct Program {
  std::string hooks;
  std::vector<glm::vec4> parameters;
  std::vector<TextureMap> textures;
  // As in Use.
  uint32_t uses = 0;
  uint64_t cost = 0;
};

Program ProgramOf(const Builder& graph);

// `slots` has the sampler of each of its textures.
ShaderCode CodeOf(const Program& program, std::span<const MapSlot> slots);

}  // namespace scenecast::assets::graph
