// Where the surfaces of one state of a scene were, for the optical flow of a later one.
#pragma once

#include <span>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::batch {

class Batcher;

// Both lists are of plain numbers, so that another worker can use them.
struct ItemPoses {
  struct Item {
    // As in ItemKind.
    uint64_t rank = 0;
    glm::dmat4x3 world_from_item{1};
    // Among `vertices`. Only those that can change their shape have any.
    uint64_t first_vertex = 0;
    uint64_t vertex_count = 0;
  };

  static ItemPoses Of(const Batcher& batcher);

  // Null if there is none.
  const Item* Find(uint64_t rank) const;
  std::span<const glm::vec3> VerticesOf(const Item& item) const;

  // In order of rank.
  std::vector<Item> items;
  std::vector<glm::vec3> vertices;
};

}  // namespace scenecast::batch
