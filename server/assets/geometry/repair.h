// Mends the small defects that exporters leave in a model's geometry.
#pragma once

#include "server/assets/geometry/geometry.h"

namespace scenecast::assets {

// For a geometry that is not yet finished, whose attributes each cover all its vertices. Returns a
// warning for each kind of defect, with the first vertex that has it. It leaves an index that is
// out of range for Finish to refuse. If nothing is left to draw, it clears the positions.
std::vector<std::string> Repair(Geometry& geometry);

}  // namespace scenecast::assets
