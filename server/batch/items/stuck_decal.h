// The triangles of a model that a decal sticks to.
#pragma once

#include "server/components/drawables/decal.h"
#include "server/replica/replica.h"

namespace scenecast::batch {

// Each geometry is part of one primitive's, so it deforms as that does. Its first UV set has where
// a vertex lies across the decal's box at rest, from -0.5 to 0.5. Its second has the same for the
// box's height, and how much of the decal is left at that slope.
class StuckDecal {
 public:
  struct Patch {
    size_t primitive = 0;
    assets::GeometryRef geometry;
  };

  // For a node with a decal that sticks. It cuts new patches only if that lands elsewhere than
  // before.
  void Update(const scene::Replica::Node& node, const scene::Decal& decal, uint64_t tick);

  // Empty if the node's parent has no surface in the box.
  const std::vector<Patch>& patches() const { return patches_; }

 private:
  std::shared_ptr<const assets::Model> model_;
  glm::dmat4 box_from_model_{0};
  glm::vec2 fade_{0};
  std::vector<Patch> patches_;
};

}  // namespace scenecast::batch
