// Faces that a file doubles back to back, to give a sheet two sides. If both were drawn from both
// sides, either could win.
#pragma once

#include "server/assets/model.h"

namespace scenecast::assets {

// Moves them to primitives of their own, whose geometry is `backed`. The primitives lie in one
// space, and nothing changes unless some material of theirs is double-sided.
absl::Status SplitBackedFaces(std::vector<Primitive>& primitives, MemoryBudget& memory);

// The same for a sheet whose sides are meshes of their own, in sibling parts that no clip moves.
absl::Status SplitBackedParts(Model& model, MemoryBudget& memory);

}  // namespace scenecast::assets
