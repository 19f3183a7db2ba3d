// Pixels against formulas. On the stage, at 100x100, a metre at the origin is 10 pixels.

#include <numbers>
#include <random>

#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using std::numbers::pi;

class Picture : public LiveServerTest {
 protected:
  void SetUp() override { SetStage(); }

  Image After(const Edit& edit) const {
    Commit(edit);
    return Render({100, 100});
  }
  Texture TextureOf(const std::string& png) const {
    return {.asset = Must(scene.Upload(png)), .filter = TextureFilter::kNearest};
  }

  // A matte white wall that fills the picture.
  static Edit Wall() {
    return Edit().SetMaterial("wall", {}).SetNode("wall", Card("wall", {}, 12));
  }
};

TEST_F(Picture, UnlitColoursArriveTrueInEveryCodec) {
  Commit(Edit().SetNode("card", Card("red", {}, 6)));
  Player h264 = Play({.shot = {96, 96}, .stream = {.sharpen = false}});
  Player jpeg = Play({.shot = {96, 96}, .stream = {.codecs = {Codec::kJpeg}}});
  for (const uint32_t rgb : {0x000000, 0xffffff, 0xe03030, 0xff0000, 0x00ff00, 0x0000ff, 0xffff00,
                             0x808080, 0x030405, 0x30c050}) {
    const uint32_t behind = rgb ^ 0xffffff;
    const Position position = Commit(Edit()
                                         .UpdateMaterial("red", {.base_color = Rgb(rgb)})
                                         .SetScene({.environment = Environment{Rgb(behind)}}));
    for (const auto& [image, tolerance] : {std::pair{Render({96, 96}), 1},
                                           {Must(h264.WaitFor(position)).ToImage(), 4},
                                           {Must(jpeg.WaitFor(position)).ToImage(), 4}}) {
      EXPECT_PIXEL(image, 48, 48, rgb, tolerance);
      EXPECT_PIXEL(image, 4, 4, behind, tolerance);
    }
  }
}

TEST_F(Picture, AmbientOneShowsAMatteSurfaceInItsOwnColour) {
  EXPECT_PIXEL(After(Wall()
                         .UpdateMaterial("wall", {.base_color = Rgb(0xe03030)})
                         .SetScene({.environment = Environment{.ambient = Ambient{}}})),
               50, 50, 0xe03030, 2);
  EXPECT_PIXEL(
      After(Edit()
                .UpdateMaterial("wall", {.base_color = Rgb(0xffffff)})
                .SetScene({.environment = Environment{.ambient = Ambient{Rgb(0x00ff00), 0.25}}})),
      50, 50, Grey(0.25) & 0x00ff00, 2);
}

TEST_F(Picture, DirectionalLightFollowsLambertsLaw) {
  Commit(Wall());
  for (const double degrees : {0.0, 60.0}) {
    const Node sun{.rotation = glm::angleAxis(glm::radians(degrees), glm::dvec3(0, 1, 0)),
                   .light = Light{.type = LightType::kDirectional, .intensity = 2}};
    EXPECT_PIXEL(After(Edit().SetNode("sun", sun)), 50, 50,
                 Grey(2 * std::cos(glm::radians(degrees)) / pi), 2);
  }
  EXPECT_PIXEL(After(Edit().UpdateNode("sun", {.visible = false})), 50, 50, 0);
}

TEST_F(Picture, PointLightFallsWithTheSquareOfDistance) {
  const Image image =
      After(Wall().SetNode("lamp", {.position = {0, 0, 2}, .light = Light{.intensity = 8}}));
  EXPECT_PIXEL(image, 50, 50, Grey(8 / 4.0 / pi), 2);
  EXPECT_PIXEL(image, 79, 50, Grey(8 * 2 / std::pow(4 + 2.95 * 2.95, 1.5) / pi), 2);
  const Image ranged =
      After(Edit().UpdateNode("lamp", {.light = Light{.color = Rgb(0xff0000), .range = 3}}));
  EXPECT_PIXEL(ranged, 79, 50, 0);
  EXPECT_PIXEL(ranged, 50, 50, Grey(std::pow(1 - std::pow(2 / 3.0, 4), 2) * 2 / pi) & 0xff0000, 2);
}

