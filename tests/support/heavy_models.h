// Models like those that users bring, made on the spot as .glb files. Each is the same every time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::test {

// Storeys of 42 by 42 by 3 metres, about the origin. Each has a slab, 200 walls and 300 pipes of
// 1,000 triangles, and each part has a mesh of its own, as in an export from CAD. Each has the
// property "storey".
std::string BuildingGlb(int storeys = 10);

// Of radius 1, with about this many triangles.
std::string BumpySphereGlb(int triangles);

struct PointCloud {
  std::vector<glm::vec3> positions;
  // Linear.
  std::vector<glm::u8vec4> colors;
};

// Spread evenly over the surfaces of the building, in no order, and shaded as a scan is.
PointCloud SampleBuilding(size_t points, int storeys = 10);
std::string PointsGlb(const PointCloud& cloud);

}  // namespace scenecast::test
