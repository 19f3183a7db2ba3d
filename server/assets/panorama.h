// The light of a picture of the surroundings, filtered for every roughness.
#pragma once

#include <array>

#include <glm/vec3.hpp>

#include "image/bitmap.h"
#include "server/limits/memory_budget.h"

namespace scenecast::assets {

// What a white matte surface shows, as the factors of 1, y, z, x, yx, yz, 3zz - 1, zx and xx - yy
// of its normal.
using Irradiance = std::array<glm::vec3, 9>;

// With the surroundings turned counter-clockwise about +Y.
Irradiance Turned(const Irradiance& irradiance, float radians);

struct Panorama {
  static constexpr size_t kSide = 256;
  static constexpr size_t kLevels = 6;
  static constexpr size_t kBytes = 8 * kSide * kSide * sizeof(uint64_t);

  // As cube_map.h lays them out. A texel is four half floats.
  std::array<std::vector<uint64_t>, kLevels> levels;
  Irradiance irradiance{};
  MemoryBudget::Lease lease;
};

// `file` is an .hdr, a PNG or a JPEG.
absl::StatusOr<std::shared_ptr<const Panorama>> ImportPanorama(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory);

}  // namespace scenecast::assets
