#include "server/assets/vertex_frames.h"

#include <glm/geometric.hpp>

#include "server/sim/unit_vector.h"

namespace scenecast::assets {
namespace {

void Normalize(std::vector<glm::vec3>& normals) {
  for (glm::vec3& normal : normals) normal = sim::UnitOr(glm::dvec3(normal), {0, 1, 0});
}

std::vector<glm::vec3> NormalsOf(const std::vector<glm::vec3>& positions,
                                 const Geometry& geometry) {
  std::vector<glm::vec3> normals(positions.size(), glm::vec3(0));
  for (size_t i = 0; i < geometry.indices.size() && !geometry.strokes(); i += 3) {
    const uint32_t* corner = &geometry.indices[i];
    const glm::vec3 origin = positions[corner[0]];
    // Its length is twice the face's area, which is the weight that we want.
    const glm::vec3 face = glm::cross(positions[corner[1]] - origin, positions[corner[2]] - origin);
    for (int k = 0; k < 3; ++k) normals[corner[k]] += face;
  }
  Normalize(normals);
  return normals;
}

void GenerateNormals(Geometry& geometry) {
  geometry.normals = NormalsOf(geometry.positions, geometry);
  for (MorphTarget& target : geometry.morph_targets) {
    if (!target.normals.empty()) continue;
    std::vector<glm::vec3> moved = geometry.positions;
    for (size_t i = 0; i < moved.size(); ++i) moved[i] += target.positions[i];
    target.normals = NormalsOf(moved, geometry);
    for (size_t i = 0; i < moved.size(); ++i) target.normals[i] -= geometry.normals[i];
  }
}

// Sums the direction of rising u, and votes on which side of it the top of the texture lies.
void GenerateTangents(Geometry& geometry) {
  geometry.tangents.assign(geometry.positions.size(), glm::vec4(0));
  if (geometry.uvs.empty() || geometry.strokes()) return;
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
  glm::dvec3 direction = glm::vec3(sim::UnitOr(glm::dvec3(tangent), axis));
  if (std::abs(glm::dot(direction, normal)) > 0.999) direction = axis;
  return {glm::normalize(direction - normal * glm::dot(direction, normal)), tangent.w < 0 ? -1 : 1};
}

}  // namespace

void CompleteFrames(Geometry& geometry) {
  geometry.normals.empty() ? GenerateNormals(geometry) : Normalize(geometry.normals);
  if (geometry.tangents.empty()) GenerateTangents(geometry);
  for (size_t i = 0; i < geometry.tangents.size(); ++i)
    geometry.tangents[i] = SquaredUp(geometry.tangents[i], geometry.normals[i]);
}

}  // namespace scenecast::assets
