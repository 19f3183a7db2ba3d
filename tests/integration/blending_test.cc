// Transparency, tints, layers and draw groups.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using Blending = SightTest;

TEST_F(Blending, OpacityFadesAnyMaterialAndAllBelowTheNode) {
  const Asset model = Must(scene.Upload(SampleGltf().Glb()));
  Commit(Edit()
             .SetNode("wall", Card("blue", {0, 0, -1}, 20))
             .SetNode("group", {})
             .SetNode("it", {.parent = "group", .model = Model{model}}));
  const glm::dvec3 red_corner(-0.8, 0.8, 0);
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("it", {.opacity = 0.5})).ShowsAt(red_corner, Srgb({0.5, 0, 0.5})));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("group", {.opacity = 0.5}))
                  .ShowsAt(red_corner, Srgb({0.25, 0, 0.75})));
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("it", {.force_opaque = true})).ShowsAt(red_corner, 0xff0000))
      << "and no darker";
  EXPECT_EQ(OnEvent(Edit().UpdateNode("group", {.opacity = 0})).NodeAt(red_corner), "wall");
}

TEST_F(Blending, TintVertexColoursAndTheMaterialMultiply) {
  const std::vector<float> colors = {1, 0.5, 1, 0.5, 1, 0.5, 1, 0.5, 1, 0.5, 1, 0.5};
  const Sight sight = OnEvent(
      Edit()
          .SetMaterial("m", {.base_color = Rgb(0xc0ffff), .unlit = true})
          .SetNode("it", {.tint = Rgb(0xffff40, 0.8),
                          .mesh = Mesh{Triangles{.positions = {-3, -3, 0, 3, -3, 0, 0, 3, 0},
                                                 .colors = colors},
                                       "m"}}));
  EXPECT_TRUE(sight.ShowsAt({}, Srgb(Linear(0xc08040) * 0.4)));
}

TEST_F(Blending, EachModeJoinsInLinearLight) {
  const glm::dvec3 behind = Linear(0x806040);
  const glm::dvec3 front = Linear(0x40a0c0);
  Commit(Edit()
             .SetScene({.environment = Environment{Rgb(0x806040), Ambient{}}})
             .SetMaterial("m", {})
             .SetNode("it", Card("m")));
  for (const bool unlit : {true, false}) {
    for (const float alpha : {1.0F, 0.5F}) {
      for (const auto& [mode, full] : {std::pair{BlendMode::kNormal, front},
                                       {BlendMode::kAdditive, behind + front},
                                       {BlendMode::kMultiply, behind * front}}) {
        EXPECT_TRUE(OnEvent(Edit().SetMaterial("m", {.base_color = Rgb(0x40a0c0, alpha),
                                                     .unlit = unlit,
                                                     .blend_mode = mode}))
                        .ShowsAt({}, Srgb(glm::mix(behind, full, alpha))))
            << static_cast<int>(mode) << unlit;
      }
    }
  }
}

TEST_F(Blending, ACutoutKeepsItsShapeAsItFades) {
  Commit(Edit()
             .SetMaterial("m", {.unlit = true,
                                .alpha_cutoff = 0.5,
                                .base_color_texture = TextureOf(Png(2, {0xffffff70, 0xffffff90}))})
             .SetNode("it", Card("m", {}, 4)));
  for (const float opacity : {1.0F, 0.2F}) {
    const Sight sight = OnEvent(Edit().UpdateNode("it", {.opacity = opacity}));
    EXPECT_TRUE(sight.ShowsAt({-1, 0, 0}, 0));
    EXPECT_EQ(sight.NodeAt({-1, 0, 0}), "");
    EXPECT_TRUE(sight.ShowsAt({1, 0, 0}, Grey(opacity)));
  }
  const Sight soft = OnEvent(Edit()
                                 .UpdateNode("it", {.opacity = 1})
                                 .UpdateMaterial("m", {.alpha_mode = AlphaMode::kBlend}));
  EXPECT_TRUE(soft.ShowsAt({-1, 0, 0}, 0));
  EXPECT_TRUE(soft.ShowsAt({1, 0, 0}, Grey(0x90 / 255.0)));
}

