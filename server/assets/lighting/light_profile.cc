#include "server/assets/lighting/light_profile.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/constants.hpp>

#include "server/assets/lighting/ies.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {

absl::StatusOr<std::shared_ptr<const LightProfile>> ImportLightProfile(std::string_view file,
                                                                       MemoryBudget& memory) {
  constexpr image::Size kSize{361, 289};
  // For the copies of its text, and its numbers.
  ASSIGN_OR_RETURN(const MemoryBudget::Lease reading, memory.Reserve(7 * file.size()));
  ASSIGN_OR_RETURN(const Photometry photometry, ReadIes(file));
  const float most = std::ranges::max(photometry.candelas);
  Image table{.bitmap = {kSize}};
  ASSIGN_OR_RETURN(table.lease, memory.Reserve(4 * kSize.pixels()));
  table.bitmap.rgba.reserve(4 * kSize.pixels());
  for (uint32_t row = 0; row < kSize.height; ++row) {
    const double around = glm::two_pi<double>() * row / (kSize.height - 1);
    for (uint32_t column = 0; column < kSize.width; ++column) {
      // A direction at a pole would lose its angle around.
      const double off_axis =
          glm::pi<double>() * std::clamp(column / (kSize.width - 1.0), 1e-9, 1 - 1e-9);
      const double candelas =
          photometry.CandelasToward({std::sin(off_axis) * std::cos(around),
                                     std::sin(off_axis) * std::sin(around), -std::cos(off_axis)});
      const int64_t share = most > 0 ? std::lround(candelas / most * 0xffffff) : 0;
      for (const int64_t byte : {share >> 16, share >> 8, share, int64_t{255}})
        table.bitmap.rgba.push_back(static_cast<uint8_t>(byte));
    }
  }
  return std::make_shared<const LightProfile>(
      LightProfile{most, std::make_shared<const Image>(std::move(table))});
}

}  // namespace scenecast::assets
