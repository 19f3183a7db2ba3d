// Finds the vertex or the edge that shows nearest to a ray, on the meshes themselves.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/batch/cull_view.h"
#include "server/batch/items/item_store.h"

namespace scenecast::batch {

// A small picture whose middle the ray goes through, in rows from the top.
struct SnapPatch {
  CullView view;
  // In its pixels. The picture reaches at least one further.
  double radius = 0;
  // 0 and kNoSlot for nothing. A cap has the slot of what it was cut from.
  std::vector<float> depths;
  std::vector<Slot> slots;
};

// In the world.
struct Snapped {
  v1::Snap kind = v1::SNAP_SURFACE;
  Slot slot = kNoSlot;
  glm::dvec3 point{0};
  // Zero if it is that of the middle pixel.
  glm::dvec3 normal{0};
  std::array<glm::dvec3, 2> edge{};
};

// The end of a crease counts first, then a crease, then any vertex, and then the point under the
// ray. Nothing if there is none of them that the processor can find.
std::optional<Snapped> SnapIn(const SnapPatch& patch, const ItemStore& store);

}  // namespace scenecast::batch
