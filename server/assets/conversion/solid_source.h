// A solid, as the converter takes it and as its result names it.
#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "scenecast/v1/mesh.pb.h"
#include "server/assets/model.h"

namespace scenecast::assets {

// Calls `visit` for the solid and each inside it, with its path from `field` on and its depth from
// 1, until one fails.
using SolidVisitor =
    std::function<absl::Status(const v1::Solid&, const std::string& field, uint64_t depth)>;
absl::Status VisitSolids(const v1::Solid& solid, const std::string& field,
                         const SolidVisitor& visit);

// Clears `result` at every level.
void ClearResults(v1::Solid& solid);

// As StoredSolid.source. Its own `result` does not count.
std::string DigestOfSolid(v1::Solid solid);

// The triangles of its default scene, at rest.
v1::Triangles TrianglesAtRest(const Model& model);

}  // namespace scenecast::assets
