// Raw vertex data as a shape of a solid.
#pragma once

#include "scenecast/v1/mesh.pb.h"
#include "server/convert/solids/faces.h"
#include "server/convert/solids/polyhedron.h"

namespace scenecast::convert {

// `field` is the path of `triangles`. Normals that it lacks are zero.
void AddRawFaces(const v1::Triangles& triangles, const std::string& field, FaceList& faces);

// Gives each corner of the surface's faces the mean normal of the faces at that point which turn
// from its own by less than `smooth_turn`, in radians.
void ShadeRawFaces(const Polyhedron& surface, double smooth_turn, FaceList& faces);

}  // namespace scenecast::convert
