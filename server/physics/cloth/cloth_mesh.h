// A mesh as the particles of a cloth, and the links between them.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec3.hpp>

namespace scenecast::physics {

// As in cloth.proto.
struct ClothPin {
  glm::dvec3 from{0};
  glm::dvec3 to{0};
  double radius = 0;

  bool operator==(const ClothPin&) const = default;
};

// Lengths are in metres.
struct ClothMesh {
  struct Link {
    uint32_t a = 0;
    uint32_t b = 0;
    double length = 0;
  };

  // The vertices and the pins are in the space of a node that has this scale in the world.
  // INVALID_ARGUMENT if no triangle has an area.
  static absl::StatusOr<ClothMesh> Build(std::span<const glm::dvec3> vertices,
                                         std::span<const uint32_t> indices,
                                         std::span<const ClothPin> pins, const glm::dvec3& scale);

  // Vertices that share a position are one particle.
  std::vector<uint32_t> particle_of_vertex;
  // In the node's space.
  std::vector<glm::dvec3> rest;
  std::vector<glm::uvec3> triangles;
  std::vector<uint32_t> pinned;
  // The edges, apart from those that cross a cell of a grid. They do not stretch.
  std::vector<Link> threads;
  // Both ways across such a cell. They give, so that it shears as woven cloth does.
  std::vector<Link> diagonals;
  // Across each thread, between the far corners of its two triangles.
  std::vector<Link> bends;
  // From a pin to each particle for which it is the nearest, by way of the cloth. The solver moves
  // a pull by a few links a step, so without them a large cloth would sag like rubber.
  std::vector<Link> tethers;
  double mean_thread = 0;
  // The diagonal of its bounds.
  double size = 0;
  // Of the farthest particle from the node's origin.
  double radius = 0;
};

}  // namespace scenecast::physics
