// A glTF mesh primitive into a Geometry.
#pragma once

#include "server/assets/gltf_document.h"

namespace scenecast::assets {

// Null, with a warning in the document, for one that has no triangles to draw.
absl::StatusOr<std::shared_ptr<const Geometry>> ImportPrimitive(
    GltfDocument& document, const tinygltf::Primitive& primitive, const ImportServices& services);

}  // namespace scenecast::assets
