// What skinning and morphing do to a primitive: the record that its shader reads, and its bounds.
#pragma once

#include <span>

#include "server/batch/items/slot_table.h"
#include "server/components/animation/poser.h"
#include "server/components/node/ancestor_chain.h"

namespace scenecast::batch {

struct PosedPrimitive {
  glm::dmat4 model_from_item{1};
  // In the item's space.
  assets::Bounds bounds;
  // As deform.glsl reads them. Empty if its geometry does not deform.
  std::vector<glm::uvec4> texels;
  // Some joint mirrors its part of the skin, whose faces then wind the other way from the rest.
  bool mirrored_joints = false;
};

PosedPrimitive Pose(const assets::Model& model, const assets::Primitive& primitive,
                    std::span<const scene::PosedPart> parts);

// Where the shader puts a vertex of the item in `slot`, in the item's space.
glm::vec3 DeformedPosition(const assets::Geometry& geometry, size_t vertex, const SlotTable& table,
                           Slot slot);

// All of them, for any item.
std::vector<glm::vec3> PositionsOf(const assets::Geometry& geometry, bool deformed,
                                   const SlotTable& table, Slot slot);

// Of a node's surfaces in the world, all through what it and its ancestors play. Automatic framing
// takes it, and so stands still.
assets::Bounds EnvelopeOf(const scene::AncestorChain& chain);

}  // namespace scenecast::batch
