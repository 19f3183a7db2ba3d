#include "server/convert/mesh.h"

#include <numeric>
#include <span>

#include <meshoptimizer.h>

namespace scenecast::convert {
namespace {

template <typename Visit>
void ForEachAttribute(Mesh& mesh, const Visit& visit) {
  const auto if_present = [&](auto& values) {
    if (!values.empty()) visit(values);
  };
  if_present(mesh.positions);
  if_present(mesh.normals);
  if_present(mesh.colors);
  for (auto& set : mesh.uvs) if_present(set);
  for (auto& set : mesh.joints) if_present(set);
  for (auto& set : mesh.weights) if_present(set);
  for (Mesh::MorphTarget& target : mesh.morph_targets) {
    if_present(target.positions);
    if_present(target.normals);
  }
}

void AddIndices(Mesh& mesh) {
  if (!mesh.indices.empty()) return;
  mesh.indices.resize(mesh.positions.size());
  std::iota(mesh.indices.begin(), mesh.indices.end(), 0);
}

}  // namespace

void Unweld(Mesh& mesh) {
  if (mesh.indices.empty()) return;
  ForEachAttribute(mesh, [&]<typename T>(std::vector<T>& values) {
    std::vector<T> corners;
    corners.reserve(mesh.indices.size());
    for (const uint32_t index : mesh.indices) corners.push_back(values.at(index));
    values = std::move(corners);
  });
  mesh.indices = {};
}

void Weld(Mesh& mesh) {
  AddIndices(mesh);
  const size_t count = mesh.positions.size();
  // Vertices that are alike so far share a number. The library takes only a few attributes at once.
  std::vector<uint32_t> numbers(count, 0);
  size_t kept = count;
  // The library asserts that it has triangles.
  const size_t corners = mesh.indices.size();
  if (corners == 0) return;
  mesh.indices.resize((corners + 2) / 3 * 3, mesh.indices[0]);
  ForEachAttribute(mesh, [&]<typename T>(std::vector<T>& values) {
    const std::vector<uint32_t> before = numbers;
    const std::array<meshopt_Stream, 2> streams = {
        {{before.data(), 4, 4}, {values.data(), sizeof(T), sizeof(T)}}};
    kept =
        meshopt_generateVertexRemapMulti(numbers.data(), mesh.indices.data(), mesh.indices.size(),
                                         count, streams.data(), streams.size());
  });
  ForEachAttribute(mesh, [&]<typename T>(std::vector<T>& values) {
    std::vector<T> welded(kept);
    meshopt_remapVertexBuffer(welded.data(), values.data(), count, sizeof(T), numbers.data());
    values = std::move(welded);
  });
  mesh.indices.resize(corners);
  for (uint32_t& index : mesh.indices) index = numbers[index];
}

void AddCreasedNormals(Mesh& mesh) {
  // Of 40 degrees.
  constexpr float kCreaseCosine = 0.766F;
  // Each pair of faces at a vertex is compared.
  constexpr size_t kMostFaces = 256;
  Unweld(mesh);
  const std::vector<glm::vec3>& positions = mesh.positions;
  std::vector<uint32_t> places(positions.size());
  const size_t count = meshopt_generateVertexRemap(
      places.data(), nullptr, places.size(), positions.data(), places.size(), sizeof(glm::vec3));
  // The corners, sorted by their places.
  std::vector<uint32_t> starts(count + 1, 0);
  for (const uint32_t place : places) ++starts[place];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint32_t> corners(places.size());
  for (size_t corner = places.size(); corner-- > 0;) corners[--starts[places[corner]]] = corner;

  // A direction, and twice an area.
  std::vector<glm::vec4> faces;
  for (size_t i = 0; i < positions.size(); i += 3) {
    const glm::dvec3 across = glm::cross(glm::dvec3(positions[i + 1] - positions[i]),
                                         glm::dvec3(positions[i + 2] - positions[i]));
    const double length = glm::length(across);
    faces.push_back(length > 0 ? glm::vec4(across / length, length) : glm::vec4(0, 1, 0, 0));
  }
  mesh.normals.resize(positions.size());
  for (size_t place = 0; place < count; ++place) {
    const std::span around(&corners[starts[place]], starts[place + 1] - starts[place]);
    for (const uint32_t corner : around) {
      const glm::vec3 own = faces[corner / 3];
      glm::dvec3 sum(0);
      for (const uint32_t other : around.first(around.size() > kMostFaces ? 0 : around.size())) {
        const glm::vec4& face = faces[other / 3];
        if (glm::dot(own, glm::vec3(face)) > kCreaseCosine)
          sum += glm::dvec3(face) * double{face.w};
      }
      mesh.normals[corner] = glm::length(sum) > 0 ? glm::vec3(glm::normalize(sum)) : own;
    }
  }
  Weld(mesh);
}

void Transform(Mesh& mesh, const glm::dmat4& transform) {
  const glm::dmat3 turn = glm::transpose(glm::inverse(glm::dmat3(transform)));
  for (glm::vec3& position : mesh.positions) position = transform * glm::dvec4(position, 1);
  for (glm::vec3& normal : mesh.normals) normal = glm::normalize(turn * glm::dvec3(normal));
  if (glm::determinant(transform) >= 0 || mesh.corners != 3) return;
  AddIndices(mesh);
  for (size_t i = 0; i < mesh.indices.size(); i += 3)
    std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
}

}  // namespace scenecast::convert
