#include "server/convert/solids/triangulation.h"

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>

namespace scenecast::convert {
namespace {

struct FloodMark {
  bool inside = false;
};

using Delaunay = CGAL::Constrained_Delaunay_triangulation_2<
    CGAL::Epick,
    CGAL::Triangulation_data_structure_2<
        CGAL::Triangulation_vertex_base_2<CGAL::Epick>,
        CGAL::Triangulation_face_base_with_info_2<
            FloodMark, CGAL::Epick, CGAL::Constrained_triangulation_face_base_2<CGAL::Epick>>>,
    CGAL::No_constraint_intersection_tag>;

// Null if no edge joins them.
Delaunay::Face_handle FaceLeftOf(const Delaunay& delaunay, Delaunay::Vertex_handle from,
                                 Delaunay::Vertex_handle to) {
  Delaunay::Face_handle face;
  int opposite = 0;
  if (!delaunay.is_edge(from, to, face, opposite)) return {};
  return face->vertex(Delaunay::ccw(opposite)) == from ? face : face->neighbor(opposite);
}

}  // namespace

Triangulation TriangulateRings(std::span<const Ring> rings) {
  Delaunay delaunay;
  std::vector<std::vector<Delaunay::Vertex_handle>> vertices(rings.size());
  const auto fault_at = [&](size_t ring, size_t point) {
    return Triangulation{.fault = {{ring, rings[ring][point]}}};
  };
  Delaunay::Face_handle hint;
  for (size_t ring = 0; ring < rings.size(); ++ring) {
    for (const glm::dvec2& point : rings[ring]) {
      const size_t before = delaunay.number_of_vertices();
      hint = vertices[ring].emplace_back(delaunay.insert({point.x, point.y}, hint))->face();
      if (delaunay.number_of_vertices() == before) return fault_at(ring, vertices[ring].size() - 1);
    }
  }
  if (delaunay.dimension() < 2) return fault_at(0, 0);
  for (size_t ring = 0; ring < rings.size(); ++ring) {
    for (size_t i = 0; i < rings[ring].size(); ++i) {
      const Delaunay::Vertex_handle from = vertices[ring][i];
      const Delaunay::Vertex_handle to = vertices[ring][(i + 1) % rings[ring].size()];
      try {
        delaunay.insert_constraint(from, to);
      } catch (const Delaunay::Intersection_of_constraints_exception&) {
        return fault_at(ring, i);
      }
      // A point that lies on a side splits it.
      if (!delaunay.is_edge(from, to)) return fault_at(ring, i);
    }
  }

  Triangulation filled;
  for (std::vector open = {FaceLeftOf(delaunay, vertices[0][0], vertices[0][1])}; !open.empty();) {
    const Delaunay::Face_handle face = open.back();
    open.pop_back();
    if (face->info().inside) continue;
    if (delaunay.is_infinite(face)) return fault_at(0, 0);
    face->info().inside = true;
    std::array<glm::dvec2, 3>& triangle = filled.triangles.emplace_back();
    for (int i = 0; i < 3; ++i) {
      triangle[i] = {face->vertex(i)->point().x(), face->vertex(i)->point().y()};
      if (!face->is_constrained(i)) open.push_back(face->neighbor(i));
    }
  }
  for (size_t ring = 1; ring < rings.size(); ++ring) {
    if (!FaceLeftOf(delaunay, vertices[ring][0], vertices[ring][1])->info().inside)
      return {.fault = {{ring}}};
  }
  return filled;
}

}  // namespace scenecast::convert
