// The numbers of OBJ and MTL files.
#pragma once

#include <cfloat>
#include <cmath>
#include <optional>
#include <string_view>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

namespace scenecast::assets::obj {

// Nothing unless the word is a finite number.
inline std::optional<float> NumberOf(std::string_view word) {
  float number = 0;
  if (absl::SimpleAtof({word.data(), word.size()}, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

// Also NaN for what exporters print when a number is not finite, such as "-nan(ind)" and "1.#INF".
inline std::optional<double> CoordinateOf(std::string_view word) {
  const absl::string_view text(word.data(), word.size());
  if (double number = 0; absl::SimpleAtod(text, &number))
    return std::abs(number) <= FLT_MAX ? number : NAN;
  return absl::StrContains(text, ".#") ? std::optional<double>(NAN) : std::nullopt;
}

}  // namespace scenecast::assets::obj
