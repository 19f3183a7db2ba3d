#include "server/batch/items/outline.h"

#include "server/batch/items/deformation.h"

namespace scenecast::batch {
namespace {

constexpr size_t kMostOutlined = 2000;
// Of the vertices of all that deform. An even sample stands in for more.
constexpr size_t kMostDeformed = 30'000;

void AddCorners(const glm::dvec3& origin, const assets::Bounds& bounds,
                std::vector<glm::dvec3>& points) {
  if (bounds.empty()) return;
  for (const glm::dvec3& corner : bounds.corners()) points.push_back(origin + corner);
}

void AddOutline(const ItemStore& store, Slot slot, size_t stride, std::vector<glm::dvec3>& points) {
  const StoredItem& item = store[slot];
  if (store.table().FacesCamera(slot))
    return AddCorners(item.chunk->origin,
                      {item.center - item.half_size, item.center + item.half_size}, points);
  const glm::dmat4 world_from_item = store.table().EyeFromItem(slot, glm::dvec3(0));
  const auto add = [&](const glm::vec3& point) {
    points.emplace_back(world_from_item * glm::dvec4(point, 1));
  };
  const assets::GeometryRef& geometry = *item.kind.geometry;
  if (!item.kind.deformed) std::ranges::for_each(store.hulls().Of(geometry).points, add);
  for (size_t vertex = 0; item.kind.deformed && vertex < geometry->positions.size();
       vertex += stride)
    add(DeformedPosition(*geometry, vertex, store.table(), slot));
}

}  // namespace

std::vector<glm::dvec3> OutlineOf(const ItemStore& store) {
  std::vector<Slot> slots;
  size_t deformed = 0;
  for (const auto& [cell, chunk] : store.chunks()) {
    for (size_t i = 0; i < chunk.slots.size() && slots.size() <= kMostOutlined; ++i) {
      const ItemKind& kind = store[chunk.slots[i]].kind;
      if (kind.framed) slots.push_back(chunk.slots[i]);
      if (kind.framed && kind.deformed) deformed += (*kind.geometry)->positions.size();
    }
  }
  std::vector<glm::dvec3> points;
  if (slots.size() <= kMostOutlined) {
    for (const Slot slot : slots) AddOutline(store, slot, 1 + deformed / kMostDeformed, points);
  } else {
    for (const auto& [cell, chunk] : store.chunks())
      AddCorners(chunk.origin, *chunk.framed_bounds, points);
  }
  // The first is an origin for the rest, so it must not depend on the order of the chunks.
  if (!points.empty()) {
    std::iter_swap(points.begin(),
                   std::ranges::min_element(points, {}, [](const glm::dvec3& point) {
                     return std::tuple(point.x, point.y, point.z);
                   }));
  }
  return points;
}

}  // namespace scenecast::batch
