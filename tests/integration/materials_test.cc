// Glass, anisotropy, diffuse transmission, and the energy that surfaces keep.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Materials : public SightTest {
 protected:
  // With no perspective, and no light but that of the unlit wall, which is white right of X = 0.
  void SetUp() override {
    SetStage();
    Apply(
        R"({"environment": {"ambient": {"intensity": 0}}, "materials": {"white": {"unlit": true}, "it": {}},
              "nodes": {"camera": {"camera": {"orthographicHeight": 10}}}})");
  }
  void AddWall() const { Commit(Edit().SetNode("wall", Card("white", {10, 0, -3}, 20))); }
  Sight Through(Material glass, const Node& node = Card("it", {}, 8)) const {
    glass.transmission = 1;
    glass.roughness = glass.roughness.value_or(0);
    glass.specular = glass.specular.value_or(0);
    return OnEvent(Edit().SetMaterial("it", glass).SetNode("it", node));
  }
  // Where the wall's edge shows, from how much of the middle row is lit.
  static double EdgeIn(const Sight& sight, int channel = 1) {
    double lit = 0;
    for (uint32_t x = 20; x < 80; ++x) lit += sight.LightIn({x, 50})[channel];
    return 3 - lit / 10;
  }
  // Turned by 45 degrees about Y.
  static Node Slanted() {
    Node node = Card("it", {}, 12);
    node.rotation = glm::angleAxis(M_PI / 4, kUp);
    node.scale.reset();
    node.mesh->shape = Quad{{-5, -5, 0}, {5, -5, 0}, {5, 5, 0}, {-5, 5, 0}};
    return node;
  }
  // How far a ray moves sideways in that.
  static double ShiftOf(double thickness, double ior) {
    return thickness * std::sin(M_PI / 4 - std::asin(std::sin(M_PI / 4) / ior));
  }
};

TEST_F(Materials, ThickGlassAbsorbsByBeersLawInTheWorldsMetres) {
  AddWall();
  const Material blue{
      .thickness = 0.5, .attenuation_color = Rgb(0x40a0f0), .attenuation_distance = 2};
  Node box{.position = {3, 0, 0}, .scale = {2, 2, 2}, .mesh = Mesh{Box{}, "it"}};
  EXPECT_TRUE(Through(blue, box).ShowsAt({3, 0, 0}, Srgb(glm::sqrt(Linear(0x40a0f0))), 2));

  box.mesh = Mesh{
      Triangles{.positions = {-1, -1, 0, 1, -1, 0, 0, 1, 0}, .thickness = {0.5, 0.5, 0.5}}, "it"};
  EXPECT_TRUE(
      Through(blue, box).ShowsAt({3, 0, 0}, Srgb(glm::pow(Linear(0x40a0f0), glm::dvec3(0.25))), 2));
}

TEST_F(Materials, GlassBendsBySnellsLawAndDispersionSplitsColours) {
  AddWall();
  EXPECT_NEAR(EdgeIn(Through({}, Slanted())), 0, 0.02) << "a thin wall bends nothing";
  EXPECT_NEAR(EdgeIn(Through({.thickness = 2}, Slanted())), ShiftOf(2, 1.5), 0.05);
  const Sight split = Through({.thickness = 2, .dispersion = 20}, Slanted());
  EXPECT_NEAR(EdgeIn(split, 0), ShiftOf(2, 1.25), 0.05);
  EXPECT_NEAR(EdgeIn(split, 2), ShiftOf(2, 1.75), 0.05);
}

