#include "server/physics/cloth/cloth_state.h"

#include <algorithm>

#include <glm/gtc/matrix_inverse.hpp>

namespace scenecast::physics {
namespace {

// In metres. A move of more than this and twice the cloth's size is a jump.
constexpr double kShortestJump = 2;

// Nothing if a scale of zero, or a vast one, leaves the node with no space to speak of.
std::optional<glm::dmat4> NodeFromOffset(glm::dmat4 world_from_node, const glm::dvec3& origin) {
  world_from_node[3] -= glm::dvec4(origin, 0);
  const glm::dmat4 inverse = glm::affineInverse(world_from_node);
  for (int column = 0; column < 4; ++column) {
    if (!(glm::length(inverse[column]) + glm::length(world_from_node[column]) < 1e15))
      return std::nullopt;
  }
  return inverse;
}

}  // namespace

ClothState ClothState::AtRest(const ClothMesh& mesh, const glm::dmat4& world_from_node) {
  ClothState state;
  glm::dmat3 axes(1);
  if (glm::length(world_from_node[3]) < 1e15) state.origin = world_from_node[3];
  if (const auto inverse = NodeFromOffset(world_from_node, state.origin)) {
    state.node_from_offset = *inverse;
    axes = world_from_node;
  }
  for (const glm::dvec3& point : mesh.rest) state.offsets.emplace_back(axes * point);
  state.velocities.resize(mesh.rest.size(), glm::vec3(0));
  return state;
}

std::optional<ClothState> ClothState::WithNodeAt(const ClothMesh& mesh,
                                                 const glm::dmat4& world_from_node) const {
  const glm::dvec3 place = world_from_node[3];
  const bool jumps = !mesh.pinned.empty() && glm::length(place) < 1e15 &&
                     glm::distance(place, origin) > std::max(kShortestJump, 2 * mesh.size);
  const std::optional<glm::dmat4> inverse = NodeFromOffset(world_from_node, jumps ? place : origin);
  if (!inverse) return std::nullopt;
  double change = 0;
  for (int column = 0; column < 4; ++column)
    change += glm::distance((*inverse)[column], node_from_offset[column]);
  if (!jumps && change < 1e-7) return std::nullopt;
  ClothState moved = *this;
  if (jumps) moved.origin = place;
  moved.node_from_offset = *inverse;
  if (!mesh.pinned.empty()) moved.still_ticks = 0;
  return moved;
}

std::vector<glm::vec3> ClothState::Vertices(const ClothMesh& mesh) const {
  std::vector<glm::vec3> vertices;
  vertices.reserve(mesh.particle_of_vertex.size());
  for (const uint32_t particle : mesh.particle_of_vertex)
    vertices.emplace_back(node_from_offset * glm::dvec4(offsets[particle], 1));
  return vertices;
}

}  // namespace scenecast::physics
