// Works out a tree's booleans.
#pragma once

#include "server/convert/solids/tree.h"

namespace scenecast::convert {

// The result is closed, but may have parts and triangles that are thinner than the tolerance.
Polyhedron EvaluateTree(const SolidTree& tree, const Limits& limits);

}  // namespace scenecast::convert
