// A surface's alpha at one point, worked out on the processor.
#pragma once

#include "server/assets/geometry/geometry.h"
#include "server/assets/surface.h"

namespace scenecast::assets {

// `weights` are those of the triangle's corners. It takes the nearest texel.
float AlphaAt(const Geometry& geometry, const Surface& surface, uint32_t triangle,
              const glm::vec3& weights);

}  // namespace scenecast::assets
