// The small images that a ground shadow can have: where it stops, and its caster's outline. They
// are drawn on the processor, so that a thousand of them take no pass.
#pragma once

#include "server/assets/geometry/box_tree.h"
#include "server/batch/items/item_store.h"

namespace scenecast::batch {

// A shadow's own space has X and Y across it, from -0.5 to 0.5, and Z against the way that it
// falls. For a box, Z goes from -0.5 to 0.5 too. For a card it is 0 on the floor.
struct ShadowMesh {
  assets::GeometryRef geometry;
  const assets::Surface* surface = nullptr;
  glm::mat4 shadow_from_item{1};
  bool two_sided = false;
  // In place of the geometry's, for one that deforms.
  std::vector<glm::vec3> deformed{};
  // Null, or of each kTrianglesInARun of its triangles, in the item's space.
  const assets::BoxTree* runs = nullptr;

  static constexpr uint32_t kTrianglesInARun = 16;
};

// All that the images follow from.
struct ShadowScene {
  // In metres, of the shadow's three axes.
  glm::vec3 size{1};
  // For a box: what it may land on, and the Z above which none of that stops it.
  std::vector<ShadowMesh> receivers;
  std::optional<float> start;
  // Null for an ellipse.
  const Silhouette* silhouette = nullptr;
  std::vector<ShadowMesh> casters;
};

// As shadow.mat.in reads them. Empty for an ellipse that meets only one surface everywhere.
std::vector<glm::uvec4> DrawShadowImages(const ShadowScene& scene);

}  // namespace scenecast::batch
