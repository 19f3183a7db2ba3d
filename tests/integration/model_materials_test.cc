// What a glTF file's materials reflect, cut out and let through.

#include "tests/support/model_test.h"

namespace scenecast::test {
namespace {

using ModelMaterials = ModelTest;

TEST_F(ModelMaterials, CoatsReflectWhatTheirFormulasSay) {
  Surround();
  const auto black = [](double roughness, const char* extension, const std::string& json) {
    return Made(
               R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}})")
        .With("/materials/0/pbrMetallicRoughness/roughnessFactor", std::to_string(roughness))
        .With(std::string("/materials/0/extensions/KHR_materials_") + extension, json);
  };
  SampleGltf varnished =
      black(1, "clearcoat", R"({"clearcoatFactor": 1})")
          .With("/materials/0/extensions/KHR_materials_specular/specularFactor", "0");
  EXPECT_NEAR(Middle(varnished).r, 0.04, 0.004);
  varnished
      .WithTexture("/materials/0/extensions/KHR_materials_clearcoat/clearcoatTexture",
                   Png(1, {0x80ffffff}))
      .WithTexture("/materials/0/occlusionTexture", Png(2, {0xff0000ff, 0xff0000ff}));
  EXPECT_NEAR(Middle(varnished).r, 0.02, 0.003);
  EXPECT_NEAR(Middle(black(0, "ior", R"({"ior": 3})")).r, 0.25, 0.01);
  const glm::dvec3 sheen =
      Middle(black(1, "sheen", R"({"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 1})")
                 .With("/materials/0/extensions/KHR_materials_specular/specularFactor", "0"));
  EXPECT_GT(sheen.g, 0.1);
  EXPECT_EQ(sheen.r, 0);
  // A quarter of a wave of green, with an index of 2 over one of 1.5: ((4 - 1.5) / (4 + 1.5))
  // squared.
  const auto film = [&](const char* thickness) {
    return Middle(black(
        0, "iridescence",
        std::string(
            R"({"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": )") +
            thickness + "}"));
  };
  EXPECT_NEAR(film("68").g, 0.207, 0.01);
  EXPECT_LT(film("273").g, film("273").b / 2);
  SampleGltf gold = black(1, "pbrSpecularGlossiness",
                          R"({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.5, 0.25]})");
  EXPECT_LT(glm::distance(Middle(gold), {1, 0.5, 0.25}), 0.02);
  gold.WithTexture(
      "/materials/0/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture",
      Png(1, {0x80ffffff}));
  EXPECT_LT(glm::distance(Middle(gold), {0.216, 0.5, 0.25}), 0.02);
}

TEST_F(ModelMaterials, SpecularScalesAndTintsWhatANonMetalReflects) {
  Surround();
  const auto black = [](double roughness, const std::string& specular) {
    return Made(
               R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}})")
        .With("/materials/0/pbrMetallicRoughness/roughnessFactor", std::to_string(roughness))
        .With("/materials/0/extensions/KHR_materials_specular", specular);
  };
  SampleGltf tinted = black(0, R"({"specularFactor": 0.5, "specularColorFactor": [10, 100, 0]})");
  EXPECT_LT(glm::distance(Middle(tinted), {0.2, 0.5, 0}), 0.01);
  tinted
      .WithTexture("/materials/0/extensions/KHR_materials_specular/specularTexture",
                   Png(1, {0x00000080}))
      .WithTexture("/materials/0/extensions/KHR_materials_specular/specularColorTexture",
                   Png(1, {0xffbcffff}));
  EXPECT_LT(glm::distance(Middle(tinted), {0.1, 0.125, 0}), 0.01);

  // GGX at a roughness of 1 returns 1 - ln 2 of what a smooth surface does head on.
  const double rough = 0.04 * (1 - std::log(2));
  EXPECT_NEAR(Middle(black(1, "{}")).r, rough, 0.002);
  const auto own = [&](Material material) {
    material.base_color = Rgb(0);
    return OnEvent(Edit().SetMaterial("own", material).SetNode("card", Card("own", {0, 0, 1})))
        .LightAt({});
  };
  EXPECT_EQ(own({}).r, 0);
  EXPECT_NEAR(own({.specular = 1}).r, rough, 0.002);
  EXPECT_LT(glm::distance(own({.roughness = 0, .specular = 0.5, .specular_color = Rgb(0xff0000)}),
                          {0.02, 0, 0}),
            0.002);

  Commit(LookFrom({2, 0, 0.4}).UpdateNode("card", {.visible = false}));
  EXPECT_GT(Middle(black(0, "{}")).r, 0.25);
  EXPECT_EQ(Middle(black(0, R"({"specularFactor": 0})")).r, 0) << "nor at a grazing angle";
}

