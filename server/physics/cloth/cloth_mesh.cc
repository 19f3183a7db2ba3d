#include "server/physics/cloth/cloth_mesh.h"

#include <algorithm>
#include <array>
#include <map>
#include <queue>

#include <glm/glm.hpp>

namespace scenecast::physics {
namespace {

// Of the mesh's size. The two sides of a seam differ by rounding.
constexpr double kWeldingShare = 1e-6;

void Weld(std::span<const glm::dvec3> vertices, const glm::dvec3& scale, ClothMesh& mesh) {
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const glm::dvec3& vertex : vertices) {
    low = glm::min(low, vertex);
    high = glm::max(high, vertex);
    mesh.radius = std::max(mesh.radius, glm::length(vertex * scale));
  }
  mesh.size = glm::length((high - low) * scale);
  const double cell = std::max(kWeldingShare * glm::distance(low, high), 1e-30);
  std::map<std::array<double, 3>, uint32_t> particles;
  for (const glm::dvec3& vertex : vertices) {
    const glm::dvec3 place = glm::round((vertex - low) / cell);
    const auto [found, is_new] =
        particles.try_emplace({place.x, place.y, place.z}, mesh.rest.size());
    if (is_new) mesh.rest.push_back(vertex);
    mesh.particle_of_vertex.push_back(found->second);
  }
}

void AddLinks(const glm::dvec3& scale, ClothMesh& mesh) {
  const auto link = [&](uint32_t a, uint32_t b) {
    return ClothMesh::Link{a, b, glm::length((mesh.rest[a] - mesh.rest[b]) * scale)};
  };
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> far_corners;
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i)
      far_corners[std::minmax(triangle[i], triangle[(i + 1) % 3])].push_back(triangle[(i + 2) % 3]);
  }
  for (const auto& [ends, corners] : far_corners) {
    const ClothMesh::Link edge = link(ends.first, ends.second);
    const bool inner = corners.size() == 2 && corners[0] != corners[1];
    // The diagonal of a cell faces two corners that are about square.
    const auto is_square = [&](uint32_t corner) {
      const ClothMesh::Link one = link(corner, edge.a);
      const ClothMesh::Link other = link(corner, edge.b);
      return edge.length * edge.length > one.length * one.length + other.length * other.length -
                                             0.3 * one.length * other.length;
    };
    const bool diagonal = inner && std::ranges::all_of(corners, is_square);
    (diagonal ? mesh.diagonals : mesh.threads).push_back(edge);
    if (inner) (diagonal ? mesh.diagonals : mesh.bends).push_back(link(corners[0], corners[1]));
  }
  for (const ClothMesh::Link& thread : mesh.threads)
    mesh.mean_thread += thread.length / static_cast<double>(mesh.threads.size());
}

void AddPins(std::span<const ClothPin> pins, ClothMesh& mesh) {
  std::vector<bool> pinned(mesh.rest.size());
  for (const ClothPin& pin : pins) {
    const glm::dvec3 line = pin.to - pin.from;
    const auto distance = [&](const glm::dvec3& point) {
      const double share = glm::dot(point - pin.from, line) / std::max(glm::dot(line, line), 1e-30);
      return glm::distance(point, pin.from + line * std::clamp(share, 0.0, 1.0));
    };
    pinned[std::ranges::min_element(mesh.rest, {}, distance) - mesh.rest.begin()] = true;
    for (size_t i = 0; i < pinned.size(); ++i)
      pinned[i] = pinned[i] || distance(mesh.rest[i]) <= pin.radius;
  }
  for (uint32_t i = 0; i < pinned.size(); ++i) {
    if (pinned[i]) mesh.pinned.push_back(i);
  }
}

// Dijkstra's search, from all the pins at once.
void AddTethers(ClothMesh& mesh) {
  std::vector<std::vector<std::pair<uint32_t, double>>> neighbours(mesh.rest.size());
  for (const auto* links : {&mesh.threads, &mesh.diagonals}) {
    for (const auto& [a, b, length] : *links) {
      neighbours[a].emplace_back(b, length);
      neighbours[b].emplace_back(a, length);
    }
  }
  // A distance, a particle and its pin.
  using Path = std::tuple<double, uint32_t, uint32_t>;
  std::priority_queue<Path, std::vector<Path>, std::greater<>> paths;
  for (const uint32_t pin : mesh.pinned) paths.emplace(0, pin, pin);
  std::vector<bool> reached(mesh.rest.size());
  while (!paths.empty()) {
    const auto [distance, particle, pin] = paths.top();
    paths.pop();
    if (reached[particle]) continue;
    reached[particle] = true;
    if (particle != pin) mesh.tethers.push_back({pin, particle, distance});
    for (const auto& [next, length] : neighbours[particle]) {
      if (!reached[next]) paths.emplace(distance + length, next, pin);
    }
  }
}

}  // namespace

absl::StatusOr<ClothMesh> ClothMesh::Build(std::span<const glm::dvec3> vertices,
                                           std::span<const uint32_t> indices,
                                           std::span<const ClothPin> pins,
                                           const glm::dvec3& scale) {
  ClothMesh mesh;
  Weld(vertices, scale, mesh);
  for (size_t i = 0; i + 2 < indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return mesh.particle_of_vertex[indices[i + k]]; };
    const auto side = [&](size_t k) {
      return (mesh.rest[corner(k)] - mesh.rest[corner(0)]) * scale;
    };
    if (glm::length(glm::cross(side(1), side(2))) > 0)
      mesh.triangles.emplace_back(corner(0), corner(1), corner(2));
  }
  if (mesh.triangles.empty()) return absl::InvalidArgumentError("has no triangle with an area");
  AddLinks(scale, mesh);
  AddPins(pins, mesh);
  AddTethers(mesh);
  return mesh;
}

}  // namespace scenecast::physics
