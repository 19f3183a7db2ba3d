#include "server/assets/shapes.h"

#include <numbers>

#include <glm/geometric.hpp>

namespace scenecast::assets {
namespace {

void AddSquare(Geometry& geometry, const glm::vec3& center, const glm::vec3& normal,
               const glm::vec3& up) {
  const glm::vec3 right = glm::cross(up, normal);
  const auto first = static_cast<uint32_t>(geometry.positions.size());
  for (const glm::vec2 uv : {glm::vec2(0, 0), glm::vec2(0, 1), glm::vec2(1, 1), glm::vec2(1, 0)}) {
    geometry.positions.push_back(center + right * (uv.x - 0.5F) + up * (0.5F - uv.y));
    geometry.normals.push_back(normal);
    geometry.uvs.push_back(uv);
  }
  for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) geometry.indices.push_back(first + corner);
}

Geometry Box() {
  Geometry geometry;
  for (const float side : {1.0F, -1.0F}) {
    AddSquare(geometry, {side / 2, 0, 0}, {side, 0, 0}, {0, 1, 0});
    AddSquare(geometry, {0, side / 2, 0}, {0, side, 0}, {0, 0, -side});
    AddSquare(geometry, {0, 0, side / 2}, {0, 0, side}, {0, 1, 0});
  }
  return geometry;
}

Geometry Plane() {
  Geometry geometry;
  AddSquare(geometry, {0, 0, 0}, {0, 1, 0}, {0, 0, -1});
  return geometry;
}

Geometry Card() {
  Geometry geometry;
  AddSquare(geometry, {0, 0, 0}, {0, 0, 1}, {0, 1, 0});
  return geometry;
}

// The middle of a texture faces +Z.
Geometry Sphere() {
  constexpr uint32_t kRings = 32;
  constexpr uint32_t kSegments = 64;
  Geometry geometry;
  for (uint32_t ring = 0; ring <= kRings; ++ring) {
    for (uint32_t segment = 0; segment <= kSegments; ++segment) {
      const double polar = std::numbers::pi * ring / kRings;
      // The seam's two columns of vertices must be equal to the bit.
      const double around = 2 * std::numbers::pi * (segment % kSegments) / kSegments;
      const glm::vec3 normal(-std::sin(around) * std::sin(polar), std::cos(polar),
                             -std::cos(around) * std::sin(polar));
      geometry.positions.push_back(normal / 2.0F);
      geometry.normals.push_back(normal);
      geometry.uvs.push_back(glm::vec2(segment, ring) / glm::vec2(kSegments, kRings));
      if (ring == kRings || segment == kSegments) continue;
      const uint32_t top = ring * (kSegments + 1) + segment;
      const uint32_t bottom = top + kSegments + 1;
      if (ring > 0) geometry.indices.insert(geometry.indices.end(), {top, bottom, top + 1});
      if (ring < kRings - 1) {
        geometry.indices.insert(geometry.indices.end(), {top + 1, bottom, bottom + 1});
      }
    }
  }
  return geometry;
}

}  // namespace

const std::shared_ptr<const Model>& UnitBox() {
  static const auto kModel = ModelOf(*Finish(Box()));
  return kModel;
}

const std::shared_ptr<const Model>& UnitSphere() {
  static const auto kModel = ModelOf(*Finish(Sphere()));
  return kModel;
}

const std::shared_ptr<const Model>& UnitCard() {
  static const auto kModel = ModelOf(*Finish(Card()));
  return kModel;
}

const std::shared_ptr<const Model>& UnitPlane() {
  static const auto kModel = ModelOf(*Finish(Plane()));
  return kModel;
}

}  // namespace scenecast::assets
