// Radiance .hdr files.
#pragma once

#include <functional>
#include <span>

#include <glm/vec3.hpp>

#include "image/bitmap.h"

namespace scenecast::assets {

bool IsRadiance(std::string_view file);
absl::StatusOr<image::Size> RadianceSize(std::string_view file);

// Calls `take` with each row's number from the top, and its linear colours.
using TakeRow = std::function<void(uint32_t, std::span<const glm::vec3>)>;
absl::Status DecodeRadiance(std::string_view file, const TakeRow& take);

}  // namespace scenecast::assets
