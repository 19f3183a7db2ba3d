// Ways to write a colour.
#pragma once

#include <string_view>

#include <absl/status/statusor.h>
#include <scenecast/types.h>

namespace scenecast {

// From 0xRRGGBB.
Color Rgb(uint32_t hex, float alpha = 1);

// CSS's #rgb, #rgba, #rrggbb, #rrggbbaa, rgb(), rgba() and colour names, in any letter case.
absl::StatusOr<Color> ParseColor(std::string_view css);

}  // namespace scenecast
