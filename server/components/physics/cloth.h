// The cloth component.
#pragma once

#include "server/components/drawables/drawable.h"
#include "server/physics/cloth/cloth_solver.h"

namespace scenecast::v1 {
class Cloth;
}

namespace scenecast::scene {

inline constexpr Quantity kClothVertices{&Limits::max_cloth_vertices,
                                         "vertices in the scene's cloths", 800};

// In the node's space, one for each vertex of its mesh.
using ClothVertices = std::shared_ptr<const std::vector<glm::vec3>>;

// As in cloth.proto.
struct Cloth : Component {
  std::vector<physics::ClothPin> pins;
  physics::Fabric fabric;
  uint32_t layer_mask = UINT32_MAX;
  std::optional<glm::dvec3> wind;
  // Only the copies that show a scene have them.
  ClothVertices simulated;

  void AddAmounts(const Record& record, Amounts& amounts) const override;
  absl::Status CheckNode(const Record& node) const override;
};

absl::StatusOr<Cloth> CompileCloth(const v1::Cloth& message);

// Of a node whose cloth has been checked.
inline const assets::Geometry& GeometryOfCloth(const Record& node) {
  return *BodyOf(node)->model->primitives[0].geometry;
}

// The node with these as its cloth's simulated vertices, or with none for null. A node with no
// cloth stays as it is.
RecordRef WithClothVertices(const RecordRef& node, ClothVertices vertices);

}  // namespace scenecast::scene
