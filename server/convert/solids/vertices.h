// Gives a result's triangles the normals, texture coordinates and looks of the faces they lie in.
#pragma once

#include "server/convert/solids/tree.h"

namespace scenecast::convert {

// In the mesh's space. Triangles share the vertices that are alike.
v1::Triangles VerticesOf(const Polyhedron& result, const SolidTree& tree);

}  // namespace scenecast::convert
