// Keeps the detail of a mesh that lies far from its file's origin, as surveys do.
#pragma once

#include "server/assets/bounds.h"

namespace scenecast::assets {

// The point from which to measure a mesh's vertices as floats. It is 0 unless that would lose much.
inline glm::dvec3 LocalOriginOf(const Bounds& bounds) {
  if (bounds.empty()) return glm::dvec3(0);
  const double distance = glm::length(bounds.center());
  const double radius = glm::length(bounds.half_size());
  return distance > 2 * radius && (distance > 1024 || distance > 512 * radius) ? bounds.center()
                                                                               : glm::dvec3(0);
}

}  // namespace scenecast::assets
