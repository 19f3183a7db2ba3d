// The items of one scene, sorted into chunks of space.
#pragma once

#include <deque>
#include <optional>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "server/batch/items/change_log.h"
#include "server/batch/items/hull_cache.h"
#include "server/batch/items/palette.h"
#include "server/simulation/particles/particle_view.h"

namespace scenecast::batch {

// The items of about one size whose middles lie in one cell of a grid. The cell is 8 to 32 times
// as wide as they are, so a scene has useful chunks at any scale.
struct Chunk {
  // The cell's lowest corner, and its width.
  glm::dvec3 origin{0};
  double width = 0;
  // In order of rank. While it is unsorted, it also has those that have left.
  std::vector<Slot> slots;
  // Relative to the origin. It holds all the items, and may have room to spare.
  assets::Bounds bounds;
  // Exactly those that are framed, or nothing until that is asked for.
  std::optional<assets::Bounds> framed_bounds;
  // Since its bounds were last fitted, and since the store last settled.
  uint32_t changes = 0;
  uint32_t arrivals_and_departures = 0;
  bool stale = false;
  bool unsorted = false;

  // Covers the rounding of its items' bounds.
  double slack() const { return width * 1e-6; }
};

struct StoredItem {
  ItemKind kind;
  // Null while it is not shown.
  Chunk* chunk = nullptr;
  // Its bounds, relative to the chunk's origin.
  glm::vec3 center{0};
  glm::vec3 half_size{0};
};

// After changes, call Settle before reading.
class ItemStore {
 public:
  Slot Add();
  void Remove(Slot slot);
  // An item that is faded to nothing, or that floats cannot draw, is hidden.
  void Show(Slot slot, const DrawItem& item);
  // The same, for an item whose geometry is as it was. It logs no more than has changed.
  void Restyle(Slot slot, const DrawItem& item);
  void Hide(Slot slot);
  // Over time it costs a constant for each change, however full the chunks are.
  void Settle();

  const StoredItem& operator[](Slot slot) const { return items_[slot]; }
  size_t slots() const { return items_.size(); }
  using Cell = std::array<double, 4>;
  const absl::node_hash_map<Cell, Chunk>& chunks() const { return chunks_; }
  assets::Bounds FramedBounds();

  // The sprites of an item of particles, and where they start among all of the scene's.
  struct Cloud {
    const scene::EmitterView* emitter = nullptr;
    uint32_t first_sprite = 0;
  };
  using Clouds = absl::flat_hash_map<Slot, Cloud>;
  Clouds& clouds() { return clouds_; }
  const Clouds& clouds() const { return clouds_; }

  // Null unless it is the shadow of one.
  const Silhouette* SilhouetteOf(Slot slot) const;
  // The draped shadows and the silhouettes that were shown or hidden since the last call.
  absl::flat_hash_set<Slot> TakeChangedShadows() { return std::exchange(changed_shadows_, {}); }
  // It looks different, though it has not moved.
  void NoteRecoloured(Slot slot) { NoteChange(items_[slot], /*recoloured=*/true); }

  ChangeLog& changes() { return changes_; }
  const ChangeLog& changes() const { return changes_; }
  SlotTable& table() { return table_; }
  const SlotTable& table() const { return table_; }
  Palette& palette() { return palette_; }
  const Palette& palette() const { return palette_; }
  HullCache& hulls() const { return hulls_; }

 private:
  Chunk& ChunkFor(const glm::dvec3& center, double size);
  // If it is shown.
  void NoteChange(const StoredItem& item, bool recoloured = false);
  // Before it is hidden, or shown anew.
  void ForgetShadow(Slot slot);
  void Leave(Slot slot);
  void Enter(Slot slot, Chunk& chunk);
  // Where the slot is, or belongs, in a chunk that is worth keeping in order. Nothing for any
  // other.
  std::optional<std::vector<Slot>::iterator> PlaceIn(Chunk& chunk, Slot slot) const;
  std::pair<uint64_t, Slot> OrderOf(Slot slot) const { return {items_[slot].kind.rank, slot}; }
  assets::Bounds BoundsOf(const Chunk& chunk, bool framed_only) const;
  void MarkStale(Chunk& chunk);

  SlotTable table_;
  Palette palette_{table_};
  // By slot. Those of materials are never shown.
  std::deque<StoredItem> items_;
  absl::node_hash_map<Cell, Chunk> chunks_;
  std::vector<Chunk*> stale_;
  Clouds clouds_;
  absl::flat_hash_map<Slot, Silhouette> silhouettes_;
  absl::flat_hash_set<Slot> changed_shadows_;
  ChangeLog changes_;
  mutable HullCache hulls_;
};

}  // namespace scenecast::batch
