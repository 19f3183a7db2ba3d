// Booleans whose result touches itself, as the union of two boxes that share only an edge does.
//
// CGAL's own booleans can neither give nor take such a solid. So this has CGAL cut every operand by
// every other, and keeps the pieces that have the result on just one side. It is as exact, but
// slower.
#pragma once

#include "server/convert/solids/exact_solid.h"

namespace scenecast::convert {

// One solid, or a boolean of two expressions.
struct SolidExpression {
  std::optional<ExactSolid> solid{};
  Boolean operation = Boolean::kUnion;
  std::vector<SolidExpression> operands{};
};

// Each edge has as many triangles on one side as on the other.
Polyhedron SurfaceOfExpression(const SolidExpression& expression);

}  // namespace scenecast::convert
