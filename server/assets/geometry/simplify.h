// Coarser versions of some of a mesh's triangles, made of its own vertices.
#pragma once

#include <span>
#include <vector>

#include "server/assets/geometry/geometry.h"

namespace scenecast::assets {

struct Simplified {
  std::vector<uint32_t> indices;
  // How far they stray from what was given, in the geometry's space.
  float error = 0;
};

// It aims for `share` of the triangles, and may stop far short of that. With `lock_border`, the
// edges that only one of them has stay, so that they still meet their neighbours. It costs what
// `indices` has, however large the geometry is.
Simplified Simplify(const Geometry& geometry, std::span<const uint32_t> indices, float share,
                    bool lock_border);

}  // namespace scenecast::assets