TEST_F(Materials, WhatIsInFrontOfGlassDoesNotShowInIt) {
  Commit(Edit().SetNode("post", Card("red", {0, 0, 4}, 1)));
  const Sight sight = Through({.thickness = 2}, Slanted());
  EXPECT_TRUE(sight.ShowsAt({}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({0.8, 0, 0}, 0));
}

TEST_F(Materials, RoughGlassBlursMoreWithItsIndexAndWithTheGap) {
  AddWall();
  const auto spilled = [&](float ior) {
    return Through({.roughness = 0.5, .ior = ior}).LightAt({-0.5, 0, 0}).g;
  };
  EXPECT_EQ(spilled(1), 0);
  const double glass = spilled(1.5);
  EXPECT_GT(glass, 0.05);
  EXPECT_LT(spilled(1.1), glass / 2);
  Commit(Edit()
             .SetNode("wall", Card("white", {10, 0, -0.1}, 20))
             .SetMaterial("black", {.base_color = Rgb(0), .unlit = true})
             .SetNode("other", Card("black", {-10, 0, -0.1}, 20)));
  EXPECT_LT(spilled(1.5), 0.01);
}

TEST_F(Materials, GlassShowsGlassAndBlendedThingsBehindIt) {
  AddWall();
  Commit(Edit()
             .SetMaterial("yellow", {.base_color = Rgb(0xffff00),
                                     .roughness = 0,
                                     .transmission = 1,
                                     .specular = 0,
                                     .thickness = 0.1})
             .SetNode("behind", Card("yellow", {2, 2, -1}))
             .SetMaterial("veil", {.base_color = Rgb(0, 0.5), .unlit = true})
             .SetNode("veil", Card("veil", {2, -2, -1})));
  const Sight sight = Through({.base_color = Rgb(0x00ffff), .thickness = 0.1});
  EXPECT_TRUE(sight.ShowsAt({2, 2, 0}, 0x00ff00));
  EXPECT_TRUE(sight.ShowsAt({2, -2, 0}, Srgb({0, 0.5, 0.5})));
}

TEST_F(Materials, TintedGlassKeepsItsTintInATransparentStill) {
  Through({.base_color = Rgb(0xbcffff)});
  const auto pixel =
      Must(DecodeStill(Must(scene.Render({.shot = {100, 100}, .transparent = true})))).At(50, 50);
  EXPECT_NEAR(pixel.a, 128, 2);
  EXPECT_THAT((std::array{pixel.r, pixel.g}),
              testing::ElementsAre(testing::Lt(10), testing::Gt(245)));
}

TEST_F(Materials, AFileHasTheSameAsOurFields) {
  AddWall();
  const auto from_file = [&](const std::string& extensions) {
    const SampleGltf file = SampleGltf().With(
        "/materials/0", R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}, )" +
                            extensions + "}}");
    return OnEvent(Edit().SetNode(
        "it", {.position = {3, 0, 0}, .model = Model{Must(scene.Upload(file.Glb()))}}));
  };
  EXPECT_TRUE(
      from_file(R"("KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume":
      {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [0.05, 0.2, 0.9]})")
          .ShowsAt({3, 0, 0}, Srgb({0.05, 0.2, 0.9}), 2));
  Apply(
      R"({"nodes": {"sun": {"lookAt": [0, 0, 1], "light": {"type": "directional", "intensity": 3.14159}}}})");
  EXPECT_TRUE(from_file(R"("KHR_materials_diffuse_transmission":
      {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [1, 0.5, 0]})")
                  .ShowsAt({3, 0, 0}, Srgb({0.5, 0.25, 0}), 2));
}

TEST_F(Materials, DiffuseTransmissionSharesLightBetweenTheSides) {
  Commit(Edit()
             .SetMaterial("it", {.double_sided = true,
                                 .diffuse_transmission = 0.25,
                                 .diffuse_transmission_color = Rgb(0x00ff00)})
             .SetNode("it", Card("it")));
  const auto lit_by = [&](const std::string& lamp) {
    Commit(Edit().SetNode("lamp", {}).DeleteNode("lamp"));
    return SeeWith(R"({"nodes": {"lamp": )" + lamp + "}}");
  };
  EXPECT_TRUE(lit_by(R"({"light": {"type": "directional", "intensity": 3.14159}})")
                  .ShowsAt({}, Grey(0.75)));
  EXPECT_TRUE(
      lit_by(
          R"({"lookAt": [0, 0, 1], "light": {"type": "directional", "intensity": 3.14159, "castShadows": true}})")
          .ShowsAt({}, Srgb({0, 0.25, 0})));
  EXPECT_TRUE(lit_by(R"({"position": [0, 0, -2], "light": {"intensity": 12.566}})")
                  .ShowsAt({}, Srgb({0, 0.25, 0}), 2));
}

