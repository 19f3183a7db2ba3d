#include "server/batch/sensors/item_poses.h"

#include "server/batch/items/batcher.h"

namespace scenecast::batch {

ItemPoses ItemPoses::Of(const Batcher& batcher) {
  const ItemStore& store = batcher.store();
  ItemPoses poses;
  // By geometry and deformation, which instances share.
  absl::flat_hash_map<std::pair<const void*, const void*>, uint64_t> firsts;
  for (const Slot slot : batcher.Surfaces()) {
    const ItemKind& kind = store[slot].kind;
    Item& item =
        poses.items.emplace_back(Item{kind.rank, store.table().EyeFromItem(slot, glm::dvec3(0))});
    const assets::Geometry& geometry = **kind.geometry;
    // A commit can rewrite a mesh's vertices, but not a model's.
    if (geometry.strokes() ||
        (!kind.deformed && !batcher.SourceOf(slot).node->record->HasComponent("mesh")))
      continue;
    const auto [first, is_new] = firsts.try_emplace(
        {&geometry, kind.deformed ? &store.table().DeformationTexel(slot, 0) : nullptr},
        poses.vertices.size());
    if (is_new)
      std::ranges::copy(PositionsOf(geometry, kind.deformed, store.table(), slot),
                        std::back_inserter(poses.vertices));
    item.first_vertex = first->second;
    item.vertex_count = geometry.positions.size();
  }
  std::ranges::sort(poses.items, {}, &Item::rank);
  return poses;
}

const ItemPoses::Item* ItemPoses::Find(uint64_t rank) const {
  const auto found = std::ranges::lower_bound(items, rank, {}, &Item::rank);
  return found != items.end() && found->rank == rank ? &*found : nullptr;
}

std::span<const glm::vec3> ItemPoses::VerticesOf(const Item& item) const {
  return std::span(vertices).subspan(item.first_vertex, item.vertex_count);
}

}  // namespace scenecast::batch
