// Tangents as MikkTSpace makes them.

#include "server/assets/geometry/mikktspace.h"

#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

namespace scenecast::test {
namespace {

struct MikkMesh {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec2> uvs;
  std::vector<uint32_t> indices;
  // Those that are left out are +Z.
  std::vector<glm::vec3> normals;

  std::vector<glm::vec4> Tangents() const {
    std::vector<glm::vec3> all = normals;
    all.resize(positions.size(), {0, 0, 1});
    return assets::MikkTangents(positions, all, uvs, indices);
  }

  // With a vertex for each corner.
  MikkMesh Unwelded() const {
    MikkMesh mesh;
    for (const uint32_t index : indices) {
      mesh.indices.push_back(mesh.positions.size());
      mesh.positions.push_back(positions[index]);
      mesh.uvs.push_back(uvs[index]);
      mesh.normals.push_back(normals[index]);
    }
    return mesh;
  }
};

// Four uneven faces about vertex 0.
MikkMesh MikkTent() {
  return {.positions = {{0, 0, 0}, {2, 0, 0.5}, {1, 1, -0.25}, {-1, 3, 0}, {-1, -1, 1}},
          .uvs = {{0.5, 0.5}, {1, 0.75}, {0.75, 0}, {0, 0.25}, {0.25, 1}},
          .indices = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1},
          .normals = {{0.6, 0, 0.8}, {0, 0, 1}, {0, 0.6, 0.8}, {0, 0, 1}, {0, -0.8, 0.6}}};
}

TEST(MikkTangents, TheBitangentPointsUpTheTexture) {
  MikkMesh mesh{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                .uvs = {{0, 1}, {1, 1}, {0, 0}},
                .indices = {0, 1, 2}};
  EXPECT_EQ(mesh.Tangents(), std::vector(3, glm::vec4(1, 0, 0, 1)));
  mesh.uvs = {{0, 0}, {1, 0}, {0, 1}};
  EXPECT_EQ(mesh.Tangents(), std::vector(3, glm::vec4(1, 0, 0, -1)));
  mesh.uvs = {{0, 0}, {0, 1}, {1, 0}};
  EXPECT_EQ(mesh.Tangents(), std::vector(3, glm::vec4(0, 1, 0, 1)));
}

TEST(MikkTangents, MatchTheReferenceOnACurvedSurface) {
  // From three.js's port of MikkTSpace, for each vertex.
  const std::vector<glm::vec4> wanted = {{0.750289, -0.347010, -0.562717, 1},
                                         {0.980581, 0.196116, 0, 1},
                                         {0.920598, -0.312410, 0.234308, 1},
                                         {0.514496, -0.857493, 0, 1},
                                         {0.707461, -0.424051, -0.565402, 1}};
  const MikkMesh mesh = MikkTent();
  const std::vector<glm::vec4> tangents = mesh.Tangents();
  ASSERT_EQ(tangents.size(), mesh.indices.size());
  for (size_t i = 0; i < tangents.size(); ++i)
    EXPECT_LT(glm::distance(tangents[i], wanted[mesh.indices[i]]), 1e-5) << i;
  for (const size_t corner : {3, 6, 9}) EXPECT_EQ(tangents[corner], tangents[0]);
}

TEST(MikkTangents, OnlyEqualVerticesAreWelded) {
  MikkMesh mesh = MikkTent().Unwelded();
  mesh.positions[3].x = -0.0F;
  EXPECT_EQ(mesh.Tangents(), MikkTent().Tangents());
  mesh.uvs[3].x += 1e-6F;
  EXPECT_GT(glm::distance(mesh.Tangents()[3], mesh.Tangents()[0]), 0.1);
}

TEST(MikkTangents, AMirroredSeamKeepsItsSidesApart) {
  const MikkMesh mesh{.positions = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}},
                      .uvs = {{0, 1}, {0, 0}, {1, 1}, {1, 1}},
                      .indices = {0, 2, 1, 0, 1, 3}};
  const std::vector<glm::vec4> tangents = mesh.Tangents();
  for (size_t i = 0; i < 6; ++i)
    EXPECT_EQ(tangents[i], i < 3 ? glm::vec4(1, 0, 0, 1) : glm::vec4(-1, 0, 0, -1));
}

