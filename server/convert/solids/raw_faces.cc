#include "server/convert/solids/raw_faces.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/glm.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace scenecast::convert {
namespace {

void CheckRawLists(const v1::Triangles& triangles, const std::string& field) {
  using Fields = v1::Triangles;
  const int vertices = triangles.positions_size() / 3;
  if (vertices == 0) RefuseField(field + ".positions", "is empty; it is required");
  if (triangles.topology() > v1::TOPOLOGY_TRIANGLES)
    RefuseField(field + ".topology", "must be triangles, since lines and points have no inside");
  std::vector<const google::protobuf::FieldDescriptor*> given;
  Fields::GetReflection()->ListFields(triangles, &given);
  for (const auto* list : given) {
    const std::string own = field + "." + list->name();
    if (list->number() > Fields::kTopologyFieldNumber)
      RefuseField(own, "is set; a solid takes only positions, indices, normals, uvs and colors");
    if (list->number() > Fields::kColorsFieldNumber) continue;
    const int stride = list->number() == Fields::kUvsFieldNumber      ? 2
                       : list->number() == Fields::kColorsFieldNumber ? 4
                                                                      : 3;
    if (const int covered = Fields::GetReflection()->FieldSize(triangles, list) / stride;
        covered != vertices)
      RefuseField(own, fmt::format("covers {} vertices; it must cover all {}", covered, vertices));
  }
  const bool indexed = !triangles.indices().empty();
  if (const int corners = indexed ? triangles.indices_size() : vertices; corners % 3 != 0) {
    RefuseField(field + (indexed ? ".indices" : ".positions"),
                fmt::format("gives {} corners; each triangle needs 3", corners));
  }
  for (int i = 0; i < triangles.indices_size(); ++i) {
    if (triangles.indices(i) < static_cast<uint32_t>(vertices)) continue;
    RefuseField(fmt::format("{}.indices[{}]", field, i),
                fmt::format("is {}; it must be below the number of vertices, {}",
                            triangles.indices(i), vertices));
  }
}

}  // namespace

void AddRawFaces(const v1::Triangles& triangles, const std::string& field, FaceList& faces) {
  CheckRawLists(triangles, field);
  const bool indexed = !triangles.indices().empty();
  const auto corner = [&](int index) {
    const int vertex = indexed ? static_cast<int>(triangles.indices(index)) : index;
    FaceCorner read{glm::make_vec3(&triangles.positions()[3 * vertex])};
    if (!triangles.normals().empty())
      read.normal = glm::make_vec3(&triangles.normals()[3 * vertex]);
    if (!triangles.uvs().empty()) read.uv = glm::make_vec2(&triangles.uvs()[2 * vertex]);
    if (!triangles.colors().empty()) read.color = glm::make_vec4(&triangles.colors()[4 * vertex]);
    return read;
  };
  const int corners = indexed ? triangles.indices_size() : triangles.positions_size() / 3;
  for (int i = 0; i < corners; i += 3) faces.Add({corner(i), corner(i + 1), corner(i + 2)});
}

void ShadeRawFaces(const Polyhedron& surface, double smooth_turn, FaceList& faces) {
  // The normal of each face at a point, with the face's angle there.
  std::vector<std::vector<glm::dvec4>> around(surface.points.size());
  for (const Polyhedron::Triangle& triangle : surface.triangles) {
    const glm::dvec3 across = surface.NormalOf(triangle);
    const std::array<glm::dvec3, 3> points = surface.CornersOf(triangle);
    for (int i = 0; i < 3 && glm::length(across) > 0; ++i) {
      const double along =
          glm::dot(points[(i + 1) % 3] - points[i], points[(i + 2) % 3] - points[i]);
      around[triangle.corners[i]].emplace_back(glm::normalize(across),
                                               std::atan2(glm::length(across), along));
    }
  }
  const double least = std::cos(std::max(smooth_turn - 1e-4, 1e-6));
  for (const Polyhedron::Triangle& triangle : surface.triangles) {
    const glm::dvec3 across = surface.NormalOf(triangle);
    for (int i = 0; i < 3; ++i) {
      glm::dvec3& normal = faces[triangle.face][i].normal;
      for (const glm::dvec4& other : around[triangle.corners[i]]) {
        if (glm::dot(glm::dvec3(other), across) >= least * glm::length(across))
          normal += glm::dvec3(other) * other.w;
      }
    }
  }
}

}  // namespace scenecast::convert
