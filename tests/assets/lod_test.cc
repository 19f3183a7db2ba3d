#include "server/assets/geometry/lod.h"

#include <map>
#include <random>

#include "tests/support/matchers.h"

namespace scenecast::assets {
namespace {

// Closed, of radii 2 and 0.7, with no seam.
GeometryRef RingOf(uint32_t side, Topology topology) {
  Geometry ring;
  ring.topology = topology;
  for (uint32_t i = 0; i < side * side; ++i) {
    const glm::vec2 angles =
        glm::vec2(i / side, i % side) * (6.2831853F / static_cast<float>(side));
    const float out = 2 + 0.7F * std::cos(angles.y);
    ring.positions.emplace_back(out * std::cos(angles.x), out * std::sin(angles.x),
                                0.7F * std::sin(angles.y));
    const auto at = [&](uint32_t down, uint32_t right) {
      return (i / side + down) % side * side + (i + right) % side;
    };
    if (topology == Topology::kPoints) {
      ring.indices.push_back(i);
    } else {
      ring.indices.insert(ring.indices.end(), {i, at(1, 0), at(1, 1), i, at(1, 1), at(0, 1)});
    }
  }
  return test::Must(Finish(std::move(ring)));
}

std::vector<uint32_t> CutOf(const Lod& lod, const std::function<bool(const Lod::Node&)>& suffices) {
  std::vector<uint32_t> indices;
  for (std::vector<const Lod::Node*> open = {&lod.nodes.back()}; !open.empty();) {
    const Lod::Node& node = *open.back();
    open.pop_back();
    if (node.child_count == 0 || suffices(node)) {
      std::ranges::copy(lod.IndicesOf(node), std::back_inserter(indices));
      continue;
    }
    for (uint32_t i = 0; i < node.child_count; ++i) open.push_back(&lod.nodes[node.children.at(i)]);
  }
  return indices;
}

TEST(Lod, EveryCutOfAClosedMeshIsClosed) {
  const GeometryRef ring = RingOf(160, Topology::kTriangles);
  const Lod lod = BuildLod(*ring, [] { return false; }).value();
  EXPECT_EQ(CutOf(lod, [](const auto&) { return false; }).size(), ring->indices.size());
  std::mt19937 random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<uint32_t> cut = CutOf(lod, [&](const auto&) { return random() % 4 == 0; });
    std::map<std::pair<uint32_t, uint32_t>, int> edges;
    for (size_t i = 0; i < cut.size(); ++i) {
      const uint32_t next = cut[i - i % 3 + (i + 1) % 3];
      edges[std::minmax(cut[i], next)] += cut[i] < next ? 1 : -1;
    }
    for (const auto& [edge, turns] : edges) ASSERT_EQ(turns, 0) << trial;
  }
}

TEST(Lod, ACutStaysNearTheSurfaceWithFarFewerTriangles) {
  const GeometryRef ring = RingOf(160, Topology::kTriangles);
  const Lod lod = BuildLod(*ring, [] { return false; }).value();
  constexpr float kError = 0.02F;
  const auto cut = CutOf(lod, [&](const Lod::Node& node) { return node.error <= kError; });
  EXPECT_LT(cut.size(), ring->indices.size() / 3);
  for (size_t i = 0; i < cut.size(); i += 3) {
    const auto& at = ring->positions;
    const glm::vec3 middle = (at[cut[i]] + at[cut[i + 1]] + at[cut[i + 2]]) / 3.0F;
    ASSERT_NEAR(std::hypot(glm::length(glm::vec2(middle)) - 2, middle.z), 0.7, 2 * kError);
  }
}

TEST(Lod, TheLeavesOfACloudHaveEachPointOnceAndItsRootHasFew) {
  const GeometryRef cloud = RingOf(400, Topology::kPoints);
  const Lod lod = BuildLod(*cloud, [] { return false; }).value();
  std::vector<uint32_t> leaves = CutOf(lod, [](const auto&) { return false; });
  std::ranges::sort(leaves);
  EXPECT_TRUE(leaves == cloud->indices);
  EXPECT_LT(lod.nodes.back().index_count, leaves.size() / 10);
  EXPECT_FALSE(BuildLod(*cloud, [] { return true; }).has_value());
}

}  // namespace
}  // namespace scenecast::assets