TEST_F(Blending, TheColourOfClearTexelsLeavesNoHalo) {
  Texture edge = TextureOf(Png(2, {0xffffffff, 0x00000000}), TextureFilter::kLinear);
  Commit(Edit()
             .SetScene({.environment = Environment{Rgb(0xffffff)}})
             .SetMaterial("m", {})
             .SetNode("it", Card("m", {}, 8)));
  for (const AlphaMode mode : {AlphaMode::kUnspecified, AlphaMode::kMask, AlphaMode::kBlend}) {
    const Image image =
        OnEvent(Edit().SetMaterial("m",
                                   {.unlit = true, .alpha_mode = mode, .base_color_texture = edge}))
            .image;
    for (uint32_t x = 0; x < 100; ++x) ASSERT_TRUE(Shows(image, x, 50, 0xffffff, 2));
  }
  EXPECT_TRUE(OnEvent(Edit().SetMaterial("m", {.alpha_mode = AlphaMode::kOpaque}))
                  .ShowsAt({2, 0, 0}, 0, 40));
}

TEST_F(Blending, OrderIsBackToFrontAcrossBatchesAndWithinSets) {
  const Texture white = TextureOf(Png(1, {0xffffffff}));
  const Mesh sheet{Box{{6, 6, 1e-3}}, "white"};
  Commit(Edit()
             .SetMaterial("white", {.unlit = true})
             .SetMaterial("textured", {.unlit = true, .base_color_texture = white})
             .SetNode("set", {.opacity = 0.5,
                              .mesh = sheet,
                              .instances = Instances{.positions = {0, 0, 1, 0, 0, -1},
                                                     .colors = {1, 0, 0, 1, 0, 0, 1, 1}}})
             .SetNode("between",
                      {.tint = Rgb(0x00ff00, 0.5), .billboard = Billboard{{6, 6}, "textured"}}));
  EXPECT_TRUE(OnEvent().ShowsAt({}, Srgb({0.5, 0.25, 0.125})));
  const Sight behind = OnEvent(LookFrom({0, 0, -5}));
  EXPECT_TRUE(behind.ShowsAt({}, Srgb({0.125, 0.25, 0.5})));
  EXPECT_FALSE(behind.still.info.coarse_order);
}

TEST_F(Blending, ADoubleSidedSolidShowsItsBackThroughItsFront) {
  // The front face comes first in the mesh, and is red. The back one faces away, and is blue.
  const Triangles faces{
      .positions = {-3, -3, 1, 3, -3, 1, 0, 3, 1, -3, -3, -1, 0, 3, -1, 3, -3, -1},
      .colors = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1}};
  Commit(Edit()
             .SetMaterial("m", {.base_color = Rgb(0xffffff, 0.5), .unlit = true})
             .SetNode("it", {.mesh = Mesh{faces, "m"}}));
  EXPECT_TRUE(OnEvent().ShowsAt({}, Srgb({0.5, 0, 0})));
  EXPECT_TRUE(OnEvent(Edit().UpdateMaterial("m", {.double_sided = true}))
                  .ShowsAt({}, Srgb({0.5, 0, 0.25})));
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("it", {.scale = {-1, 1, 1}})).ShowsAt({}, Srgb({0.5, 0, 0.25})));
}

TEST_F(Blending, CrossingSheetsAreInOrderAtEachPixel) {
  const auto sheet = [](const char* material, double radians) {
    return Node{.rotation = glm::angleAxis(radians, kUp),
                .opacity = 0.5,
                .mesh = Mesh{Quad{{-3, -3, 0}, {3, -3, 0}, {3, 3, 0}, {-3, 3, 0}}, material}};
  };
  Commit(Edit()
             .SetNode("a", sheet("red", 0.5))
             .SetNode("b", sheet("green", 0))
             .SetNode("c", sheet("blue", -0.5))
             .SetNode("wall", Card("blue", {0, 2.5, 2}, 3)));
  for (const uint32_t samples : {1, 4}) {
    const Sight sight =
        OnEvent(Edit().UpdateNode("camera", {.camera = Camera{.post = Post{.msaa = samples}}}));
    EXPECT_TRUE(sight.ShowsAt({-1, 0, 0}, Srgb({0.5, 0.25, 0.125}), 2));
    EXPECT_TRUE(sight.ShowsAt({1, 0, 0}, Srgb({0.125, 0.25, 0.5}), 2));
    EXPECT_TRUE(sight.ShowsAt({-1, 2.5, 0}, 0x0000ff));
    EXPECT_FALSE(sight.still.info.coarse_order);
  }
  // A reduced frame still has the nearest one last.
  Player moving = Play({.shot = {100, 100}, .stream = {.codecs = {Codec::kJpeg}}});
  const Image image = Must(moving.Next()).ToImage();
  EXPECT_NEAR(image.At(40, 55).r, 188, 8);
  EXPECT_NEAR(image.At(60, 55).b, 188, 8);
}

