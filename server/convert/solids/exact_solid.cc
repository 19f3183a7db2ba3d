#include "server/convert/solids/exact_solid.h"

#include <algorithm>
#include <cstring>
#include <map>

#include <CGAL/Polygon_mesh_processing/corefinement.h>
#include <CGAL/Polygon_mesh_processing/orientation.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <gmp.h>

#include "server/convert/solids/exact_mesh.h"
#include "server/convert/solids/simplification.h"

namespace scenecast::convert {
namespace {

namespace pmp = CGAL::Polygon_mesh_processing;

// Passes each triangle's face on to its pieces and its copies. CGAL copies it, and fixes its names.
struct FaceTracker : pmp::Corefinement::Default_visitor<ExactMesh> {
  struct State {
    ExactSolid::Body& first;
    ExactSolid::Body& second;
    ExactSolid::Body result{};
    uint32_t being_split = 0;

    ExactSolid::Body& OperandOf(const ExactMesh& mesh) const {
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

// A vertex that two fans of triangles share, if there is one.
std::optional<uint32_t> PinchOf(const ExactMesh& mesh) {
  std::vector<size_t> edges(mesh.num_vertices());
  for (const ExactMesh::Halfedge_index edge : mesh.halfedges()) ++edges[mesh.target(edge).idx()];
  for (const ExactMesh::Vertex_index vertex : mesh.vertices()) {
    if (edges[vertex.idx()] != mesh.degree(vertex)) return vertex.idx();
  }
  return std::nullopt;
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

std::vector<Polyhedron::Triangle> TrianglesOfBody(const ExactSolid::Body& body) {
  std::vector<Polyhedron::Triangle> triangles;
  for (const ExactMesh::Face_index triangle : body.mesh.faces()) {
    const auto [a, b, c] = body.CornersOf(triangle);
    triangles.push_back({{a.idx(), b.idx(), c.idx()}, body.faces[triangle.idx()]});
  }
  return triangles;
}

ExactSolid::Body Simplified(const ExactSolid::Body& body) {
  const std::vector<ExactPoint> points(body.mesh.points().begin(), body.mesh.points().end());
  std::vector<Polyhedron::Triangle> triangles = TrianglesOfBody(body);
  DropNeedlessPoints(points, triangles);
  ExactSolid::Body simple;
  std::vector<ExactMesh::Vertex_index> kept(points.size(), ExactMesh::null_vertex());
  for (const Polyhedron::Triangle& triangle : triangles) {
    for (const uint32_t corner : triangle.corners) {
      if (kept[corner] == ExactMesh::null_vertex())
        kept[corner] = simple.mesh.add_vertex(points[corner]);
    }
    const auto [a, b, c] = triangle.corners;
    const ExactMesh::Face_index added = simple.mesh.add_face(kept[a], kept[b], kept[c]);
    if (added == ExactMesh::null_face()) return body;
    simple.SetFace(added, triangle.face);
  }
  return simple;
}

}  // namespace

std::array<double, 3> Evaluated(const ExactPoint& point) {
  if (const auto& near = CGAL::approx(point);
      !near.x().is_point() || !near.y().is_point() || !near.z().is_point())
    CGAL::exact(point);
  const auto& near = CGAL::approx(point);
  return {near.x().inf(), near.y().inf(), near.z().inf()};
}

std::optional<ExactSolid::Body> Corefine(Boolean operation, ExactSolid::Body& first,
                                         ExactSolid::Body& second) {
  FaceTracker::State state{first, second};
  FaceTracker tracker;
  tracker.state = &state;
  const auto run = [&](auto&&... arguments) {
    if (operation == Boolean::kUnion) return pmp::corefine_and_compute_union(arguments...);
    if (operation == Boolean::kSubtract) return pmp::corefine_and_compute_difference(arguments...);
    return pmp::corefine_and_compute_intersection(arguments...);
  };
  if (!run(first.mesh, second.mesh, state.result.mesh, CGAL::parameters::visitor(tracker)))
    return std::nullopt;
  return std::move(state.result);
}

std::variant<ExactSolid, uint32_t> ExactSolid::Of(const Polyhedron& closed,
                                                  std::span<const SnappedPoint> snapped) {
  using Vertex = ExactMesh::Vertex_index;
  auto body = std::make_shared<Body>();
  ExactMesh& mesh = body->mesh;
  for (const glm::dvec3& point : closed.points)
    mesh.add_vertex(ExactPoint(point.x, point.y, point.z));
  for (const SnappedPoint& snap : snapped) mesh.point(Vertex(snap.point)) = MeetingOf(snap.planes);
  for (const ExactPoint& point : mesh.points()) Evaluated(point);
  for (const Polyhedron::Triangle& triangle : closed.triangles) {
    const auto [a, b, c] = triangle.corners;
    const ExactMesh::Face_index added = mesh.add_face(Vertex(a), Vertex(b), Vertex(c));
    if (added == ExactMesh::null_face()) return a;
    body->SetFace(added, triangle.face);
  }
  if (const std::optional<uint32_t> pinch = PinchOf(mesh)) return *pinch;
  std::vector<std::pair<ExactMesh::Face_index, ExactMesh::Face_index>> crossing;
  pmp::self_intersections(mesh, std::back_inserter(crossing));
  if (!crossing.empty()) return closed.triangles[crossing[0].first.idx()].corners[0];
  return ExactSolid(std::move(body));
}

std::optional<ExactSolid> ExactSolid::Combined(Boolean operation, const ExactSolid& other) const {
  // CGAL would copy the one that is left without telling the tracker.
  if (triangles() == 0) return operation == Boolean::kUnion ? other : *this;
  if (other.triangles() == 0) return operation == Boolean::kIntersect ? other : *this;
  Body first = *body_;
  Body second = *other.body_;
  const std::optional<Body> result = Corefine(operation, first, second);
  // Wherever the operands met, both now have a vertex. So a result can touch itself only at those.
  if (!result || PinchOf(result->mesh) || HasEqualPoints(result->mesh)) return std::nullopt;
  return ExactSolid(std::make_shared<const Body>(Simplified(*result)));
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
  rounded.triangles = TrianglesOfBody(*body_);
  return rounded;
}

void AllocateNumbersWithNew() {
  mp_set_memory_functions([](size_t size) { return ::operator new(size); },
                          [](void* old, size_t old_size, size_t size) {
                            void* block = ::operator new(size);
                            std::memcpy(block, old, std::min(old_size, size));
                            ::operator delete(old);
                            return block;
                          },
                          [](void* block, size_t /*size*/) { ::operator delete(block); });
}

}  // namespace scenecast::convert
