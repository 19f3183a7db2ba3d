// The numbers of OBJ and MTL files.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include <absl/strings/numbers.h>

namespace scenecast::assets::obj {

// Nothing unless the word is a finite number.
inline std::optional<float> NumberOf(std::string_view word) {
  float number = 0;
  if (absl::SimpleAtof({word.data(), word.size()}, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

}  // namespace scenecast::assets::obj
