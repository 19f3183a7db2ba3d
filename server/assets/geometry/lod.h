// Levels of detail of one geometry: a tree of ever coarser lists of its own vertices.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "server/assets/geometry/geometry.h"

namespace scenecast::assets {

// A node stands for all that lies below it, so any cut through the tree is the whole geometry. The
// triangles of a cut leave no cracks. All lengths are in the geometry's space.
struct Lod {
  struct Node {
    glm::vec3 center{0};
    glm::vec3 half_size{0};
    // How far it strays from the geometry. 0 for a leaf, and never less than a child's.
    float error = 0;
    // Its triangles all face away from a point whose direction to them has a cosine above
    // `cone_cutoff` with this.
    glm::vec3 cone_axis{0};
    float cone_cutoff = 1;
    uint32_t first_index = 0;
    uint32_t index_count = 0;
    // Places in `nodes`, as many as it has.
    std::array<uint32_t, 4> children{};
    uint32_t child_count = 0;
  };

  // The root comes last.
  std::vector<Node> nodes;
  std::vector<uint32_t> indices;
  // For points: the position at each of those, so that a node's lie together.
  std::vector<glm::vec3> positions;

  std::span<const uint32_t> IndicesOf(const Node& node) const {
    return std::span(indices).subspan(node.first_index, node.index_count);
  }
  size_t bytes() const;
};

// False for lines, for what is too small to gain, and for vertices that move.
bool CanHaveLod(const Geometry& geometry);

// It takes about a second for each million triangles or three million points. Nothing once
// `cancelled` says so, which it asks every few milliseconds.
std::optional<Lod> BuildLod(const Geometry& geometry, const std::function<bool()>& cancelled);

}  // namespace scenecast::assets
