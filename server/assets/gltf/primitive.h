// A glTF mesh primitive into a Geometry.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

// Null, with a warning, for one that has nothing to draw. `triangles` is how many the model has so
// far.
GeometryRef ImportPrimitive(Document& document, const Item& mesh, const Item& primitive,
                            uint64_t triangles);

}  // namespace scenecast::assets::gltf
