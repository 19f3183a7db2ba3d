#include "server/batch/piece_store.h"

namespace scenecast::batch {
namespace {

struct Extent {
  glm::dvec3 center;
  glm::dvec3 half_size;
};

Extent ExtentOf(const Piece& piece) {
  const glm::dmat4& world = piece.world_from_piece;
  if (piece.facing == scene::Facing::kFixed) {
    const assets::Bounds& bounds = (*piece.kind.geometry)->bounds;
    return {world * glm::dvec4(bounds.center(), 1), bounds.HalfSizeAfter(world)};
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

void PieceStore::Hide(Slot slot) {
  MoveTo(slot, nullptr);
  palette_.Release(std::exchange(pieces_[slot].kind.material, kNoSlot));
}

void PieceStore::Show(Slot slot, const Piece& piece) {
  const Extent extent = ExtentOf(piece);
  const double size = 2 * std::max({extent.half_size.x, extent.half_size.y, extent.half_size.z});
  if (piece.tint.a <= 0 || !assets::IsWithinReach(piece.world_from_piece) || !(size > 1e-30) ||
      glm::length(extent.center) + size > 1e15) {
    Hide(slot);
    return;
  }
  StoredPiece& stored = pieces_[slot];
  Chunk& chunk = ChunkFor(extent.center, size);
  MoveTo(slot, &chunk);
  MarkStale(chunk);
  chunk.unsorted = chunk.unsorted || stored.kind.rank != piece.kind.rank;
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

void PieceStore::MoveTo(Slot slot, Chunk* chunk) {
  StoredPiece& stored = pieces_[slot];
  if (stored.chunk == chunk) return;
  if (Chunk* left = std::exchange(stored.chunk, chunk)) {
    left->unsorted = true;
    MarkStale(*left);
  }
  if (chunk == nullptr) return;

  chunk->slots.push_back(slot);
  chunk->unsorted = true;
}

void PieceStore::MarkStale(Chunk& chunk) {
  if (!std::exchange(chunk.stale, true)) stale_.push_back(&chunk);
}

void PieceStore::Settle() {
  palette_.DropUnused();
  for (Chunk* chunk : std::exchange(stale_, {})) {
    std::vector<Slot>& slots = chunk->slots;
    if (std::exchange(chunk->unsorted, false)) {
      std::erase_if(slots, [&](Slot slot) { return pieces_[slot].chunk != chunk; });
      std::ranges::sort(slots, {},
                        [&](Slot slot) { return std::pair(pieces_[slot].kind.rank, slot); });
      // One that left and came back is listed twice.
      slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    }
    if (slots.empty()) {
      chunks_.erase(Cell{chunk->origin.x, chunk->origin.y, chunk->origin.z, chunk->width});
      continue;
    }
    // Of the rest, and of those that are framed.
    std::array<glm::vec3, 2> low = {glm::vec3(HUGE_VALF), glm::vec3(HUGE_VALF)};
    std::array<glm::vec3, 2> high = {-low[0], -low[0]};
    for (const Slot slot : slots) {
      const StoredPiece& piece = pieces_[slot];
      const size_t which = piece.kind.framed ? 1 : 0;
      low[which] = glm::min(low[which], piece.center - piece.half_size);
      high[which] = glm::max(high[which], piece.center + piece.half_size);
    }
    chunk->bounds = {glm::min(low[0], low[1]), glm::max(high[0], high[1])};
    chunk->framed_bounds = {low[1], high[1]};
    chunk->stale = false;
  }
}

assets::Bounds PieceStore::FramedBounds() const {
  assets::Bounds bounds;
  for (const auto& [cell, chunk] : chunks_) {
    if (chunk.framed_bounds.empty()) continue;
    bounds.Add(chunk.origin + chunk.framed_bounds.min);
    bounds.Add(chunk.origin + chunk.framed_bounds.max);
  }
  return bounds;
}

}  // namespace scenecast::batch
