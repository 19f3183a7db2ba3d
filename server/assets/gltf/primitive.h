// A glTF mesh primitive into a Geometry.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

// Null, with a warning, for one that has nothing to draw.
GeometryRef ImportPrimitive(Document& document, const Item& mesh, const Item& primitive);

}  // namespace scenecast::assets::gltf
