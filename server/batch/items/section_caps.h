// The items that fill the cuts of a camera's sections.
//
// A cap is geometry like any other, so picks, depth, IDs, edges and shadows need no case for it.
#pragma once

#include "server/batch/items/item_store.h"
#include "server/components/cameras/section.h"

namespace scenecast::batch {

// How a box lies to some sections.
enum class Cutting { kKept, kCut, kRemoved };

// The box is relative to `origin`. What reaches no more than `slack` past a plane is not cut by it.
Cutting CuttingOf(std::span<const scene::Section> sections, const glm::dvec3& origin,
                  const glm::dvec3& center, const glm::dvec3& half_size, double slack);

class SectionCaps {
 public:
  // It costs nothing if neither the sections nor the items have changed. It lets the store settle.
  void Update(std::span<const scene::Section> sections, ItemStore& store);

  // The item that a cap was cut from. Any other slot gives itself.
  Slot SourceOf(Slot slot) const;
  bool cuts() const { return !sections_.empty(); }

 private:
  struct Cap {
    Slot slot = kNoSlot;
    assets::GeometryRef geometry;
  };
  struct Sliced {
    // Tells a living geometry from a new one at the same address.
    std::weak_ptr<const assets::Geometry> source;
    // Null for no cap.
    assets::GeometryRef cap;
  };
  struct Wanted;

  std::vector<Wanted> FindWanted(ItemStore& store);
  assets::GeometryRef GeometryFor(const ItemStore& store, Slot source, size_t section);

  std::vector<scene::Section> sections_;
  // The end of the ChangeLog after the last update.
  uint64_t updated_at_ = 0;
  // By the slot of what was cut, and the section.
  absl::node_hash_map<std::pair<Slot, size_t>, Cap> caps_;
  // By geometry and planes, so that views with different sections can take turns. When the first
  // has grown large it replaces the second.
  std::array<absl::flat_hash_map<std::string, Sliced>, 2> sliced_;
  size_t sliced_triangles_ = 0;
};

}  // namespace scenecast::batch