TEST_F(Picture, LightsWorkFarFromTheCamera) {
  const Image image = After(
      Wall()
          .UpdateNode("camera", {.position = {0, 0, 800}, .camera = Camera{.fov_degrees = 0.7}})
          .SetNode("lamp", {.position = {0, 0, 2}, .light = Light{.intensity = 8, .range = 30}}));
  EXPECT_PIXEL(image, 50, 50, Grey(2 / pi), 2);
}

TEST_F(Picture, SpotLightEndsAtItsCone) {
  const Image image = After(Wall().SetNode("spot", {.position = {0, 0, 4},
                                                    .light = Light{.type = LightType::kSpot,
                                                                   .intensity = 30,
                                                                   .inner_cone_degrees = 20,
                                                                   .outer_cone_degrees = 30}}));
  EXPECT_PIXEL(image, 62, 50, Grey(30 * 4 / std::pow(16 + 1.25 * 1.25, 1.5) / pi), 2);
  EXPECT_GT(image.At(70, 50).r, 20);
  EXPECT_PIXEL(image, 74, 50, 0);
}

TEST_F(Picture, TheSunCastsShadowsWhenAsked) {
  const uint32_t lit = Grey(2 * std::cos(pi / 4) / pi);
  const Image plain =
      After(Wall()
                .SetNode("box", {.position = {2, 0, 2}, .mesh = Mesh{Box{}}})
                .SetNode("sun", {.position = {1, 0, 1},
                                 .look_at = {0, 0, 0},
                                 .light = Light{.type = LightType::kDirectional, .intensity = 2}}));
  EXPECT_PIXEL(plain, 50, 50, lit, 3);
  const Image shadowed = After(Edit().UpdateNode("sun", {.light = Light{.cast_shadows = true}}));
  EXPECT_PIXEL(shadowed, 50, 50, 0);
  for (uint32_t x = 0; x < 100; ++x) EXPECT_EQ(shadowed.At(x, 20), plain.At(x, 20)) << "acne";
  EXPECT_PIXEL(After(Edit()
                         .UpdateMaterial("red", {.base_color = Rgb(0, 0.1)})
                         .UpdateNode("box", {.mesh = Mesh{.material = "red"}})),
               50, 50, lit, 3);
}

TEST_F(Picture, ShadowsStaySharpOnAWideFloorAndFallUnderARaisedOne) {
  // From straight above, the box's shadow runs from x = -1.5 to its side at x = -0.5.
  Commit(Edit()
             .UpdateNode("camera", {.position = {0, 5, 0}, .look_at = {0, 0, 0}})
             .SetNode("box", {.position = {0, 0.5, 0}, .mesh = Mesh{Box{}}})
             .SetNode("sun", {.look_at = {-1, -1, 0},
                              .light = Light{.type = LightType::kDirectional,
                                             .intensity = 2,
                                             .cast_shadows = true}}));
  const uint32_t lit = Grey(2 * std::cos(pi / 4) / pi);
  const Image wide = After(Edit().SetNode("floor", {.mesh = Mesh{Plane{{2000, 2000}}}}));
  EXPECT_PIXEL(wide, 36, 50, 0);
  EXPECT_PIXEL(wide, 33, 50, lit, 3);
  EXPECT_PIXEL(
      After(Edit().SetNode("roof", {.position = {0, 6, 0}, .mesh = Mesh{Plane{{40, 40}}}})), 20, 50,
      0);
}

TEST_F(Picture, MetalIsNeverBlackAndAnUnlitSceneGetsALight) {
  const Image image =
      After(Edit()
                .SetMaterial("steel", {.metallic = 1, .roughness = 0.1})
                .SetNode("ball", {.position = {-2, 0, 0}, .mesh = Mesh{Sphere{2}, "steel"}})
                .SetNode("matte", {.position = {2, 0, 0}, .mesh = Mesh{Sphere{2}}}));
  EXPECT_GT(image.At(30, 38).g, image.At(30, 62).g + 40) << "the ceiling is above";
  EXPECT_GT(image.At(30, 62).g, 80);
  EXPECT_GT(image.At(66, 42).g, image.At(84, 62).g + 40) << "the default light has a direction";
  EXPECT_LT(After(Edit().UpdateMaterial("steel", {.roughness = 1})).At(30, 50).g, 250)
      << "burnt out";
  const Image dim = After(Edit().SetNode("lamp", {.light = Light{.intensity = 0}}));
  EXPECT_GT(dim.At(30, 62).g, 40);
  EXPECT_LT(dim.At(70, 50).g, 12);
}

