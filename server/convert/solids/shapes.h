// The faces of each kind of shape that a solid can have, in the shape's own space.
#pragma once

#include "scenecast/v1/mesh.pb.h"
#include "server/convert/solids/faces.h"
#include "server/convert/solids/polyhedron.h"

namespace scenecast::convert {

// Adds the shape's faces, and returns them as a surface that is closed and faces outward. `shape`
// has the fields that it inherits, and `field` is its path.
Polyhedron AddShape(const v1::Solid& shape, const std::string& field, const Input& input,
                    FaceList& faces);

// The path of the field that has the shape, such as "solid.box".
std::string FieldOfShape(const v1::Solid& shape, const std::string& field);

}  // namespace scenecast::convert
