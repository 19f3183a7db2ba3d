// Turns shapes into triangles. The SDK's MeshBuilder and the server both use it, and so agree.
#pragma once

#include <absl/status/statusor.h>

#include "scenecast/v1/mesh.pb.h"

namespace scenecast::wire {

// No fewer than Tessellate makes, and quick to work out.
uint64_t MostTrianglesOf(const v1::Merged& merged);

// It has only the attributes that some shape sets. An error names the field.
absl::StatusOr<v1::Triangles> Tessellate(const v1::Merged& merged);

}  // namespace scenecast::wire
