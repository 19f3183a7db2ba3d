// Where a cloth is at one tick.
#pragma once

#include <optional>

#include <glm/mat4x4.hpp>

#include "server/physics/cloth/cloth_mesh.h"

namespace scenecast::physics {

// As StoredCloth has it. A step depends on nothing else of the past, so a restart changes nothing.
struct ClothState {
  static constexpr uint32_t kTicksUntilSleep = 60;

  // In the shape of the mesh.
  static ClothState AtRest(const ClothMesh& mesh, const glm::dmat4& world_from_node);

  bool asleep() const { return still_ticks >= kTicksUntilSleep; }
  // The same cloth once its node is somewhere else, or nothing if the node has not moved. It stays
  // where it is in the world, unless its pins have jumped so far that they would fling it.
  std::optional<ClothState> WithNodeAt(const ClothMesh& mesh,
                                       const glm::dmat4& world_from_node) const;
  // Of the mesh's vertices, in the node's space.
  std::vector<glm::vec3> Vertices(const ClothMesh& mesh) const;

  glm::dvec3 origin{0};
  std::vector<glm::vec3> offsets;
  std::vector<glm::vec3> velocities;
  glm::dmat4 node_from_offset{1};
  uint32_t still_ticks = 0;
};

}  // namespace scenecast::physics
