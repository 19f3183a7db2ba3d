// A glTF mesh primitive into a Geometry.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

// What the materials that may show a primitive ask of its geometry.
struct MaterialNeeds {
  bool more_uvs = false;
  bool tangents = false;
};

// Null, with a warning, for one that has nothing to draw.
GeometryRef ImportPrimitive(Document& document, const Item& mesh, const Item& primitive,
                            MaterialNeeds needs);

}  // namespace scenecast::assets::gltf