TEST_F(Picture, ShapesHaveTheirSizes) {
  Commit(Edit().UpdateNode("camera",
                           {.position = {0, 0, 500},
                            .camera = Camera{.fov_degrees = glm::degrees(2 * std::atan(0.01))}}));
  const std::vector<std::pair<Node, double>> shapes = {
      {{.mesh = Mesh{Box{{2, 3, 1}}}}, 600},
      {{.mesh = Mesh{Sphere{3}}}, pi * 900},
      {{.rotation = Card("").rotation, .mesh = Mesh{Plane{{4, 5}}}}, 2000},
      {{.scale = {2, 1, 1}, .mesh = Mesh{Triangles{{0, 0, 0, 2, 0, 0, 0, 3, 0}}}}, 600}};
  for (const auto& [node, pixels] : shapes) {
    const Still still = Must(scene.Render(
        {.shot = {100, 100}, .edit = Edit().SetNode("a", node, {"rotation"}), .ids = true}));
    EXPECT_NEAR(std::ranges::count(still.ids, 1), pixels, pixels * 0.02);
  }
}

TEST_F(Picture, DepthIsMetresAlongTheViewAxis) {
  Commit(Edit()
             .SetNode("near", Card("red", {2, 2, 2}, 1))
             .SetNode("far", Card("red", {-20, -20, -25}, 10))
             .SetNode("covered", Card("red", {4, 4, -1}, 0.5))
             .SetNode("hidden", {.visible = false, .mesh = Mesh{Box{}}}));
  const Still still = Must(scene.Render({.shot = {100, 100}, .depth = true, .ids = true}));
  EXPECT_THAT(still.nodes, testing::ElementsAre("far", "near"));
  EXPECT_EQ(still.NodeAt(83, 16), "near");
  EXPECT_NEAR(still.depth.at(16 * 100 + 83), 3, 1e-5);
  EXPECT_EQ(still.NodeAt(16, 83), "far");
  EXPECT_NEAR(still.depth.at(83 * 100 + 16), 30, 1e-4);
  EXPECT_EQ(still.NodeAt(50, 50), "");
  EXPECT_EQ(still.depth.at(50 * 100 + 50), 0);
  EXPECT_PIXEL(Render({100, 100}), 83, 16, 0xff0000) << "colour is back after the ID pass";
}

TEST_F(Picture, ClipPlanesCutPerPixel) {
  // A floor that runs from under the camera to far away.
  const Image image =
      After(Edit()
                .SetNode("floor", {.position = {0, -2, 0}, .mesh = Mesh{Plane{{100, 100}}, "red"}})
                .UpdateNode("camera", {.camera = Camera{.near = 4, .far = 10}}));
  EXPECT_PIXEL(image, 50, 58, 0);
  EXPECT_PIXEL(image, 50, 61, 0xff0000);
  EXPECT_PIXEL(image, 50, 74, 0xff0000);
  EXPECT_PIXEL(image, 50, 76, 0);
}

TEST_F(Picture, ChildrenMoveAndHideWithTheirParents) {
  Node child = Card("red", {1, 0, 0}, 0.5);
  child.parent = "arm";
  const Node arm{.position = {1, 0, 0},
                 .rotation = glm::angleAxis(pi / 2, glm::dvec3(0, 0, 1)),
                 .scale = {3, 3, 3}};
  EXPECT_PIXEL(After(Edit().SetNode("hand", child).SetNode("arm", arm)), 60, 20, 0xff0000);
  EXPECT_PIXEL(After(Edit().UpdateNode("arm", {.visible = false})), 60, 20, 0);
  EXPECT_PIXEL(After(Edit().UpdateNode("hand", {}, {"parent"})), 60, 50, 0xff0000);
  EXPECT_PIXEL(After(Edit().DeleteNode("hand")), 60, 50, 0);
}

