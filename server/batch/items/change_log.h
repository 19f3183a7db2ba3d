// Where a scene's items last changed, for pictures that redraw only that.
#pragma once

#include <optional>
#include <vector>

#include "server/assets/bounds.h"

namespace scenecast::batch {

class ChangeLog {
 public:
  // An item came here, or left.
  struct Change {
    assets::Bounds bounds;
    uint32_t layers = 0;
    bool may_cast_shadows = false;
    // It only changed its colours.
    bool recoloured = false;
  };

  void Add(const Change& change) {
    ring_[end_++ % kKept] = change;
    shapes_ += change.recoloured ? 0 : 1;
  }
  void AddEverything(bool recoloured = false) {
    end_ += kKept + 1;
    shapes_ += recoloured ? 0 : 1;
  }

  // It rises with each change that shadows and outlines may have to follow.
  uint64_t shapes() const { return shapes_; }
  uint64_t end() const { return end_; }
  // From an earlier end. Nothing if there were too many to keep.
  std::optional<std::vector<Change>> Since(uint64_t start) const {
    if (end_ - start > kKept) return std::nullopt;
    std::vector<Change> changes;
    for (; start < end_; ++start) changes.push_back(ring_[start % kKept]);
    return changes;
  }

 private:
  static constexpr size_t kKept = 512;

  std::array<Change, kKept> ring_{};
  uint64_t end_ = 0;
  uint64_t shapes_ = 0;
};

}  // namespace scenecast::batch
