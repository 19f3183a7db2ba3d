#include "server/convert/solids/exact_solid.h"

#include <map>

#include <CGAL/Exact_predicates_exact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/corefinement.h>
#include <CGAL/Polygon_mesh_processing/orientation.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Surface_mesh.h>

namespace scenecast::convert {
namespace {

namespace pmp = CGAL::Polygon_mesh_processing;
using ExactPoint = CGAL::Epeck::Point_3;
using ExactVector = CGAL::Epeck::Vector_3;
using ExactMesh = CGAL::Surface_mesh<ExactPoint>;

}  // namespace

struct ExactSolid::Body {
  ExactMesh mesh;
  // Each triangle's Polyhedron::Triangle::face.
  std::vector<uint32_t> faces;

  void SetFace(ExactMesh::Face_index triangle, uint32_t face) {
    if (faces.size() <= triangle.idx()) faces.resize(triangle.idx() + 1);
    faces[triangle.idx()] = face;
  }
};

namespace {

// Passes each triangle's face on to its pieces and its copies. CGAL copies it, and fixes its names.
struct FaceTracker : pmp::Corefinement::Default_visitor<ExactMesh> {
  struct State {
    ExactSolid::Body first;
    ExactSolid::Body second;
    ExactSolid::Body result{};
    uint32_t being_split = 0;

    ExactSolid::Body& OperandOf(const ExactMesh& mesh) {
      return &mesh == &first.mesh ? first : second;
    }
  };

  void before_subface_creations(ExactMesh::Face_index old, const ExactMesh& mesh) const {
    state->being_split = state->OperandOf(mesh).faces[old.idx()];
  }
  void after_subface_created(ExactMesh::Face_index piece, const ExactMesh& mesh) const {
    state->OperandOf(mesh).SetFace(piece, state->being_split);
  }
  void after_face_copy(ExactMesh::Face_index old, const ExactMesh& from, ExactMesh::Face_index copy,
                       const ExactMesh& /*to*/) const {
    state->result.SetFace(copy, state->OperandOf(from).faces[old.idx()]);
  }

  State* state = nullptr;
};

ExactVector ToExact(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

ExactPoint MeetingOf(const std::array<glm::dvec4, 3>& planes) {
  const ExactVector a = ToExact(planes[0]);
  const ExactVector b = ToExact(planes[1]);
  const ExactVector c = ToExact(planes[2]);
  const ExactVector sum = CGAL::cross_product(b, c) * CGAL::Epeck::FT(planes[0].w) +
                          CGAL::cross_product(c, a) * CGAL::Epeck::FT(planes[1].w) +
                          CGAL::cross_product(a, b) * CGAL::Epeck::FT(planes[2].w);
  return CGAL::ORIGIN + sum / (a * CGAL::cross_product(b, c));
}

// Rounds down. Working a point out also frees the steps that led to it, and narrows its intervals,
// so that later predicates seldom need more than those.
std::array<double, 3> Evaluated(const ExactPoint& point) {
  if (const auto& near = CGAL::approx(point);
      !near.x().is_point() || !near.y().is_point() || !near.z().is_point())
    CGAL::exact(point);
  const auto& near = CGAL::approx(point);
  return {near.x().inf(), near.y().inf(), near.z().inf()};
}

// Whether two fans of triangles have one vertex.
bool IsPinched(const ExactMesh& mesh) {
  size_t edges = 0;
  for (const ExactMesh::Vertex_index vertex : mesh.vertices()) edges += mesh.degree(vertex);
  return edges != mesh.number_of_halfedges();
}

bool HasEqualPoints(const ExactMesh& mesh) {
  std::multimap<std::array<double, 3>, ExactMesh::Vertex_index> seen;
  for (const ExactMesh::Vertex_index vertex : mesh.vertices()) {
    const std::array<double, 3> rounded = Evaluated(mesh.point(vertex));
    for (auto [other, end] = seen.equal_range(rounded); other != end; ++other) {
      if (mesh.point(other->second) == mesh.point(vertex)) return true;
    }
    seen.emplace(rounded, vertex);
  }
  return false;
}

}  // namespace

std::optional<ExactSolid> ExactSolid::Of(const Polyhedron& closed,
                                         std::span<const SnappedPoint> snapped,
                                         std::span<const glm::dvec3> moves) {
  using Vertex = ExactMesh::Vertex_index;
  auto body = std::make_shared<Body>();
  ExactMesh& mesh = body->mesh;
  for (const glm::dvec3& point : closed.points)
    mesh.add_vertex(ExactPoint(point.x, point.y, point.z));
  for (const SnappedPoint& snap : snapped) mesh.point(Vertex(snap.point)) = MeetingOf(snap.planes);
  for (const Vertex vertex : mesh.vertices()) {
    if (!moves.empty()) mesh.point(vertex) = mesh.point(vertex) + ToExact(moves[vertex.idx()]);
    Evaluated(mesh.point(vertex));
  }
  for (const Polyhedron::Triangle& triangle : closed.triangles) {
    const auto [a, b, c] = triangle.corners;
    const ExactMesh::Face_index added = mesh.add_face(Vertex(a), Vertex(b), Vertex(c));
    if (added == ExactMesh::null_face()) return std::nullopt;
    body->SetFace(added, triangle.face);
  }
  if (IsPinched(mesh) || pmp::does_self_intersect(mesh)) return std::nullopt;
  return ExactSolid(std::move(body));
}

std::optional<ExactSolid> ExactSolid::Combined(Boolean operation, const ExactSolid& other) const {
  // CGAL would copy the one that is left without telling the tracker.
  if (triangles() == 0) return operation == Boolean::kUnion ? other : *this;
  if (other.triangles() == 0) return operation == Boolean::kIntersect ? other : *this;
  FaceTracker::State state{*body_, *other.body_};
  FaceTracker tracker;
  tracker.state = &state;
  const auto run = [&](auto&&... arguments) {
    if (operation == Boolean::kUnion) return pmp::corefine_and_compute_union(arguments...);
    if (operation == Boolean::kSubtract) return pmp::corefine_and_compute_difference(arguments...);
    return pmp::corefine_and_compute_intersection(arguments...);
  };
  ExactMesh& result = state.result.mesh;
  // Wherever the operands met, both now have a vertex. So a result can touch itself only at those.
  if (!run(state.first.mesh, state.second.mesh, result, CGAL::parameters::visitor(tracker)) ||
      IsPinched(result) || HasEqualPoints(result))
    return std::nullopt;
  return ExactSolid(std::make_shared<const Body>(std::move(state.result)));
}

bool ExactSolid::ShellsAgree() const { return pmp::does_bound_a_volume(body_->mesh); }

size_t ExactSolid::triangles() const { return body_->mesh.number_of_faces(); }

Polyhedron ExactSolid::Rounded() const {
  const ExactMesh& mesh = body_->mesh;
  Polyhedron rounded;
  rounded.points.resize(mesh.num_vertices());
  for (const ExactMesh::Vertex_index vertex : mesh.vertices()) {
    const auto [x, y, z] = Evaluated(mesh.point(vertex));
    rounded.points[vertex.idx()] = {x, y, z};
  }
  for (const ExactMesh::Face_index triangle : mesh.faces()) {
    const ExactMesh::Halfedge_index edge = mesh.halfedge(triangle);
    rounded.triangles.push_back(
        {{mesh.source(edge).idx(), mesh.target(edge).idx(), mesh.target(mesh.next(edge)).idx()},
         body_->faces[triangle.idx()]});
  }
  return rounded;
}

}  // namespace scenecast::convert
