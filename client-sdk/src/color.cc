#include <scenecast/color.h>

#include "conversions.h"
#include "wire/scene_file/css_color.h"
#include "wire/status/status_macros.h"

namespace scenecast {

Color Rgb(uint32_t hex, float alpha) {
  const auto channel = [&](int shift) { return static_cast<float>((hex >> shift & 255) / 255.0); };
  Color color{channel(16), channel(8), channel(0)};
  if (alpha != 1) color.a = alpha;
  return color;
}

absl::StatusOr<Color> ParseColor(std::string_view css) {
  ASSIGN_OR_RETURN(const v1::Color message, scene_file::ParseCssColor(css));
  Color color;
  Convert(message, color);
  return color;
}

}  // namespace scenecast
