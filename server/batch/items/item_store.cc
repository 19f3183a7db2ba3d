#include "server/batch/items/item_store.h"

namespace scenecast::batch {
namespace {

struct Extent {
  glm::dvec3 center;
  glm::dvec3 half_size;
};

Extent ExtentOf(const DrawItem& item) {
  if (item.world_bounds != nullptr)
    return {item.world_bounds->center(), item.world_bounds->half_size()};
  const glm::dmat4& world = item.world_from_item;
  if (item.facing == scene::Facing::kFixed) {
    const assets::Geometry& geometry = **item.kind.geometry;
    const assets::Bounds& bounds = item.bounds != nullptr ? *item.bounds : geometry.bounds;
    // A lone point has no size, and still shows.
    const double margin = (geometry.sways ? item.sway : 0) + (geometry.strokes() ? 1e-6 : 0) +
                          2 * geometry.world_width;
    return {world * glm::dvec4(bounds.center(), 1), bounds.HalfSizeAfter(world) + margin};
  }
  const glm::dvec3 middle = world[2];
  const glm::dvec3 reach = (glm::abs(world[0]) + glm::abs(world[1])) / 2.0;
  if (item.facing == scene::Facing::kSpherical) {
    return {world[3], glm::dvec3(glm::length(glm::abs(middle) + reach))};
  }
  const double around = std::abs(middle.x) + reach.x;
  return {glm::dvec3(world[3]) + item.up.direction() * middle.y,
          glm::abs(item.up.FromUpright({around, reach.y, around}))};
}

}  // namespace

Slot ItemStore::Add() {
  const Slot slot = table_.Add();
  if (slot >= items_.size()) items_.resize(slot + 1);
  return slot;
}

void ItemStore::Remove(Slot slot) {
  Hide(slot);
  table_.Remove(slot);
}

void ItemStore::NoteChange(const StoredItem& item, bool recoloured) {
  if (item.chunk == nullptr) return;
  const glm::dvec3 center = item.chunk->origin + glm::dvec3(item.center);
  const glm::dvec3 half_size = glm::dvec3(item.half_size) + item.chunk->slack();
  changes_.Add({{center - half_size, center + half_size},
                item.kind.layers,
                item.kind.role == Role::kSurface && !recoloured,
                recoloured});
}

const Silhouette* ItemStore::SilhouetteOf(Slot slot) const {
  const auto found = silhouettes_.find(slot);
  return found == silhouettes_.end() ? nullptr : &found->second;
}

void ItemStore::ForgetShadow(Slot slot) {
  const StoredItem& item = items_[slot];
  if (item.chunk != nullptr && IsShadow(item.kind.role) &&
      (silhouettes_.erase(slot) > 0 || item.kind.role == Role::kDrapedShadow))
    changed_shadows_.insert(slot);
}

void ItemStore::Hide(Slot slot) {
  ForgetShadow(slot);
  NoteChange(items_[slot]);
  Leave(slot);
  palette_.Release(std::exchange(items_[slot].kind.material, kNoSlot));
}

void ItemStore::Show(Slot slot, const DrawItem& item) {
  const Extent extent = ExtentOf(item);
  const double size = 2 * std::max({extent.half_size.x, extent.half_size.y, extent.half_size.z});
  if (item.tint.a <= 0 || !assets::IsWithinReach(item.world_from_item) || !(size > 1e-30) ||
      !(glm::length(extent.center) + size <= 1e15)) {
    Hide(slot);
    return;
  }
  ForgetShadow(slot);
  if (item.silhouette != nullptr) silhouettes_[slot] = *item.silhouette;
  if (item.silhouette != nullptr || item.kind.role == Role::kDrapedShadow)
    changed_shadows_.insert(slot);
  StoredItem& stored = items_[slot];
  NoteChange(stored);
  Chunk& chunk = ChunkFor(extent.center, size);
  if (stored.chunk != &chunk || stored.kind.rank != item.kind.rank) Leave(slot);
  if (stored.kind.material != item.kind.material) {
    palette_.Hold(item.kind.material);
    palette_.Release(stored.kind.material);
  }
  stored.kind = item.kind;
  stored.center = extent.center - chunk.origin;
  stored.half_size = extent.half_size;
  stored.kind.faded = item.tint.a < 1;
  stored.kind.mirrored = item.facing == scene::Facing::kFixed &&
                         glm::determinant(glm::dmat3(item.world_from_item)) < 0;
  table_.Write(slot, item, stored.kind.mirrored);
  if (stored.chunk == nullptr) Enter(slot, chunk);
  NoteChange(stored);
  chunk.bounds.Add(stored.center - stored.half_size);
  chunk.bounds.Add(stored.center + stored.half_size);
  MarkStale(chunk);
}

void ItemStore::Restyle(Slot slot, const DrawItem& item) {
  using Likeness = SlotTable::Likeness;
  ItemKind& kind = items_[slot].kind;
  const Likeness likeness =
      items_[slot].chunk == nullptr || kind.ghost != item.kind.ghost || kind.rank != item.kind.rank
          ? Likeness::kOther
          : table_.Compare(slot, item, kind.mirrored);
  if (likeness == Likeness::kSame) return;
  if (likeness == Likeness::kOther ||
      (kind.material != item.kind.material &&
       !palette_[kind.material].CoversAs(palette_[item.kind.material])))
    return Show(slot, item);
  palette_.Hold(item.kind.material);
  palette_.Release(std::exchange(kind.material, item.kind.material));
  table_.Write(slot, item, kind.mirrored);
  NoteChange(items_[slot], /*recoloured=*/true);
}

Chunk& ItemStore::ChunkFor(const glm::dvec3& center, double size) {
  const double width = std::ldexp(1.0, (std::ilogb(size) + 5) & ~1);
  // Half a cell over, so that what stands around the world's origin shares one chunk.
  const glm::dvec3 origin = (glm::floor(center / width + 0.5) - 0.5) * width;
  Chunk& chunk = chunks_[Cell{origin.x, origin.y, origin.z, width}];
  chunk.origin = origin;
  chunk.width = width;
  return chunk;
}

std::optional<std::vector<Slot>::iterator> ItemStore::PlaceIn(Chunk& chunk, Slot slot) const {
  // After this many, sorting once is the cheaper.
  constexpr uint32_t kMostInPlace = 64;
  chunk.unsorted = chunk.unsorted || ++chunk.arrivals_and_departures > kMostInPlace;
  if (chunk.unsorted) return std::nullopt;
  return std::ranges::lower_bound(chunk.slots, OrderOf(slot), {},
                                  [&](Slot other) { return OrderOf(other); });
}

void ItemStore::Leave(Slot slot) {
  Chunk* chunk = std::exchange(items_[slot].chunk, nullptr);
  if (chunk == nullptr) return;
  if (const auto place = PlaceIn(*chunk, slot)) chunk->slots.erase(*place);
  MarkStale(*chunk);
}

void ItemStore::Enter(Slot slot, Chunk& chunk) {
  items_[slot].chunk = &chunk;
  chunk.slots.insert(PlaceIn(chunk, slot).value_or(chunk.slots.end()), slot);
}

void ItemStore::MarkStale(Chunk& chunk) {
  ++chunk.changes;
  chunk.framed_bounds.reset();
  if (!std::exchange(chunk.stale, true)) stale_.push_back(&chunk);
}

void ItemStore::Settle() {
  palette_.DropUnused();
  for (Chunk* chunk : std::exchange(stale_, {})) {
    std::vector<Slot>& slots = chunk->slots;
    if (std::exchange(chunk->unsorted, false)) {
      std::erase_if(slots, [&](Slot slot) { return items_[slot].chunk != chunk; });
      std::ranges::sort(slots, {}, [&](Slot slot) { return OrderOf(slot); });
      // One that left and came back is listed twice.
      slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    }
    if (slots.empty()) {
      chunks_.erase(Cell{chunk->origin.x, chunk->origin.y, chunk->origin.z, chunk->width});
      continue;
    }
    if (chunk->changes > slots.size() / 4) {
      chunk->bounds = BoundsOf(*chunk, /*framed_only=*/false);
      chunk->changes = 0;
    }
    chunk->arrivals_and_departures = 0;
    chunk->stale = false;
  }
}

assets::Bounds ItemStore::BoundsOf(const Chunk& chunk, bool framed_only) const {
  glm::vec3 min(HUGE_VALF);
  glm::vec3 max(-HUGE_VALF);
  for (const Slot slot : chunk.slots) {
    const StoredItem& item = items_[slot];
    if (framed_only && !item.kind.framed) continue;
    min = glm::min(min, item.center - item.half_size);
    max = glm::max(max, item.center + item.half_size);
  }
  return {min, max};
}

assets::Bounds ItemStore::FramedBounds() {
  assets::Bounds bounds;
  for (auto& [cell, chunk] : chunks_) {
    if (!chunk.framed_bounds) chunk.framed_bounds = BoundsOf(chunk, /*framed_only=*/true);
    if (chunk.framed_bounds->empty()) continue;
    bounds.Add(chunk.origin + chunk.framed_bounds->min);
    bounds.Add(chunk.origin + chunk.framed_bounds->max);
  }
  return bounds;
}

}  // namespace scenecast::batch
