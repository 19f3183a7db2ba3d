// What a node's cloth and mesh come to, at the node's scale in the world.
#pragma once

#include "server/components/physics/cloth.h"

namespace scenecast::scene {

struct ClothDesign {
  // What the mesh was built from.
  std::shared_ptr<const assets::Model> model;
  glm::dmat4 node_from_model{1};
  std::vector<physics::ClothPin> pins;
  // As floats, since the turns of ancestors change its last digits.
  glm::vec3 scale{1};

  physics::ClothMesh mesh;

  // Whether a state of one suits the other.
  bool HasShapeOf(const ClothDesign& other) const {
    return model == other.model && node_from_model == other.node_from_model;
  }
};
using ClothDesignRef = std::shared_ptr<const ClothDesign>;

// For a node that has a cloth. It is `earlier`, which may be null, if that still holds.
absl::StatusOr<ClothDesignRef> DesignCloth(const std::string& id, const Finder& find,
                                           const ClothDesignRef& earlier);

}  // namespace scenecast::scene