TEST(MikkTangents, TheSidesOfAFoldDoNotCancel) {
  const MikkMesh mesh{.positions = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {2, 0, 0}},
                      .uvs = {{0, 1}, {0, 0}, {1, 1}, {-1, 1}},
                      .indices = {0, 2, 1, 0, 1, 3}};
  const std::vector<glm::vec4> tangents = mesh.Tangents();
  for (size_t i = 0; i < 6; ++i)
    EXPECT_LT(glm::distance(tangents[i], glm::vec4(i < 3 ? 1 : -1, 0, 0, 1)), 1e-6) << i;
}

TEST(MikkTangents, FacesThatOnlyShareAVertexAreNotAveraged) {
  MikkMesh mesh = MikkTent();
  mesh.indices = {0, 1, 2};
  const glm::vec4 alone = mesh.Tangents()[0];
  mesh.indices = {0, 1, 2, 0, 3, 4};
  EXPECT_EQ(mesh.Tangents()[0], alone);
  EXPECT_NE(mesh.Tangents()[3], alone);
}

TEST(MikkTangents, FacesWithoutAreaBorrowFromTheirNeighbours) {
  MikkMesh mesh = MikkTent();
  const std::vector<glm::vec4> before = mesh.Tangents();
  // One has no area in the texture, and the other has none in space.
  mesh.positions.emplace_back(3, 2, 0);
  mesh.uvs.push_back(mesh.uvs[1]);
  mesh.indices.insert(mesh.indices.end(), {2, 1, 5, 3, 3, 0});
  std::vector<glm::vec4> wanted = before;
  wanted.insert(wanted.end(),
                {before[2], before[1], {1, 0, 0, -1}, before[5], before[5], before[0]});
  EXPECT_EQ(mesh.Tangents(), wanted);
}

TEST(MikkTangents, ExtremeInputsGiveUnitTangents) {
  EXPECT_TRUE(MikkMesh().Tangents().empty());
  for (const float size : {0.0F, 1e-30F, 1e-15F, 1e19F, 1e38F}) {
    for (const float uv_size : {0.0F, 1e-30F, 1e-15F, 1.0F, 1e38F}) {
      MikkMesh mesh = MikkTent();
      for (glm::vec3& position : mesh.positions) position *= size;
      for (glm::vec2& uv : mesh.uvs) uv *= uv_size;
      for (const glm::vec4& tangent : mesh.Tangents()) {
        ASSERT_NEAR(glm::length(glm::vec3(tangent)), 1, 1e-3) << size << " " << uv_size;
        ASSERT_EQ(std::abs(tangent.w), 1);
      }
    }
  }
}

// Work that grew with the square of these would take minutes.
TEST(MikkTangents, ManyFacesMayShareAVertexOrAnEdge) {
  constexpr uint32_t kFaces = 200'000;
  MikkMesh fan{.positions = {{0, 0, 0}}};
  MikkMesh book{.positions = {{0, 0, 0}, {0, 1, 0}}};
  for (uint32_t i = 0; i < kFaces; ++i) {
    const double angle = 2 * std::numbers::pi * i / kFaces;
    fan.positions.emplace_back(std::cos(angle), std::sin(angle), 0);
    fan.indices.insert(fan.indices.end(), {0, 1 + i, 1 + (i + 1) % kFaces});
    book.positions.emplace_back(1 + i, 0, 0);
    book.indices.insert(book.indices.end(),
                        {i < kFaces / 2 ? 0U : 1U, i < kFaces / 2 ? 1U : 0U, 2 + i});
  }
  for (MikkMesh* mesh : {&fan, &book}) {
    for (const glm::vec3& position : mesh->positions)
      mesh->uvs.emplace_back(position.y, position.x);
    const std::vector<glm::vec4> tangents = mesh->Tangents();
    for (size_t i = 0; i < tangents.size(); i += 997) ASSERT_GT(tangents[i].y, 0.99) << i;
  }
}

}  // namespace
}  // namespace scenecast::test
