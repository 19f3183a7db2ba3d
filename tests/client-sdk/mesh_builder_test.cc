#include <numbers>

#include <glm/gtc/type_ptr.hpp>
#include <scenecast/scenecast.h>

#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

using std::numbers::pi;

glm::dvec3 At(const std::vector<float>& numbers, size_t vertex) {
  return glm::make_vec3(&numbers.at(3 * vertex));
}

// It is right only for a closed surface that faces outward. Its normals must agree with its faces.
double VolumeOf(const MeshBuilder& builder) {
  const Triangles mesh = Must(builder.Build());
  double volume = 0;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto at = [&](size_t k) { return At(mesh.positions, mesh.indices[i + k]); };
    const glm::dvec3 face = glm::cross(at(1) - at(0), at(2) - at(0));
    EXPECT_GT(glm::dot(glm::normalize(face), At(mesh.normals, mesh.indices[i])), 0.99);
    volume += glm::dot(at(0), face) / 6;
  }
  return volume;
}

TEST(MeshBuilder, EachSolidHasItsVolume) {
  const auto fine = [] { return MeshBuilder().SetSegments(128); };
  const glm::dvec3 a(1, 2, 3);
  const glm::dvec3 b(1, -1, 7);
  EXPECT_NEAR(VolumeOf(fine().AddBox(a, {1, 2, 3}, glm::angleAxis(1.0, glm::normalize(a)))), 6,
              1e-4);
  EXPECT_NEAR(VolumeOf(fine().AddSphere(a, 2)), 32 * pi / 3, 0.05);
  EXPECT_NEAR(VolumeOf(fine().AddCylinder(a, b, 2)), 20 * pi, 0.05);
  EXPECT_NEAR(VolumeOf(fine().AddCone(a, b, 2)), 20 * pi / 3, 0.05);
  EXPECT_NEAR(VolumeOf(fine().AddCone(a, a - glm::dvec3(0, 3, 0), 2, 1)), 7 * pi, 0.05);
  EXPECT_NEAR(VolumeOf(fine().AddCapsule(a, b, 1)), 5 * pi + 4 * pi / 3, 0.05);
  EXPECT_NEAR(VolumeOf(fine().AddTorus(a, 2, 0.5)), pi * pi, 0.05);
}

TEST(MeshBuilder, AConeEndsAtItsTip) {
  EXPECT_LT(
      glm::distance(At(Must(MeshBuilder().AddCone({1, 2, 3}, {4, 0, 1}, 1).Build()).positions, 0),
                    {4, 0, 1}),
      1e-6);
}

TEST(MeshBuilder, StateHoldsForWhatIsAddedAfterIt) {
  MeshBuilder builder;
  builder.AddBox({}, {1, 1, 1});
  builder.SetColor(Rgb(0xff0000))
      .SetEmissive(2)
      .SetRoughness(0.25)
      .SetGrain(0.5)
      .SetRelief(0.75)
      .SetJoint(3)
      .AddBox({}, {1, 1, 1});
  const Triangles mesh = Must(builder.Build());
  const auto finish = [&](size_t i) {
    return std::vector<double>{mesh.colors.at(4 * i + 1),
                               mesh.emissives.at(4 * i + 1),
                               mesh.emissives.at(4 * i + 3),
                               mesh.roughness.at(i),
                               mesh.grain.at(i),
                               mesh.relief.at(i),
                               static_cast<double>(mesh.joints.at(i))};
  };
  EXPECT_THAT(finish(23), testing::ElementsAre(1, 1, 0, 1, 0, 0, 0));
  EXPECT_THAT(finish(24), testing::ElementsAre(0, 0, 2, 0.25, 0.5, 0.75, 3));
  EXPECT_THAT(mesh.layers, testing::IsEmpty());
}

TEST(MeshBuilder, BoxUvsAreMetres) {
  const Triangles mesh = Must(MeshBuilder().UseBoxUvs().AddBox({5, 0, 1}, {2, 3, 4}).Build());
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const size_t a = mesh.indices[i];
    const size_t b = mesh.indices[i + 1];
    EXPECT_FLOAT_EQ(
        glm::distance(glm::make_vec2(&mesh.uvs[2 * a]), glm::make_vec2(&mesh.uvs[2 * b])),
        glm::distance(At(mesh.positions, a), At(mesh.positions, b)));
  }
  EXPECT_THAT(
      Must(MeshBuilder().UseBoxUvs().AddQuad({2, 0, 0}, {5, 0, 0}, {5, 1, 0}, {2, 1, 0}).Build())
          .uvs,
      testing::ElementsAre(2, -1, 2, 0, 5, 0, 5, -1));
}

TEST(MeshBuilder, RefusesWhatItCannotBuild) {
  EXPECT_FAILS(MeshBuilder().Build(), "INVALID_VALUE", "shapes is empty");
  EXPECT_FAILS(MeshBuilder().SetSegments(2).AddSphere({}, 1).Build(), "OUT_OF_RANGE",
               "shapes[0].segments is 2");
}

}  // namespace
}  // namespace scenecast::test