TEST_F(Materials, AnisotropyFollowsTheSpecificationsLobe) {
  const glm::dvec3 to_light = glm::normalize(glm::dvec3(0.8, 0, 1));
  // Its distribution and visibility, for a camera straight above and a light that leans along the
  // first.
  const auto expected = [&](double along, double across) {
    const glm::dvec3 half = glm::normalize(to_light + glm::dvec3(0, 0, 1));
    const double d =
        1 / (M_PI * along * across * std::pow(std::pow(half.x / along, 2) + half.z * half.z, 2));
    return d * 0.5 / (to_light.z + std::hypot(along * to_light.x, to_light.z)) * to_light.z;
  };
  Apply(R"({"nodes": {"sun": {"lookAt": [-0.8, 0, -1], "light": {"type": "directional"}}}})");
  const auto seen = [&](float degrees) {
    return OnEvent(Edit()
                       .SetMaterial("it", {.metallic = 1,
                                           .roughness = 0.3,
                                           .anisotropy = 0.5,
                                           .anisotropy_rotation_degrees = degrees})
                       .SetNode("it", Card("it")))
        .LightAt({})
        .g;
  };
  const double stretched = glm::mix(0.09, 1.0, 0.25);
  EXPECT_NEAR(seen(0) / expected(stretched, 0.09), 1, 0.04);
  EXPECT_NEAR(seen(90) / expected(0.09, stretched), 1, 0.08);
}

TEST_F(Materials, WaterBendsItsBed) {
  Apply(
      R"({"materials": {"sea": {"unlit": true, "water": {"shallowColor": "#0000", "deepColor": "#0000", "waveHeight": 0, "foam": 0}}}})");
  AddWall();
  Node sea = Slanted();
  sea.mesh->material = "sea";
  EXPECT_GT(EdgeIn(OnEvent(Edit().SetNode("sea", sea))), 0.1);
}

// In light that is the same from all around, whatever absorbs nothing cannot be told from it.
TEST_F(Materials, AWhiteFurnaceHidesEverySurfaceThatAbsorbsNothing) {
  const Asset even = Must(scene.Upload(Png(1, {0xbcbcbcff})));
  Commit(Edit()
             .SetScene({.environment = Environment{.sky = Sky{.kind = Skybox{even}}}})
             .UpdateNode("camera", {.position = {0, 0, 20}})
             .SetNode("it", {.rotation = glm::angleAxis(1.0, glm::dvec3(1, 0, 0)),
                             .mesh = Mesh{Torus{3, 1.5}, "it"}}));
  std::vector<Material> materials = {{.roughness = 0, .transmission = 1},
                                     {.roughness = 0.5, .transmission = 1, .thickness = 1},
                                     {.metallic = 1, .roughness = 0.3, .anisotropy = 0.8},
                                     {.roughness = 0.6, .diffuse_transmission = 0.5}};
  for (const float metallic : {0.0F, 0.5F, 1.0F}) {
    for (const float roughness : {0.0F, 0.5F, 1.0F})
      materials.push_back({.metallic = metallic, .roughness = roughness});
  }
  const auto error_of = [&](Quality quality) {
    const Image image = Render({.width = 48, .height = 48, .quality = quality});
    double sum = 0;
    for (size_t i = 1; i < image.rgba.size(); i += 4) sum += std::pow(image.rgba[i] - 0xbc, 2);
    return std::sqrt(sum / (48 * 48));
  };
  for (size_t i = 0; i < materials.size(); ++i) {
    Commit(Edit()
               .SetMaterial(std::to_string(i), materials[i])
               .UpdateNode("it", {.mesh = Mesh{.material = std::to_string(i)}}));
    EXPECT_LT(error_of(Quality::kUnspecified), 1) << i;
  }
  EXPECT_LT(error_of(Quality::kHigh), 1) << "what is shaded gets as much back by its bounce";
}

}  // namespace
}  // namespace scenecast::test
