// Tangents as MikkTSpace defines them, which is what normal maps are baked against.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::assets {

// One tangent for each index of a triangle list. The inputs are finite, the normals are of unit
// length, and the indices are in range and fewer than 2^31. As in glTF, v runs down the texture,
// and cross(normal, xyz) * w points up it.
//
// Corners that share a tangent get the same bits. Where the UVs give no direction, xyz is (1, 0, 0)
// whatever the normal is. If the call is cancelled, it returns early with that for some corners.
std::vector<glm::vec4> MikkTangents(std::span<const glm::vec3> positions,
                                    std::span<const glm::vec3> normals,
                                    std::span<const glm::vec2> uvs,
                                    std::span<const uint32_t> indices);

}  // namespace scenecast::assets
