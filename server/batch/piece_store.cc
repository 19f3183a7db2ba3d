#include "server/batch/piece_store.h"

namespace scenecast::batch {
namespace {

struct Extent {
  glm::dvec3 center;
  glm::dvec3 half_size;
};

Extent ExtentOf(const Piece& piece) {
  if (piece.world_bounds != nullptr)
    return {piece.world_bounds->center(), piece.world_bounds->half_size()};
  const glm::dmat4& world = piece.world_from_piece;
  if (piece.facing == scene::Facing::kFixed) {
    const assets::Geometry& geometry = **piece.kind.geometry;
    const assets::Bounds& bounds = piece.bounds != nullptr ? *piece.bounds : geometry.bounds;
    // A lone point has no size, and still shows.
    const double margin = (geometry.sways ? piece.sway : 0) + (geometry.strokes() ? 1e-6 : 0);
    return {world * glm::dvec4(bounds.center(), 1), bounds.HalfSizeAfter(world) + margin};
  }
  const glm::dvec3 middle = world[2];
  const glm::dvec3 reach = (glm::abs(world[0]) + glm::abs(world[1])) / 2.0;
  if (piece.facing == scene::Facing::kSpherical) {
    return {world[3], glm::dvec3(glm::length(glm::abs(middle) + reach))};
  }
  const double around = std::abs(middle.x) + reach.x;
  return {world[3] + glm::dvec4(0, middle.y, 0, 0), {around, reach.y, around}};
}

}  // namespace

Slot PieceStore::Add() {
  const Slot slot = table_.Add();
  if (slot >= pieces_.size()) pieces_.resize(slot + 1);
  return slot;
}

void PieceStore::Remove(Slot slot) {
  Hide(slot);
  table_.Remove(slot);
}

void PieceStore::NoteChange(const StoredPiece& piece) {
  if (piece.chunk == nullptr) return;
  const glm::dvec3 center = piece.chunk->origin + glm::dvec3(piece.center);
  const glm::dvec3 half_size = glm::dvec3(piece.half_size) + piece.chunk->slack();
  changes_.Add({{center - half_size, center + half_size},
                piece.kind.layers,
                piece.kind.role == Role::kSurface});
}

void PieceStore::Hide(Slot slot) {
  NoteChange(pieces_[slot]);
  Leave(slot);
  palette_.Release(std::exchange(pieces_[slot].kind.material, kNoSlot));
}

void PieceStore::Show(Slot slot, const Piece& piece) {
  const Extent extent = ExtentOf(piece);
  const double size = 2 * std::max({extent.half_size.x, extent.half_size.y, extent.half_size.z});
  if (piece.tint.a <= 0 || !assets::IsWithinReach(piece.world_from_piece) || !(size > 1e-30) ||
      !(glm::length(extent.center) + size <= 1e15)) {
    Hide(slot);
    return;
  }
  StoredPiece& stored = pieces_[slot];
  NoteChange(stored);
  Chunk& chunk = ChunkFor(extent.center, size);
  if (stored.chunk != &chunk || stored.kind.rank != piece.kind.rank) Leave(slot);
  if (stored.kind.material != piece.kind.material) {
    palette_.Hold(piece.kind.material);
    palette_.Release(stored.kind.material);
  }
  stored.kind = piece.kind;
  stored.center = extent.center - chunk.origin;
  stored.half_size = extent.half_size;
  stored.kind.faded = piece.tint.a < 1;
  stored.kind.mirrored = piece.facing == scene::Facing::kFixed &&
                         glm::determinant(glm::dmat3(piece.world_from_piece)) < 0;
  table_.Write(slot, piece, stored.kind.mirrored);
  if (stored.chunk == nullptr) Enter(slot, chunk);
  NoteChange(stored);
  chunk.bounds.Add(stored.center - stored.half_size);
  chunk.bounds.Add(stored.center + stored.half_size);
  MarkStale(chunk);
}

Chunk& PieceStore::ChunkFor(const glm::dvec3& center, double size) {
  const double width = std::ldexp(1.0, (std::ilogb(size) + 5) & ~1);
  // Half a cell over, so that what stands around the world's origin shares one chunk.
  const glm::dvec3 origin = (glm::floor(center / width + 0.5) - 0.5) * width;
  Chunk& chunk = chunks_[Cell{origin.x, origin.y, origin.z, width}];
  chunk.origin = origin;
  chunk.width = width;
  return chunk;
}

std::optional<std::vector<Slot>::iterator> PieceStore::PlaceIn(Chunk& chunk, Slot slot) const {
  // After this many, sorting once is the cheaper.
  constexpr uint32_t kMostInPlace = 64;
  chunk.unsorted = chunk.unsorted || ++chunk.arrivals_and_departures > kMostInPlace;
  if (chunk.unsorted) return std::nullopt;
  return std::ranges::lower_bound(chunk.slots, OrderOf(slot), {},
                                  [&](Slot other) { return OrderOf(other); });
}

void PieceStore::Leave(Slot slot) {
  Chunk* chunk = std::exchange(pieces_[slot].chunk, nullptr);
  if (chunk == nullptr) return;
  if (const auto place = PlaceIn(*chunk, slot)) chunk->slots.erase(*place);
  MarkStale(*chunk);
}

void PieceStore::Enter(Slot slot, Chunk& chunk) {
  pieces_[slot].chunk = &chunk;
  chunk.slots.insert(PlaceIn(chunk, slot).value_or(chunk.slots.end()), slot);
}

void PieceStore::MarkStale(Chunk& chunk) {
  ++chunk.changes;
  chunk.framed_bounds.reset();
  if (!std::exchange(chunk.stale, true)) stale_.push_back(&chunk);
}

void PieceStore::Settle() {
  palette_.DropUnused();
  for (Chunk* chunk : std::exchange(stale_, {})) {
    std::vector<Slot>& slots = chunk->slots;
    if (std::exchange(chunk->unsorted, false)) {
      std::erase_if(slots, [&](Slot slot) { return pieces_[slot].chunk != chunk; });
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

assets::Bounds PieceStore::BoundsOf(const Chunk& chunk, bool framed_only) const {
  glm::vec3 min(HUGE_VALF);
  glm::vec3 max(-HUGE_VALF);
  for (const Slot slot : chunk.slots) {
    const StoredPiece& piece = pieces_[slot];
    if (framed_only && !piece.kind.framed) continue;
    min = glm::min(min, piece.center - piece.half_size);
    max = glm::max(max, piece.center + piece.half_size);
  }
  return {min, max};
}

assets::Bounds PieceStore::FramedBounds() {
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
