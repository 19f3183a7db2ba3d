#include "wire/shapes/tessellation.h"

#include <map>

#include <glm/gtc/quaternion.hpp>

#include "wire/shapes/solids.h"
#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

template <typename Vector>
void Append(const Vector& vector, google::protobuf::RepeatedField<float>& numbers) {
  for (int i = 0; i < Vector::length(); ++i) numbers.Add(static_cast<float>(vector[i]));
}

glm::vec4 ToGlm(const v1::Color& c) { return {c.r(), c.g(), c.b(), c.has_a() ? c.a() : 1}; }

void Place(const v1::Shape& shape, Solid& solid) {
  const glm::dquat rotation = RotationOf(shape.rotation());
  const glm::dvec3 position(shape.position().x(), shape.position().y(), shape.position().z());
  for (Solid::Vertex& vertex : solid.vertices) {
    vertex.position = position + rotation * vertex.position;
    vertex.normal = rotation * vertex.normal;
  }
}

// A vertex that faces of different sides share is split.
Solid WithBoxUvs(const Solid& solid) {
  Solid projected;
  std::map<std::pair<uint32_t, int>, uint32_t> copies;
  for (size_t i = 0; i < solid.indices.size(); ++i) {
    glm::dvec3 normal(0);
    for (size_t k = i - i % 3; k < i - i % 3 + 3; ++k)
      normal += solid.vertices[solid.indices[k]].normal;
    const int side = BoxSideOf(normal);
    const auto [copy, is_new] =
        copies.try_emplace({solid.indices[i], side}, projected.vertices.size());
    projected.indices.push_back(copy->second);
    if (!is_new) continue;
    Solid::Vertex& vertex = projected.vertices.emplace_back(solid.vertices[solid.indices[i]]);
    vertex.uv = BoxUv(side, vertex.position);
  }
  return projected;
}

}  // namespace

glm::dquat RotationOf(const v1::Quat& rotation) {
  const glm::dquat q(rotation.w(), rotation.x(), rotation.y(), rotation.z());
  // Scaled first, because the square of a finite number can overflow or vanish.
  const double largest = std::max({std::abs(q.x), std::abs(q.y), std::abs(q.z), std::abs(q.w)});
  return largest > 0 ? glm::normalize(q / largest) : glm::dquat(1, 0, 0, 0);
}

int BoxSideOf(const glm::dvec3& normal) {
  const glm::dvec3 size = glm::abs(normal);
  const int level_axis = size.x > size.z ? 0 : 2;
  const int axis = size.y >= size[level_axis] ? 1 : level_axis;
  return normal[axis] < 0 ? -(axis + 1) : axis + 1;
}

glm::dvec2 BoxUv(int side, const glm::dvec3& point) {
  const int sign = side < 0 ? -1 : 1;
  return std::array{glm::dvec2(-sign * point.z, -point.y), glm::dvec2(point.x, sign * point.z),
                    glm::dvec2(sign * point.x, -point.y)}
      .at(std::abs(side) - 1);
}

void AddFinish(const v1::Shape& shape, const v1::Shape& used, v1::Triangles& out) {
  const glm::vec4 color = shape.has_color() ? ToGlm(shape.color()) : glm::vec4(1);
  if (used.has_color()) Append(color, *out.mutable_colors());
  if (used.has_emissive() || used.has_emissive_color()) {
    const bool tinted = shape.has_emissive_color();
    Append(glm::vec3(tinted ? ToGlm(shape.emissive_color()) : color), *out.mutable_emissives());
    out.add_emissives(shape.has_emissive() || !tinted ? shape.emissive() : 1);
  }
  if (used.has_roughness()) out.add_roughness(shape.has_roughness() ? shape.roughness() : 1);
  if (used.has_specular()) out.add_specular(shape.has_specular() ? shape.specular() : 1);
  if (used.has_grain()) out.add_grain(shape.grain());
  if (used.has_relief()) out.add_relief(shape.relief());
  if (used.has_joint()) out.add_joints(shape.joint());
  if (used.has_layer()) out.add_layers(shape.layer());
}

uint64_t MostTrianglesOf(const v1::Merged& merged) {
  uint64_t triangles = 0;
  for (const v1::Shape& shape : merged.shapes()) triangles += MostTrianglesOf(shape);
  return triangles;
}

absl::StatusOr<v1::Triangles> Tessellate(const v1::Merged& merged) {
  if (merged.shapes().empty())
    return FieldError(v1::REASON_INVALID_VALUE, "shapes", "is empty; it needs at least one");
  v1::Shape used;
  for (const v1::Shape& shape : merged.shapes()) used.MergeFrom(shape);
  v1::Triangles out;
  for (int i = 0; i < merged.shapes_size(); ++i) {
    const v1::Shape& shape = merged.shapes(i);
    absl::StatusOr<Solid> solid = SolidOf(shape);
    if (!solid.ok()) return InField(fmt::format("shapes[{}]", i), solid.status());
    Place(shape, *solid);
    if (merged.box_uvs()) solid = WithBoxUvs(*solid);
    const auto first = static_cast<uint32_t>(out.positions_size() / 3);
    for (const uint32_t index : solid->indices) out.add_indices(first + index);
    for (const Solid::Vertex& vertex : solid->vertices) {
      Append(vertex.position, *out.mutable_positions());
      Append(vertex.normal, *out.mutable_normals());
      Append(vertex.uv, *out.mutable_uvs());
      AddFinish(shape, used, out);
    }
  }
  return out;
}

}  // namespace scenecast::wire
