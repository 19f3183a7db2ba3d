#include "server/assets/geometry/box_tree.h"

#include <algorithm>
#include <numeric>

namespace scenecast::assets {

BoxTree::BoxTree(std::span<const Bounds> boxes) {
  std::vector<uint32_t> numbers(boxes.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  nodes_.reserve(2 * boxes.size());
  if (!boxes.empty()) Build(boxes, numbers);
}

void BoxTree::Build(std::span<const Bounds> boxes, std::span<uint32_t> numbers) {
  Bounds all;
  Bounds centers;
  for (const uint32_t number : numbers) {
    all.Add(boxes[number].min);
    all.Add(boxes[number].max);
    centers.Add(boxes[number].center());
  }
  const size_t own = nodes_.size();
  nodes_.push_back({all, 0, numbers[0]});
  if (numbers.size() > 1) {
    const glm::dvec3 spread = centers.half_size();
    const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : (spread.y >= spread.z ? 1 : 2);
    // A floor among small things would make every node above it as wide as itself.
    const auto wide = std::partition(numbers.begin(), numbers.end(), [&](uint32_t number) {
      return boxes[number].half_size()[axis] < all.half_size()[axis] / 2;
    });
    size_t half = wide - numbers.begin();
    if (half == 0 || half == numbers.size() || own >= 8) {
      half = numbers.size() / 2;
      std::ranges::nth_element(numbers, numbers.begin() + static_cast<ptrdiff_t>(half), {},
                               [&](uint32_t number) { return boxes[number].center()[axis]; });
    }
    Build(boxes, numbers.first(half));
    Build(boxes, numbers.subspan(half));
  }
  nodes_[own].end = nodes_.size();
}

}  // namespace scenecast::assets
