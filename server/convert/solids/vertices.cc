#include "server/convert/solids/vertices.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <glm/glm.hpp>

#include "wire/shapes/tessellation.h"

namespace scenecast::convert {
namespace {

// What the face has at a point of it.
FaceCorner Interpolated(const Face& face, const glm::dvec3& point) {
  const glm::dvec3 across =
      glm::cross(face[1].position - face[0].position, face[2].position - face[0].position);
  glm::dvec3 weights(0);
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 opposite =
        glm::cross(face[(i + 1) % 3].position - point, face[(i + 2) % 3].position - point);
    weights[i] = std::max(0.0, glm::dot(opposite, across));
  }
  const double sum = weights.x + weights.y + weights.z;
  weights = sum > 0 ? weights / sum : glm::dvec3(1, 0, 0);
  FaceCorner mixed{.position = point};
  glm::dvec4 color(0);
  for (int i = 0; i < 3; ++i) {
    mixed.normal += weights[i] * face[i].normal;
    mixed.uv += weights[i] * face[i].uv;
    color += weights[i] * glm::dvec4(face[i].color);
  }
  mixed.color = glm::min(color, 1.0);
  return mixed;
}

// So that two faces which nearly agree at a point share a vertex there.
template <typename Vector>
Vector Quantized(const Vector& vector) {
  constexpr double kSteps = 1 << 20;
  return glm::floor(vector * kSteps + 0.5) / kSteps;
}

template <typename Vector>
void AppendFloats(const Vector& vector, google::protobuf::RepeatedField<float>& numbers) {
  for (int i = 0; i < Vector::length(); ++i) numbers.Add(static_cast<float>(vector[i]));
}

}  // namespace

v1::Triangles VerticesOf(const Polyhedron& result, const SolidTree& tree) {
  v1::Shape used;
  for (const SolidTree::Shape& shape : tree.shapes) used.MergeFrom(shape.finish);
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(tree.mesh_from_solid)));
  v1::Triangles out;
  // By point, shape, and the numbers of a normal, a uv and a colour.
  absl::flat_hash_map<std::tuple<uint32_t, const void*, std::array<double, 9>>, uint32_t> numbers;
  for (const Polyhedron::Triangle& triangle : result.triangles) {
    const SolidTree::Shape& shape = *std::ranges::upper_bound(tree.shapes, size_t{triangle.face},
                                                              {}, &SolidTree::Shape::end_of_faces);
    const Face& face = tree.faces[triangle.face];
    const int side =
        wire::BoxSideOf(for_normals * (face[0].normal + face[1].normal + face[2].normal));
    for (const uint32_t point : triangle.corners) {
      const FaceCorner corner = Interpolated(face, result.points[point]);
      const glm::dvec3 position = tree.mesh_from_solid * glm::dvec4(corner.position, 1);
      if (glm::any(glm::greaterThan(glm::abs(position), glm::dvec3(1e9))))
        RefuseField("solid", "reaches more than 1e9 metres from the origin");
      glm::dvec3 normal =
          for_normals *
          (corner.normal != glm::dvec3(0) ? corner.normal : result.NormalOf(triangle));
      normal = glm::length(normal) > 0 ? Quantized(glm::normalize(normal)) : glm::dvec3(0, 1, 0);
      const glm::dvec2 uv = Quantized(shape.box_uvs ? wire::BoxUv(side, position) : corner.uv);
      const glm::vec4& color = corner.color;
      const auto [number, is_new] = numbers.try_emplace(
          {point,
           &shape,
           {normal.x, normal.y, normal.z, uv.x, uv.y, color.r, color.g, color.b, color.a}},
          numbers.size());
      out.add_indices(number->second);
      if (!is_new) continue;
      AppendFloats(position, *out.mutable_positions());
      AppendFloats(normal, *out.mutable_normals());
      AppendFloats(uv, *out.mutable_uvs());
      wire::AddFinish(shape.finish, used, out);
      for (int i = 0; i < 4 && used.has_color(); ++i)
        (*out.mutable_colors())[out.colors_size() - 4 + i] *= color[i];
    }
  }
  return out;
}

}  // namespace scenecast::convert
