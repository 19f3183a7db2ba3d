// Undoes the cuts that a boolean made and its result does not need.
//
// Where faces coincide, each is cut along every edge of the other. The next boolean would cut those
// pieces again, so that both their number and the length of their coordinates would multiply.
#pragma once

#include "server/convert/solids/exact_mesh.h"

namespace scenecast::convert {

// Drops points that lie within one face, or on a straight border between faces. Each face keeps the
// very area that it had. The corners of `triangles` are numbers of `points`.
void DropNeedlessPoints(std::span<const ExactPoint> points,
                        std::vector<Polyhedron::Triangle>& triangles);

}  // namespace scenecast::convert
