// An optional glm vector that takes its numbers in one pair of braces: `.position = {0, 1, 0}`.
#pragma once

#include <optional>
#include <type_traits>

namespace scenecast {

template <typename Vector>
struct OptionalVector : std::optional<Vector> {
  using std::optional<Vector>::optional;

  template <typename... Numbers,
            typename = std::enable_if_t<sizeof...(Numbers) == Vector::length() &&
                                        (std::is_arithmetic_v<Numbers> && ...)>>
  // NOLINTNEXTLINE(google-explicit-constructor): braces must convert.
  OptionalVector(Numbers... numbers) : std::optional<Vector>(Vector(numbers...)) {}

  friend bool operator==(const OptionalVector& a, const OptionalVector& b) {
    return a.has_value() == b.has_value() && (!a.has_value() || *a == *b);
  }
};

}  // namespace scenecast
