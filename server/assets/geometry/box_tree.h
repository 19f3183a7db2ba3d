// A bounding volume hierarchy over boxes, for finding those that overlap another.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/assets/bounds.h"

namespace scenecast::assets {

// Immutable. Building it takes about as long as sorting the boxes does.
class BoxTree {
 public:
  BoxTree() = default;
  // None may be empty or infinite.
  explicit BoxTree(std::span<const Bounds> boxes);

  // Calls `visit` with the number of each that overlaps `box`. Neighbours tend to come together.
  template <typename Visit>
  void ForEachOverlap(const Bounds& box, const Visit& visit) const {
    for (size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      if (!node.bounds.Overlaps(box)) {
        i = node.end;
        continue;
      }
      if (node.end == ++i) visit(node.box);
    }
  }

  Bounds bounds() const { return nodes_.empty() ? Bounds() : nodes_[0].bounds; }

 private:
  // Its descendants follow it.
  struct Node {
    Bounds bounds;
    // The first node after those.
    uint32_t end = 0;
    // For a leaf.
    uint32_t box = 0;
  };

  void Build(std::span<const Bounds> boxes, std::span<uint32_t> numbers);

  std::vector<Node> nodes_;
};

}  // namespace scenecast::assets
