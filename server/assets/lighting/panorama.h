// The light of a picture of the surroundings, filtered for every roughness.
#pragma once

#include <functional>

#include <glm/vec3.hpp>

#include "image/bitmap.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

struct Panorama {
  static constexpr size_t kRadianceSide = 32;

  // Of the first level.
  uint32_t side = 0;
  // As cube_map.h lays them out. A texel is four half floats. The last, for a roughness of 1, is
  // also what a white matte surface shows.
  std::vector<std::vector<uint64_t>> levels;
  // The levels were divided by this, to fit half floats.
  float scale = 1;
  // A small cube of the light with no blur.
  std::vector<glm::vec3> radiance;
  MemoryBudget::Lease lease;
};

constexpr size_t PanoramaBytes(size_t side) { return 8 * side * side * sizeof(uint64_t); }

using LightToward = std::function<glm::vec3(const glm::vec3& direction)>;

// A small one, for surroundings that have no detail. It takes a few milliseconds.
Panorama SmoothPanorama(const LightToward& light);

absl::StatusOr<std::shared_ptr<const Panorama>> DetailedPanorama(const LightToward& light,
                                                                 MemoryBudget& memory);

// `file` is an .hdr, a PNG or a JPEG.
absl::StatusOr<std::shared_ptr<const Panorama>> ImportPanorama(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory);

}  // namespace scenecast::assets
