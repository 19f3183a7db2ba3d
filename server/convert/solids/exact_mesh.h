// What an ExactSolid is made of. Only the files of the library scenecast_cgal include this.
#pragma once

#include <array>
#include <vector>

#include <CGAL/Exact_predicates_exact_constructions_kernel.h>
#include <CGAL/Surface_mesh.h>

#include "server/convert/solids/exact_solid.h"

namespace scenecast::convert {

using ExactPoint = CGAL::Epeck::Point_3;
using ExactVector = CGAL::Epeck::Vector_3;
using ExactMesh = CGAL::Surface_mesh<ExactPoint>;

struct ExactSolid::Body {
  ExactMesh mesh;
  // Each triangle's Polyhedron::Triangle::face.
  std::vector<uint32_t> faces;

  void SetFace(ExactMesh::Face_index triangle, uint32_t face) {
    if (faces.size() <= triangle.idx()) faces.resize(triangle.idx() + 1);
    faces[triangle.idx()] = face;
  }
  std::array<ExactMesh::Vertex_index, 3> CornersOf(ExactMesh::Face_index triangle) const {
    const ExactMesh::Halfedge_index edge = mesh.halfedge(triangle);
    return {mesh.source(edge), mesh.target(edge), mesh.target(mesh.next(edge))};
  }
};

// Cuts the triangles of each operand wherever they meet the other's. Then it gives their boolean,
// or nothing if that would have an edge with more than two triangles. Neither may be empty.
std::optional<ExactSolid::Body> Corefine(Boolean operation, ExactSolid::Body& first,
                                         ExactSolid::Body& second);

// Rounds down. Working a point out also frees the steps that led to it, and narrows its intervals,
// so that later predicates seldom need more than those.
std::array<double, 3> Evaluated(const ExactPoint& point);

}  // namespace scenecast::convert
