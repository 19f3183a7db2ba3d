// The materials that a scene's items show. An item holds its material's slot, so an edit to a
// material costs the same however many show it.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "server/batch/items/slot_table.h"

namespace scenecast::batch {

class Palette {
 public:
  using SurfaceRef = std::shared_ptr<const assets::Surface>;

  explicit Palette(SlotTable& table) : table_(table) {}

  // `id` is that of a scene's material, and empty for a surface that never changes. The slot lasts
  // until DropUnused finds that nothing holds it.
  Slot Find(const std::string& id, const SurfaceRef& surface);
  // These take kNoSlot too.
  void Hold(Slot slot);
  void Release(Slot slot);
  void DropUnused();

  // Does nothing if no item shows that material. Returns whether only colours have changed.
  bool Update(const std::string& id, const SurfaceRef& surface);

  const assets::Surface& operator[](Slot slot) const { return *entries_.at(slot).surface; }

  bool has_shaders() const { return !reaches_.empty(); }
  // The farthest that any of them moves a vertex.
  float reach() const;
  // Some texture shows a camera.
  bool has_feeds() const { return !with_feeds_.empty(); }

 private:
  // An ID, or else a surface.
  using Name = std::pair<std::string, const assets::Surface*>;

  struct Entry {
    Name name;
    SurfaceRef surface;
    uint32_t holders = 0;
    SlotTable::Span mappings;
  };

  void Write(Slot slot, const SurfaceRef& surface);

  SlotTable& table_;
  absl::flat_hash_map<Name, Slot> slots_;
  absl::flat_hash_map<Slot, Entry> entries_;
  std::vector<Slot> maybe_unused_;
  // Of those that have a shader.
  absl::flat_hash_map<Slot, float> reaches_;
  absl::flat_hash_set<Slot> with_feeds_;
};

}  // namespace scenecast::batch