TEST_F(Picture, BackFacesShowOnlyIfDoubleSidedAndMirrorsKeepTheFront) {
  Node back = Card("red", {-2, 0, 0});
  back.rotation = glm::inverse(*back.rotation);
  Node mirrored = Card("green", {2, 0, 0});
  mirrored.scale = {-1, 1, 1};
  const Image image = After(Edit().SetNode("back", back).SetNode("mirrored", mirrored));
  EXPECT_PIXEL(image, 30, 50, 0);
  EXPECT_PIXEL(image, 70, 50, 0x00ff00);
  EXPECT_PIXEL(After(Edit().UpdateMaterial("red", {.double_sided = true})), 30, 50, 0xff0000);
  EXPECT_EQ(Must(scene.Render({.shot = {100, 100}, .ids = true})).NodeAt(30, 50), "back");
}

TEST_F(Picture, TexturesAreUprightOnShapesAndModels) {
  const Material material{.unlit = true, .base_color_texture = TextureOf(FourColorPng())};
  Commit(Edit().SetMaterial("m", material));
  for (const Node& node :
       {Card("m"), Node{.position = {0, 0, -1}, .mesh = Mesh{Box{{2, 2, 2}}, "m"}},
        Node{.mesh = Mesh{Sphere{1}, "m"}},
        Node{.model = Model{Must(scene.Upload(SampleGltf().Glb()))}}}) {
    const Image image = After(Edit().SetNode("a", node, {"position", "rotation", "mesh"}));
    EXPECT_PIXEL(image, 45, 45, 0xff0000);
    EXPECT_PIXEL(image, 55, 45, 0x00ff00);
    EXPECT_PIXEL(image, 45, 55, 0x0000ff);
    EXPECT_PIXEL(image, 55, 55, 0xffffff);
  }
  EXPECT_PIXEL(After(Edit().UpdateNode("a", {.model = Model{.material = "blue"}})), 45, 45,
               0x0000ff);
}

TEST_F(Picture, TexturesWrapAndFilterInLinearLight) {
  Commit(Edit()
             .SetNode("a", Card("m", {}, 8))
             .SetMaterial("m", {.unlit = true,
                                .base_color_texture = TextureOf(Png(2, {0x000000ff, 0xffffffff})),
                                .texture_scale = {2, 1}}));
  for (const auto& [wrap, third, fourth] : {std::tuple{TextureWrap::kRepeat, 0x000000, 0xffffff},
                                            {TextureWrap::kClamp, 0xffffff, 0xffffff},
                                            {TextureWrap::kMirror, 0xffffff, 0x000000}}) {
    const Image image =
        After(Edit().UpdateMaterial("m", {.base_color_texture = Texture{.wrap = wrap}}));
    EXPECT_PIXEL(image, 60, 50, third);
    EXPECT_PIXEL(image, 80, 50, fourth);
  }
  EXPECT_PIXEL(After(Edit().UpdateMaterial(
                   "m", {.base_color_texture = Texture{.filter = TextureFilter::kLinear},
                         .texture_scale = {1000, 1}})),
               50, 50, Grey(0.5), 2);
}

