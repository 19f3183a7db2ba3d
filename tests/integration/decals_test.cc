// Projected decals, on an unlit white floor that is seen from above.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Decals : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(LookFrom({0, 5, 0})
               .SetMaterial("white", {.unlit = true})
               .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}, "white"}}));
  }

  static Edit Put(const Decal& decal) { return Edit().SetNode("decal", {.decal = decal}); }
};

TEST_F(Decals, ATextureLiesAsOnAPlaneAndOnlyInsideTheBox) {
  const Sight sight = OnEvent(
      Put({{4, 2, 4}, "four"})
          .SetMaterial("four", {.unlit = true, .base_color_texture = TextureOf(FourColorPng())})
          .SetNode("low", {.position = {1, 0.4, -1}, .mesh = Mesh{Box{{1, 0.8, 1}}, "white"}})
          .SetNode("high", {.position = {-1, 1.1, 0.3}, .mesh = Mesh{Plane{{0.4, 0.4}}, "white"}}));
  EXPECT_TRUE(sight.ShowsAt({-1.9, 0, -1.9}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({1, 0.8, -1}, 0x00ff00));
  EXPECT_TRUE(sight.ShowsAt({-1, 0, 1.5}, 0x0000ff));
  EXPECT_TRUE(sight.ShowsAt({-2.2, 0, -1}, 0xffffff));
  EXPECT_TRUE(sight.ShowsAt({-1, 1.1, 0.3}, 0xffffff));
  EXPECT_EQ(sight.NodeAt({-1, 0, -1}), "floor");
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("decal", {.scale = {-1, 1, 1}})).ShowsAt({1.9, 0, -1.9}, 0xff0000));
}

TEST_F(Decals, ItShowsFromInsideItsBoxAndWithTheFarPlaneThroughIt) {
  for (const double mirror : {1.0, -1.0}) {
    const Sight sight = OnEvent(Put({{4, 40, 4}, "red"})
                                    .UpdateNode("decal", {.scale = {mirror, 1, 1}})
                                    .UpdateNode("camera", {.camera = Camera{.far = 6}}));
    EXPECT_TRUE(sight.ShowsAt({1.8, 0, 1.8}, 0xff0000));
    EXPECT_TRUE(sight.ShowsAt({2.2, 0, 1.8}, 0xffffff));
  }
  EXPECT_TRUE(OnEvent(Put({{4, 9.9, 4}})).ShowsAt({1.8, 0, 1.8}, 0xff0000))
      << "only the near plane is inside";
}

TEST_F(Decals, ItFadesWithTheAngleOfTheSurface) {
  Commit(Put(
      {.size = {4, 4, 4}, .material = "red", .fade_start_degrees = 20, .fade_end_degrees = 60}));
  for (const auto& [degrees, share] :
       {std::pair{10.0, 1.0}, {30.0, 0.75}, {50.0, 0.25}, {65.0, 0.0}}) {
    const glm::dquat tilt = glm::angleAxis(glm::radians(degrees), glm::dvec3(0, 0, 1));
    EXPECT_TRUE(OnEvent(Edit().UpdateNode("floor", {.rotation = tilt}))
                    .ShowsAt({}, Srgb({1, 1 - share, 1 - share}), 2))
        << degrees;
  }
}

TEST_F(Decals, OrderAndLayerMaskChooseWhatShows) {
  Commit(
      Put({{4, 1, 4}, "red"})
          .SetNode("other", {.decal = Decal{.size = {4, 1, 4}, .material = "blue", .order = 1}}));
  EXPECT_TRUE(OnEvent().ShowsAt({}, 0x0000ff));
  EXPECT_TRUE(OnEvent(Put({.order = 2})).ShowsAt({}, 0xff0000));
  EXPECT_TRUE(OnEvent(Put({.layer_mask = 1U << 31})).ShowsAt({}, 0x0000ff));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("floor", {.layers = 1U << 31})).ShowsAt({}, 0xff0000));
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("decal", {.opacity = 0.5})).ShowsAt({}, Srgb({0.5, 0, 0.5})));
}

TEST_F(Decals, ALitOneLooksAsASurfaceOfItsMaterialWouldLightsShadowsAndAll) {
  const Texture bumps = TextureOf(Png(2, {0xc080e0ff, 0x80c0e0ff, 0x4080e0ff, 0x8040e0ff}));
  Commit(LookFrom({1, 5, 2})
             .SetMaterial("paint",
                          {.base_color = Rgb(0x40a0e0), .roughness = 0.6, .normal_texture = bumps})
             .UpdateNode("floor", {.mesh = Mesh{Plane{{6, 6}}, "paint"}})
             .SetNode("post", {.position = {-1, 2, 0}, .mesh = Mesh{Box{}}})
             .SetNode("lamp", {.position = {2, 1, 1}, .light = Light{.intensity = 2}})
             .SetNode("sun", {.look_at = {1, -2, 0},
                              .light = Light{.type = LightType::kDirectional,
                                             .intensity = 2,
                                             .cast_shadows = true}}));
  const Sight painted = OnEvent();
  const Sight projected = OnEvent(Put({{6, 1, 6}, "paint"})
                                      .SetMaterial("matte", {})
                                      .UpdateNode("floor", {.mesh = Mesh{.material = "matte"}}));
  for (const glm::dvec3& point :
       {glm::dvec3(0.2, 0, 0.2), glm::dvec3(2, 0, 1), glm::dvec3(2, 0, -2), glm::dvec3(-2, 0, 2)}) {
    const glm::uvec4 wanted = painted.image.At(painted.PixelOf(point).x, painted.PixelOf(point).y);
    EXPECT_TRUE(projected.ShowsAt(point, wanted.r << 16 | wanted.g << 8 | wanted.b, 2));
  }
}

