// Colours as CSS writes them.
#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "scenecast/v1/values.pb.h"

namespace scenecast::scene_file {

// Takes hexadecimal digits after "#", rgb(), rgba() and names. An alpha of 1 is left out, so that
// every way to write a colour gives the same message.
absl::StatusOr<v1::Color> ParseCssColor(std::string_view css);

}  // namespace scenecast::scene_file
