// The geometry of a trail, as one camera sees it.
#pragma once

#include "server/assets/geometry/geometry.h"
#include "server/components/drawables/trail.h"
#include "server/sim/trail_path.h"

namespace scenecast::batch {

// `head` is where the node is at `tick`, and the vertices are relative to it. Null if the trail has
// no length.
assets::GeometryRef MakeRibbon(const scene::Trail& trail, const sim::TrailPath& path,
                               const glm::dvec3& head, uint64_t tick, const glm::dvec3& eye);

}  // namespace scenecast::batch
