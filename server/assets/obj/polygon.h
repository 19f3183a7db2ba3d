// Cuts a polygon into triangles.
#pragma once

#include <span>
#include <vector>

#include <glm/vec3.hpp>

namespace scenecast::assets::obj {

// The polygon has at least three corners, and may be concave. The result is three of their numbers
// for each triangle, wound as the polygon is. A concave one takes up to `work` steps, which are
// subtracted, and what is left of it after those becomes a fan.
std::vector<uint32_t> Triangulate(std::span<const glm::vec3> corners, uint64_t& work);

}  // namespace scenecast::assets::obj