TEST_F(Blending, AMeshIsInOrderWithItself) {
  // The near face comes first in the mesh, and is red.
  const Triangles faces{
      .positions = {-3, -3, 1, 3, -3, 1, 0, 3, 1, -3, -3, -1, 3, -3, -1, 0, 3, -1},
      .colors = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1}};
  EXPECT_TRUE(OnEvent(Edit()
                          .SetMaterial("m", {.base_color = Rgb(0xffffff, 0.5), .unlit = true})
                          .SetNode("it", {.mesh = Mesh{faces, "m"}}))
                  .ShowsAt({}, Srgb({0.5, 0, 0.25})));
}

TEST_F(Blending, AShadowFadesWithItsCasterAndHidesNoSolidOne) {
  Apply(R"({"environment": {"ambient": {"intensity": 0}}, "nodes": {
      "sun": {"lookAt": [1, 0, -1], "light": {"type": "directional", "intensity": 4.4429, "castShadows": true}},
      "wall": {"scale": [20, 20, 1], "mesh": {"quad": {}}},
      "it": {"position": [-2, 0, 2], "scale": [1, 3, 1], "mesh": {"quad": {}}},
      "solid": {"position": [-1, 1, 1], "scale": [0.6, 0.6, 1], "mesh": {"quad": {}}}}})");
  for (const float opacity : {1.0F, 0.9F, 0.25F}) {
    const Sight sight = OnEvent(Edit().UpdateNode("it", {.opacity = opacity}));
    EXPECT_NEAR(sight.LightAt({}).g, 1 - opacity, 0.02);
    EXPECT_TRUE(sight.ShowsAt({0, 1, 0}, 0));
  }
}

TEST_F(Blending, WithoutTheDepthTestItShowsThroughWalls) {
  Commit(Edit().SetNode("wall", Card("blue", {0, 0, 1}, 8)).SetNode("marker", Card("red")));
  EXPECT_TRUE(OnEvent().ShowsAt({}, 0x0000ff));
  const Sight sight = OnEvent(Edit().UpdateMaterial("red", {.depth_test = false}));
  EXPECT_TRUE(sight.ShowsAt({}, 0xff0000));
  EXPECT_EQ(sight.NodeAt({}), "marker");
}

TEST_F(Blending, AHigherGroupCoversALowerOneAndKeepsItsOwnDepth) {
  Commit(Edit()
             .SetNode("wall", Card("blue", {0, 0, 2}, 8))
             .SetNode("tool", {.draw_group = 3})
             .SetNode("near", Card("red", {-1, 0, 0}, 3))
             .SetNode("far", Card("green", {0, 0, -1}, 6))
             .UpdateNode("near", {.parent = "tool"})
             .UpdateNode("far", {.parent = "tool"}));
  const Sight sight = OnEvent();
  EXPECT_TRUE(sight.ShowsAt({-1, 0, 0}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({1.5, 0, 0}, 0x00ff00));
  EXPECT_TRUE(sight.ShowsAt({4, 0, 0}, 0x0000ff));
  EXPECT_EQ(sight.NodeAt({1.5, 0, 0}), "far");
  EXPECT_NEAR(sight.still.depth[50 * 100 + 65], 6, 1e-4);
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("far", {.draw_group = 7})).ShowsAt({-1, 0, 0}, 0x00ff00));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("far", {.draw_group = 0})).ShowsAt({1.5, 0, 0}, 0x0000ff));
}

TEST_F(Blending, ACameraSeesItsLayersWhichChildrenInheritUnlessTold) {
  Commit(
      Edit()
          .SetNode("top", {.layers = 4})
          .SetNode("parent", {.parent = "top", .layers = 1U << 31, .billboard = Billboard{}})
          .SetNode("child", {.parent = "parent", .position = {2, 0, 0}, .billboard = Billboard{}})
          .SetNode("plain", {.position = {-2, 0, 0}, .billboard = Billboard{}}));
  const auto seen = [&](uint32_t mask) {
    return OnEvent(Edit().UpdateNode("camera", {.camera = Camera{.layer_mask = mask}})).still.nodes;
  };
  EXPECT_THAT(OnEvent().still.nodes, testing::SizeIs(3));
  EXPECT_THAT(seen(1), testing::ElementsAre("plain"));
  EXPECT_THAT(seen(1U << 31), testing::ElementsAre("child", "parent"));
  Commit(Edit().UpdateNode("parent", {.pass_layers_down = false}));
  EXPECT_THAT(seen(1U << 31), testing::ElementsAre("parent"));
  EXPECT_THAT(seen(5), testing::ElementsAre("child", "plain"));
}

}  // namespace

}  // namespace scenecast::test
