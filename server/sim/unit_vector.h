// Normalising a vector that may have no direction.
#pragma once

#include <cmath>
#include <type_traits>

#include <glm/glm.hpp>

namespace scenecast::sim {

// `fallback` stands in for one that is no longer than `shortest`, or not finite.
template <typename Vector>
Vector UnitOr(const Vector& vector, const std::type_identity_t<Vector>& fallback,
              typename Vector::value_type shortest = 0) {
  const auto length = glm::length(vector);
  return length > shortest && std::isfinite(length) ? vector / length : fallback;
}

}  // namespace scenecast::sim
