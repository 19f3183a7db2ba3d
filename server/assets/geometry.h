// Indexed triangles, checked and ready to draw.
#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec2.hpp>

#include "server/assets/bounds.h"
#include "server/limits/memory_budget.h"

namespace scenecast::assets {

// Front faces wind counter-clockwise. An attribute is empty or covers every vertex.
struct Geometry {
  std::vector<glm::vec3> positions;
  // Of unit length, and never empty once finished.
  std::vector<glm::vec3> normals;
  // As in glTF: cross(normal, xyz) * w points up the texture. Never empty once finished.
  std::vector<glm::vec4> tangents;
  // (0, 0) is a texture's top left corner.
  std::vector<glm::vec2> uvs;
  // Linear, with straight alpha.
  std::vector<glm::vec4> colors;
  std::vector<uint32_t> indices;
  Bounds bounds;
  // Some vertex has an alpha below 1.
  bool translucent = false;
  MemoryBudget::Lease lease;
};

using GeometryRef = std::shared_ptr<const Geometry>;

// What it takes on the GPU, in texels of 16 bytes: three for a vertex, and one for four indices.
inline uint64_t TexelsOf(const Geometry& geometry) {
  return 3 * geometry.positions.size() + (geometry.indices.size() + 3) / 4;
}

// What to reserve before building a geometry of this size.
uint64_t GeometryBytes(uint64_t vertices, uint64_t indices);

// Checks `geometry`, and fills in its bounds and any missing indices, normals and tangents. An
// error names the attribute.
absl::StatusOr<std::shared_ptr<const Geometry>> Finish(Geometry geometry);

}  // namespace scenecast::assets
