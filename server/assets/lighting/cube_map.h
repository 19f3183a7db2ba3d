// OpenGL's layout of a cube map.
#pragma once

#include <array>

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace scenecast::assets {

// Of the middle of a texel. They are counted through the rows of each face in turn.
inline glm::vec3 CubeDirection(size_t texel, size_t side) {
  const auto coordinate = [&](size_t i) {
    return static_cast<float>(2 * (i % side) + 1) / static_cast<float>(side) - 1;
  };
  const float s = coordinate(texel);
  const float t = coordinate(texel / side);
  const std::array<glm::vec3, 6> directions = {
      {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
  return glm::normalize(directions.at(texel / side / side));
}

inline float SolidAngleOfTexel(const glm::vec3& direction, size_t side) {
  const glm::vec3 size = glm::abs(direction);
  const float slant = glm::max(size.x, glm::max(size.y, size.z));
  return 4 * slant * slant * slant / static_cast<float>(side * side);
}

// The face that a direction meets, and where, from 0 to 1.
inline std::pair<size_t, glm::vec2> CubePlace(const glm::vec3& d) {
  const glm::vec3 size = glm::abs(d);
  const auto place = [](size_t face, float s, float t, float depth) {
    return std::pair(face, glm::vec2(s, t) / (2 * depth) + 0.5F);
  };
  if (size.x >= size.y && size.x >= size.z)
    return place(d.x > 0 ? 0 : 1, d.x > 0 ? -d.z : d.z, -d.y, size.x);
  if (size.y >= size.z) return place(d.y > 0 ? 2 : 3, d.x, d.y > 0 ? d.z : -d.z, size.y);
  return place(d.z > 0 ? 4 : 5, d.z > 0 ? d.x : -d.x, -d.y, size.z);
}

// Of a camera whose picture is that face.
inline glm::dquat RotationOfFace(size_t face) {
  glm::dvec3 ahead(0);
  ahead[static_cast<int>(face / 2)] = face % 2 == 0 ? 1 : -1;
  return glm::quatLookAt(ahead, face / 2 == 1 ? glm::dvec3(0, 0, ahead.y) : glm::dvec3(0, -1, 0));
}

// The inverse of Filament's mapping from roughness to level.
inline float RoughnessOfLevel(size_t level, size_t levels) {
  return 1 - std::sqrt(1 - static_cast<float>(level) / static_cast<float>(levels - 1));
}

}  // namespace scenecast::assets