TEST_F(Picture, EachPbrMapHasItsEffect) {
  const auto with = [&](const Material& material) {
    return After(Edit().DeleteMaterial("wall").CreateMaterial("wall", material));
  };
  const auto texel = [&](uint32_t rgba) { return TextureOf(Png(1, {rgba})); };
  Commit(Wall().SetScene({.environment = Environment{.ambient = Ambient{}}}));
  EXPECT_PIXEL(with({.occlusion_texture = texel(0x40ffffff)}), 50, 50, Grey(64 / 255.0), 2);
  EXPECT_PIXEL(with({.base_color = Rgb(0), .emissive_texture = texel(0x804020ff)}), 50, 50,
               0x804020, 2);
  EXPECT_PIXEL(with({.base_color = Rgb(0), .emissive = Rgb(0xffffff), .emissive_intensity = 0.25}),
               50, 50, Grey(0.25), 2);
  const Image shiny = with({.metallic = 1, .roughness = 0.2});
  EXPECT_EQ(with({.metallic = 1, .metallic_roughness_texture = texel(0x0033ffff)}).At(50, 80),
            shiny.At(50, 80));
  EXPECT_PIXEL(with({.metallic = 1, .metallic_roughness_texture = texel(0x00ff00ff)}), 50, 80,
               0xffffff, 2);

  // Normals that lean 45 degrees up, or right, under a sun from above at 45 degrees.
  Commit(Edit()
             .SetScene({}, {"environment.ambient"})
             .SetNode("sun", {.position = {0, 1, 1},
                              .look_at = {0, 0, 0},
                              .light = Light{.type = LightType::kDirectional, .intensity = 2}}));
  EXPECT_PIXEL(with({.normal_texture = texel(0x80dadaff)}), 50, 50, Grey(2 / pi), 3);
  EXPECT_PIXEL(with({.normal_texture = texel(0xda80daff)}), 50, 50, Grey(1 / pi), 3);
}

TEST_F(Picture, VertexColoursAreSrgb) {
  const Triangles triangle{.positions = {-4, -4, 0, 4, -4, 0, 0, 4, 0},
                           .colors = {0.5, 0, 1, 1, 0.5, 0, 1, 1, 0.5, 0, 1, 1}};
  EXPECT_PIXEL(
      After(Edit().SetMaterial("m", {.unlit = true}).SetNode("a", {.mesh = Mesh{triangle, "m"}})),
      50, 50, 0x8000ff);
}

TEST_F(Picture, AlphaBlendsInLinearLightOrMasks) {
  Commit(Edit().SetNode("behind", Card("blue", {0, 0, -1}, 6)).SetNode("front", Card("red")));
  const auto front = [&] {
    return Must(scene.Render({.shot = {100, 100}, .ids = true})).NodeAt(50, 50);
  };
  EXPECT_PIXEL(After(Edit().UpdateMaterial("red", {.base_color = Rgb(0xff0000, 0.25)})), 50, 50,
               (Grey(0.25) & 0xff0000) | (Grey(0.75) & 0xff), 2);
  EXPECT_PIXEL(After(Edit().UpdateMaterial("red", {.alpha_mode = AlphaMode::kOpaque})), 50, 50,
               0xff0000);
  EXPECT_PIXEL(After(Edit().UpdateMaterial("red", {.alpha_mode = AlphaMode::kMask})), 50, 50,
               0x0000ff);
  EXPECT_EQ(front(), "behind");
  EXPECT_PIXEL(After(Edit().UpdateMaterial("red", {.alpha_cutoff = 0.2})), 50, 50, 0xff0000);
  EXPECT_EQ(front(), "front");
  const Image lit = After(Edit()
                              .UpdateMaterial("red", {.unlit = false})
                              .SetScene({.environment = Environment{.ambient = Ambient{}}}));
  EXPECT_PIXEL(lit, 50, 50, 0xff0000, 2);
}

TEST_F(Picture, IsTheSameTenThousandKilometresOut) {
  const auto place = [](double offset) {
    return Edit()
        .UpdateNode("camera", {.position = {offset, 0, 5}})
        .SetNode("a", Card("red", {offset + 0.33, 0, 0}));
  };
  const Image home = After(place(0));
  EXPECT_EQ(After(place(1e7 + 0.01)), home);
  EXPECT_PIXEL(home, 62, 50, 0xff0000);
}

TEST_F(Picture, DependsOnNoEarlierFrameOrServer) {
  const std::string hello = ReadSource("client-sdk/examples/scenes/hello.json");
  After(Wall()
            .SetNode("lamp", {.position = {900, 0, 0}, .light = Light{}})
            .UpdateNode("camera", {.position = {900, 0, 9}}));
  Commit(Edit().ClearScene());
  Apply(hello);
  ASSERT_OK(scene.Render(
      {.shot = {50, 70, FreeCamera{.position = {3, 9, 1}, .look_at = {0, 0, 0}}}, .ids = true}));
  const Image image = Render({640, 360});
  EXPECT_PIXEL(image, 5, 5, 0x87b5e0);
  EXPECT_PIXEL(image, 192, 148, 0x30c050);

  const TestServer other = Must(StartProcess());
  const RemoteScene twin = Must(Must(Client::Connect({other.address()})).CreateScene("twin"));
  ASSERT_OK(twin.Apply(Must(SceneFile::Parse(hello, "hello.json"))));
  EXPECT_EQ(Must(DecodeStill(Must(twin.Render({.shot = {640, 360}})))), image);
}

