#include "server/assets/geometry/vertex_frames.h"

#include <numeric>

#include <glm/geometric.hpp>

#include "server/assets/geometry/mikktspace.h"
#include "server/base/call/call_scope.h"
#include "server/sim/unit_vector.h"
#include "wire/status/status_macros.h"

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

// A vertex whose corners get different tangents becomes several. Nothing changes if that is not
// allowed.
absl::Status GenerateMikkTangents(Geometry& geometry, const FinishOptions& options) {
  constexpr uint32_t kNoCopy = UINT32_MAX;
  const std::vector<glm::vec4> corners =
      MikkTangents(geometry.positions, geometry.normals, geometry.uvs, geometry.indices);
  if (corners.size() != geometry.indices.size()) return absl::OkStatus();
  std::vector<uint32_t> indices = geometry.indices;
  std::vector<uint32_t> sources(geometry.positions.size());
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<glm::vec4> tangents(sources.size(), glm::vec4(0));
  // A vertex's newest copy. Going back through older ones could take as long as it has corners.
  std::vector<uint32_t> copies(sources.size(), kNoCopy);
  for (size_t corner = 0; corner < corners.size(); ++corner) {
    uint32_t& index = indices[corner];
    if (tangents[index].w == 0) tangents[index] = corners[corner];
    if (tangents[index] == corners[corner]) continue;
    if (copies[index] == kNoCopy || tangents[copies[index]] != corners[corner]) {
      copies[index] = sources.size();
      sources.push_back(index);
      tangents.push_back(corners[corner]);
    }
    index = copies[index];
  }
  ASSIGN_OR_RETURN(const bool allowed,
                   options.allow_mikktspace(sources.size() - geometry.positions.size()));
  if (!allowed) return absl::OkStatus();
  geometry.indices = std::move(indices);
  if (sources.size() > geometry.positions.size()) GatherVertices(geometry, sources);
  geometry.tangents = std::move(tangents);
  return absl::OkStatus();
}

// As glTF asks: those of the shape that the target gives at a weight of 1.
void GenerateMorphTangents(const Geometry& geometry, MorphTarget& target) {
  std::vector<glm::vec3> positions = geometry.positions;
  std::vector<glm::vec3> normals = geometry.normals;
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i] = glm::clamp(positions[i] + target.positions[i], -1e30F, 1e30F);
  for (size_t i = 0; i < target.normals.size(); ++i) normals[i] += target.normals[i];
  Normalize(normals);
  const std::vector<glm::vec4> corners =
      MikkTangents(positions, normals, geometry.uvs, geometry.indices);
  target.tangents.assign(positions.size(), glm::vec3(0));
  for (size_t corner = 0; corner < corners.size(); ++corner) {
    const uint32_t index = geometry.indices[corner];
    target.tangents[index] = corners[corner] - geometry.tangents[index];
  }
}

glm::vec4 SquaredUp(const glm::vec4& tangent, const glm::dvec3& normal) {
  const glm::dvec3 axis = std::abs(normal.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  glm::dvec3 direction = glm::vec3(sim::UnitOr(glm::dvec3(tangent), axis));
  if (std::abs(glm::dot(direction, normal)) > 0.999) direction = axis;
  return {glm::normalize(direction - normal * glm::dot(direction, normal)), tangent.w < 0 ? -1 : 1};
}

}  // namespace

absl::Status CompleteFrames(Geometry& geometry, const FinishOptions& options) {
  geometry.normals.empty() ? GenerateNormals(geometry) : Normalize(geometry.normals);
  const bool given = !geometry.tangents.empty();
  if (options.allow_mikktspace && !given && !geometry.uvs.empty() && !geometry.strokes())
    RETURN_IF_ERROR(GenerateMikkTangents(geometry, options));
  const bool mikktspace = !given && !geometry.tangents.empty();
  if (geometry.tangents.empty()) GenerateTangents(geometry);
  for (size_t i = 0; !geometry.mitred && i < geometry.tangents.size(); ++i)
    geometry.tangents[i] = SquaredUp(geometry.tangents[i], geometry.normals[i]);
  const bool turn =
      given && std::ranges::any_of(geometry.morph_targets, [](const MorphTarget& target) {
        return !target.tangents.empty();
      });
  for (MorphTarget& target : geometry.morph_targets) {
    target.tangents.resize(turn ? geometry.positions.size() : 0, glm::vec3(0));
    RETURN_IF_ERROR(CheckCancelled());
    if (mikktspace) GenerateMorphTangents(geometry, target);
  }
  return absl::OkStatus();
}

}  // namespace scenecast::assets