TEST_F(Decals, InstancesRepeatItAndBlendedSurfacesCoverIt) {
  const Sight sight = OnEvent(
      Edit()
          .SetNode("marks", {.decal = Decal{.material = "white"},
                             .instances = Instances{.positions = {-2, 0, 0, 2, 0, 0},
                                                    .colors = {1, 0, 0, 1, 0, 1, 0, 1}}})
          .SetNode("glass",
                   {.position = {2, 0.1, 0}, .opacity = 0.5, .mesh = Mesh{Plane{}, "blue"}}));
  EXPECT_TRUE(sight.ShowsAt({-2, 0, 0}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({2, 0, 0}, Srgb({0, 0.5, 0.5})));
}

TEST_F(Decals, ASurfaceIsLitAsIfItHadTheDecalsRoughnessOrNormals) {
  Apply(R"({"nodes": {"floor": {"mesh": {"material": "own"}},
                      "sun": {"lookAt": [0.2, -1, 0], "light": {"type": "directional", "intensity": 1}}},
            "materials": {"own": {}}})");
  const Material dull{.base_color = Rgb(0xa06040), .roughness = 0.9};
  const Material both{.base_color = Rgb(0x00ff00),
                      .roughness = 0.3,
                      .normal_texture = TextureOf(Png(1, {0xd090d0ff}))};
  const auto with_floor = [&](const Material& material, Edit edit = Edit()) {
    return OnEvent(edit.SetMaterial("own", material, {"normal_texture"})).LightAt({-0.5, 0, 0.5});
  };
  const glm::dvec3 plain = with_floor(dull, Edit().SetMaterial("both", both));
  for (const bool normals : {false, true}) {
    Material changed = dull;
    if (normals) changed.normal_texture = both.normal_texture;
    if (!normals) changed.roughness = both.roughness;
    const glm::dvec3 wanted = with_floor(changed);
    ASSERT_GT(glm::distance(wanted, plain), 0.03);
    const Decal decal{.size = {4, 1, 4},
                      .material = "both",
                      .color = false,
                      .normals = normals,
                      .roughness = !normals};
    EXPECT_LT(glm::distance(with_floor(dull, Put(decal)), wanted), 0.015) << normals;
    EXPECT_EQ(with_floor(dull, Edit().UpdateNode("decal", {.position = {3, 0, 0}})), plain);
    Commit(Edit().DeleteNode("decal"));
  }
}

TEST_F(Decals, OneThatSticksBendsWithItsParentAndSparesTheRest) {
  Commit(LookFrom({0, 0, 5})
             .SetScene({.clock = ClockMode::kManual})
             .DeleteNode("floor")
             .SetNode("behind", Card("white", {0, 0, -0.1}, 20))
             .SetNode("flag", {.model = Model{Must(scene.Upload(RiggedGltf().Glb()))}})
             .SetMaterial("black", {.base_color = Rgb(0), .unlit = true})
             .SetNode("stripe",
                      {.parent = "flag",
                       .rotation = glm::dquat(1, 1, 0, 0),
                       .decal = Decal{.size = {0.6, 1, 8}, .material = "black", .stick = true}}));
  const Sight rest = OnEvent();
  EXPECT_TRUE(rest.ShowsAt({0, 0.8, 0}, 0));
  EXPECT_TRUE(rest.ShowsAt({0, 2, -0.1}, 0xffffff));
  const Edit turn =
      Edit().UpdateNode("stripe", {.spin = Spin{.axis = {0, 1, 0}, .degrees_per_second = 90}});
  const Sight turned = OnEvent(Edit(turn).Step(1));
  EXPECT_TRUE(turned.ShowsAt({-0.8, 0.2, 0}, 0));
  EXPECT_TRUE(turned.ShowsAt({-0.8, 0.45, 0}, 0xff0000));
  Commit(Edit().UpdateNode("stripe", {}, {"spin"}));
  const Sight bent =
      OnEvent(Edit().UpdateNode("flag", {.position = {0, 1, 0}}).Play("flag", "slide").Step(0.5));
  EXPECT_TRUE(bent.ShowsAt({0.9, 1.8, 0}, 0));
  EXPECT_TRUE(bent.ShowsAt({0.1, 0.2, 0}, 0));
  EXPECT_TRUE(bent.ShowsAt({0.2, 1.8, 0}, 0xff0000));
}

}  // namespace

}  // namespace scenecast::test