TEST_F(Picture, RandomEditsDrawAsAFreshSceneDoes) {
  std::mt19937 random(5);
  const auto pick = [&](const std::string& prefix) {
    return prefix + std::to_string(random() % 4);
  };
  const auto place = [&] {
    return glm::dvec3(random() % 601, random() % 601, random() % 201) / 100.0 - 3.0;
  };
  const Texture texture = TextureOf(FourColorPng());
  for (int round = 0; round < 40; ++round) {
    for (int i = 0; i < 3; ++i) {
      const std::string material = pick("m");
      Edit edit;
      if (random() % 4 == 0) edit.DeleteSubtree(pick("n"));
      edit.SetMaterial(material, {.base_color = Rgb(random()), .unlit = random() % 2 == 0},
                       {"base_color_texture"});
      if (random() % 3 == 0) edit.UpdateMaterial(material, {.base_color_texture = texture});
      edit.SetNode(pick("n"),
                   {.parent = random() % 3 == 0 ? pick("n") : "",
                    .position = place(),
                    .visible = random() % 5 != 0,
                    .mesh = random() % 2 == 0 ? Mesh{Box{}, material} : Mesh{Sphere{}, material}});
      if (random() % 3 == 0) {
        edit.SetNode("sun", {.position = place(),
                             .look_at = {0, 0, -9},
                             .light = Light{.type = LightType::kDirectional,
                                            .cast_shadows = random() % 2 == 0}});
      }
      scene.Commit(edit).IgnoreError();
    }
    const Image image = Render();
    const RemoteScene fresh = Must(client.CreateScene("fresh"));
    const Edit copy = Edit().SetScene(Must(scene.Read()).scene);
    ASSERT_TRUE(Must(DecodeStill(Must(fresh.Render({.shot = {64, 64}, .edit = copy})))) == image)
        << round;
    ASSERT_OK(client.DeleteScene("fresh"));
  }
  EXPECT_GT(Must(scene.Info()).position.revision, 40);
}

TEST_F(Picture, TiesFallTheSameWayInEveryScene) {
  Commit(Edit()
             .SetMaterial("rose", {.base_color = Rgb(0xff0000, 0.5)})
             .SetMaterial("sky", {.base_color = Rgb(0x0000ff, 0.5)})
             .SetNode("inner", {.position = {3, 0, 0}, .mesh = Mesh{Sphere{1}, "rose"}})
             .SetNode("outer", {.position = {3, 0, 0}, .mesh = Mesh{Sphere{1.5}, "sky"}})
             .SetNode("a", Card("red"))
             .SetNode("b", Card("green"))
             .SetNode("c", Card("blue")));
  const Image first = Render();
  const Edit copy = Edit().SetScene(Must(scene.Read()).scene);
  for (int i = 0; i < 10; ++i) {
    const RemoteScene twin = Must(client.CreateScene(std::to_string(i)));
    EXPECT_TRUE(Must(DecodeStill(Must(twin.Render({.shot = {64, 64}, .edit = copy})))) == first)
        << i;
  }
}

TEST_F(Picture, OnlyChangedNodesAreSynchronised) {
  Apply(ReadSource("client-sdk/examples/scenes/boxes.json"));
  const Image before = Render();
  const uint64_t synced = Stat("nodes_synced");
  for (int i = 1; i <= 5; ++i) Commit(Edit().UpdateNode("box55", {.position = {0, i, 0}}));
  EXPECT_NE(Render(), before);
  EXPECT_EQ(Stat("nodes_synced"), synced + 1);
}

}  // namespace
}  // namespace scenecast::test
