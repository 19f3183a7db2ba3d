// The light of a picture of the surroundings, filtered for every roughness.
#pragma once

#include <array>
#include <functional>

#include <glm/vec3.hpp>

#include "image/bitmap.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

// What a white matte surface shows, as the factors of 1, y, z, x, yx, yz, 3zz - 1, zx and xx - yy
// of its normal.
using Irradiance = std::array<glm::vec3, 9>;

// With the surroundings turned counter-clockwise about +Y.
Irradiance Turned(const Irradiance& irradiance, float radians);

struct Panorama {
  // Of the first level.
  uint32_t side = 0;
  // As cube_map.h lays them out. A texel is four half floats.
  std::vector<std::vector<uint64_t>> levels;
  Irradiance irradiance{};
  MemoryBudget::Lease lease;
};

constexpr size_t PanoramaBytes(size_t side) { return 8 * side * side * sizeof(uint64_t); }

using LightToward = std::function<glm::vec3(const glm::vec3& direction)>;

// A small one, for surroundings that have no detail. It takes a few milliseconds.
Panorama SmoothPanorama(const LightToward& light);

// `file` is an .hdr, a PNG or a JPEG.
absl::StatusOr<std::shared_ptr<const Panorama>> ImportPanorama(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory);

}  // namespace scenecast::assets