TEST_F(ModelMaterials, ACutoutCoversAsMuchFromAfarInColourAndInIds) {
  for (const int bars : {1, 3, 6}) {
    std::vector<uint32_t> fence(8, 0);
    std::fill_n(fence.begin(), bars, 0xffffffff);
    for (const float repeats : {30.0F, 100.0F, 1000.0F}) {
      const Sight sight =
          OnEvent(Edit()
                      .SetMaterial("fence", {.unlit = true,
                                             .alpha_cutoff = 0.5,
                                             .base_color_texture =
                                                 TextureOf(Png(8, fence), TextureFilter::kLinear),
                                             .texture_scale = {repeats, repeats}})
                      .SetNode("fence", Card("fence", {}, 10)));
      int covered = 0;
      for (int i = 0; i < 2500; ++i) {
        const glm::ivec2 cell(i % 50 - 25, i / 50 - 25);
        const glm::dvec3 point((glm::dvec2(cell) + 0.5) / 10.0, 0);
        const bool hit = sight.NodeAt(point) == "fence";
        ASSERT_TRUE(sight.ShowsAt(point, hit ? 0xffffff : 0, 3));
        covered += hit ? 1 : 0;
      }
      EXPECT_NEAR(covered / 2500.0, bars / 8.0, 0.04) << bars << " of 8, " << repeats << " times";
    }
  }
}

TEST_F(ModelMaterials, ABlendedMeshWithNoAlphaHidesItsFarSide) {
  SampleGltf file = Made(R"({"alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}})");
  file.With("/meshes/0/primitives/0", R"({"material": 0})")
      .WithFloats("/meshes/0/primitives/0/attributes/POSITION", "VEC3",
                  {-1, -1, 1, 1, -1, 1, 0, 1, 1, -1, -1, 0, 1, -1, 0, 0, 1, 0})
      .WithFloats("/meshes/0/primitives/0/attributes/COLOR_0", "VEC3",
                  {1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1});
  EXPECT_TRUE(OnEvent(Put(file)).ShowsAt({}, 0xff0000));
}

TEST_F(ModelMaterials, GlassTintsWhatIsBehindItAndKeepsItsReflection) {
  Surround();
  Commit(
      Edit().SetMaterial("white", {.unlit = true}).SetNode("wall", Card("white", {0, 0, -1}, 8)));
  const SampleGltf glass = Made(
      R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "metallicFactor": 0, "roughnessFactor": 0},
                                    "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})");
  EXPECT_LT(glm::distance(Middle(glass), {1, 0.52, 0.04}), 0.01);
  Commit(Edit().UpdateNode("wall", {.mesh = Mesh{.material = "green"}}));
  const glm::dvec3 green = Middle(glass);
  EXPECT_LT(glm::distance(green, {0.04, 0.52, 0.04}), 0.01);
  Commit(Edit()
             .SetMaterial("own", {.base_color = Rgb(0xffbc00), .roughness = 0, .transmission = 1})
             .UpdateNode("m", {.model = Model{.material = "own"}}));
  EXPECT_LT(glm::distance(Middle(SampleGltf()), green), 0.01);
}

}  // namespace
}  // namespace scenecast::test
