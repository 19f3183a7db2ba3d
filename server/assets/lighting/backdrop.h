// A picture of the whole sphere to show as the sky.
#pragma once

#include <glm/gtc/packing.hpp>

#include "image/bitmap.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

struct Backdrop {
  image::Size size;
  // In rows from the top, with -Z in the middle.
  std::vector<uint64_t> texels;
  // Its rows crowd toward the horizon, as ElevationOfRow has them.
  bool warped = false;
  MemoryBudget::Lease lease;
};

// Four half floats.
inline uint64_t HalfTexel(const glm::vec3& light) {
  return glm::packHalf4x16({glm::min(light, 65000.0F), 1});
}

// In radians, for a share of the way down a warped one.
inline float ElevationOfRow(float share) {
  const float root = 1 - 2 * share;
  return root * std::abs(root) * glm::half_pi<float>();
}

// `file` is an .hdr, a PNG or a JPEG.
absl::StatusOr<std::shared_ptr<const Backdrop>> ImportBackdrop(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory);

}  // namespace scenecast::assets
