// Makes the faces that are meant to coincide do so exactly.
//
// A pocket that is 0.3 deep, with its middle at 0.35, misses a face at 0.5 by the last bit of a
// double. Exact arithmetic would then leave a lid on it.
#pragma once

#include "server/convert/solids/tree.h"

namespace scenecast::convert {

// For each shape, the points of its faces that lie, within the tolerance, in a plane of another's.
std::vector<std::vector<SnappedPoint>> SnapToSharedPlanes(const SolidTree& tree);

}  // namespace scenecast::convert
