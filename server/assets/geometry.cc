#include "server/assets/geometry.h"

#include <numeric>

#include <glm/geometric.hpp>

#include "wire/errors.h"

namespace scenecast::assets {
namespace {

template <typename Vector>
absl::Status CheckAttribute(const char* name, const std::vector<Vector>& values, size_t vertices) {
  if (!values.empty() && values.size() != vertices) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, name,
        fmt::format("covers {} vertices; it must cover all {}", values.size(), vertices));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    for (int axis = 0; axis < Vector::length(); ++axis) {
      if (!std::isfinite(values[i][axis])) {
        return wire::FieldError(
            v1::REASON_NOT_FINITE, name,
            fmt::format("has {} at vertex {}; it must be finite", values[i][axis], i));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Check(const Geometry& geometry) {
  const size_t vertices = geometry.positions.size();
  if (vertices == 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "positions", "is empty; it is required");
  }
  RETURN_IF_ERROR(CheckAttribute("positions", geometry.positions, vertices));
  RETURN_IF_ERROR(CheckAttribute("normals", geometry.normals, vertices));
  RETURN_IF_ERROR(CheckAttribute("tangents", geometry.tangents, vertices));
  RETURN_IF_ERROR(CheckAttribute("uvs", geometry.uvs, vertices));
  RETURN_IF_ERROR(CheckAttribute("colors", geometry.colors, vertices));
  const bool indexed = !geometry.indices.empty();
  if (const size_t corners = indexed ? geometry.indices.size() : vertices; corners % 3 != 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, indexed ? "indices" : "positions",
                            fmt::format("gives {} corners; each triangle needs 3", corners));
  }
  for (size_t i = 0; i < geometry.indices.size(); ++i) {
    if (geometry.indices[i] >= vertices) {
      return wire::FieldError(v1::REASON_OUT_OF_RANGE, fmt::format("indices[{}]", i),
                              fmt::format("is {}; it must be below the number of vertices, {}",
                                          geometry.indices[i], vertices));
    }
  }
  return absl::OkStatus();
}

// In doubles, because the squared length of a finite float vector can overflow or vanish.
glm::vec3 UnitOr(const glm::dvec3& vector, const glm::dvec3& fallback) {
  const double length = glm::length(vector);
  return length > 0 && std::isfinite(length) ? vector / length : fallback;
}

void GenerateNormals(Geometry& geometry) {
  geometry.normals.assign(geometry.positions.size(), glm::vec3(0));
  for (size_t i = 0; i < geometry.indices.size(); i += 3) {
    const uint32_t* corner = &geometry.indices[i];
    const glm::vec3 origin = geometry.positions[corner[0]];
    // Its length is twice the face's area, which is the weight that we want.
    const glm::vec3 face =
        glm::cross(geometry.positions[corner[1]] - origin, geometry.positions[corner[2]] - origin);
    for (int k = 0; k < 3; ++k) geometry.normals[corner[k]] += face;
  }
}

// Sums the direction of rising u, and votes on which side of it the top of the texture lies.
void GenerateTangents(Geometry& geometry) {
  geometry.tangents.assign(geometry.positions.size(), glm::vec4(0));
  if (geometry.uvs.empty()) return;
  for (size_t i = 0; i < geometry.indices.size(); i += 3) {
    const uint32_t* corner = &geometry.indices[i];
    const glm::vec3 edge1 = geometry.positions[corner[1]] - geometry.positions[corner[0]];
    const glm::vec3 edge2 = geometry.positions[corner[2]] - geometry.positions[corner[0]];
    const glm::vec2 uv1 = geometry.uvs[corner[1]] - geometry.uvs[corner[0]];
    const glm::vec2 uv2 = geometry.uvs[corner[2]] - geometry.uvs[corner[0]];
    const float sign = glm::sign(uv1.x * uv2.y - uv2.x * uv1.y);
    const glm::vec3 right = (edge1 * uv2.y - edge2 * uv1.y) * sign;
    const glm::vec3 up = (edge1 * uv2.x - edge2 * uv1.x) * sign;
    for (int k = 0; k < 3; ++k) {
      const float side = glm::dot(glm::cross(geometry.normals[corner[k]], right), up);
      geometry.tangents[corner[k]] += glm::vec4(right, side);
    }
  }
}

glm::vec4 SquaredUp(const glm::vec4& tangent, const glm::dvec3& normal) {
  const glm::dvec3 axis = std::abs(normal.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  glm::dvec3 direction = UnitOr(glm::dvec3(tangent), axis);
  if (std::abs(glm::dot(direction, normal)) > 0.999) direction = axis;
  return {glm::normalize(direction - normal * glm::dot(direction, normal)), tangent.w < 0 ? -1 : 1};
}

}  // namespace

uint64_t GeometryBytes(uint64_t vertices, uint64_t indices) {
  return vertices * (2 * sizeof(glm::vec3) + 2 * sizeof(glm::vec4) + sizeof(glm::vec2)) +
         indices * sizeof(uint32_t);
}

absl::StatusOr<std::shared_ptr<const Geometry>> Finish(Geometry geometry) {
  RETURN_IF_ERROR(Check(geometry));
  if (geometry.indices.empty()) {
    geometry.indices.resize(geometry.positions.size());
    std::iota(geometry.indices.begin(), geometry.indices.end(), 0);
  }
  if (geometry.normals.empty()) GenerateNormals(geometry);
  for (glm::vec3& normal : geometry.normals) normal = UnitOr(normal, {0, 1, 0});
  if (geometry.tangents.empty()) GenerateTangents(geometry);
  for (size_t i = 0; i < geometry.tangents.size(); ++i) {
    geometry.tangents[i] = SquaredUp(geometry.tangents[i], geometry.normals[i]);
  }
  for (const uint32_t index : geometry.indices) geometry.bounds.Add(geometry.positions[index]);
  geometry.translucent =
      std::ranges::any_of(geometry.colors, [](const glm::vec4& color) { return color.a < 1; });
  return std::make_shared<const Geometry>(std::move(geometry));
}

}  // namespace scenecast::assets
