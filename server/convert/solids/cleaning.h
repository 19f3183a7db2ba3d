// Rids a boolean's result of what is too small to survive rounding to floats.
#pragma once

#include "server/convert/solids/polyhedron.h"

namespace scenecast::convert {

// Removes the shells, the edges and the triangles that are thinner than `tolerance`. Each edge
// keeps as many faces on one side as on the other, so the surface stays closed.
Polyhedron Cleaned(Polyhedron closed, double tolerance);

}  // namespace scenecast::convert
