// Pictures of glTF files: their parts, cameras, lights and materials.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/model_test.h"
#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

class Models : public ModelTest {
 protected:
  std::string Cli(std::vector<std::string> words) const {
    words.insert(words.begin(), {Program("scenecast"), "--server", server.address()});
    const Outcome outcome = test::Run({words});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }
};

TEST_F(Models, ASkinFollowsItsClipAndCarriesItsChildren) {
  Node pad = Card("blue", {0, 1, 0}, 1);
  pad.parent = "m/knee";
  const Sight sight = OnEvent(Put(RiggedGltf()).Play("m", "slide").SetNode("pad", pad).Step(1));
  EXPECT_TRUE(sight.ShowsAt({2.6, 0.8, 0}, 0x00ff00));
  EXPECT_TRUE(sight.ShowsAt({-0.8, 0.8, 0}, 0));
  EXPECT_EQ(sight.NodeAt({2, 2, 0}), "pad");
  EXPECT_EQ(OnEvent(Edit().UpdateNode("m", {.position = {-7, 0, 0}})).NodeAt({-4.6, 0.8, 0}), "m")
      << "its bounds follow";
  EXPECT_TRUE(OnEvent(Edit()
                          .UpdateNode("m", {.position = {0, 0, 0}})
                          .SetPart("m", "hip", {.scale = {-1, 1, 1}}))
                  .ShowsAt({-2.6, 0.8, 0}, 0x00ff00));
  EXPECT_THAT(OnEvent(Edit().SetPart("m", "knee", {.visible = false})).still.nodes,
              ElementsAre("m"));
}

TEST_F(Models, MorphTargetsFollowTheFileItsClipsAndTheNode) {
  SampleGltf file =
      RiggedGltf()
          .With("/meshes/0/weights", "[1]")
          .With("/animations/0/channels/0/target", R"({"node": 0, "path": "weights"})");
  file.WithFloats("/meshes/0/primitives/0/targets/0/POSITION", "VEC3",
                  {0, 3, 0, 0, 3, 0, 0, 3, 0, 0, 3, 0})
      .WithFloats("/animations/0/samplers/0/output", "SCALAR", {0, -2});
  EXPECT_EQ(OnEvent(Put(file)).NodeAt({0, 3.9, 0}), "m");
  EXPECT_EQ(OnEvent(Edit().Play("m", "slide").Step(0.5)).NodeAt({0, -3.9, 0}), "m");
  EXPECT_EQ(OnEvent(Edit().UpdateNode("m", {.morph_weights = {0}})).NodeAt({0, 0.9, 0}), "m");
}

TEST_F(Models, EveryMorphTargetCounts) {
  SampleGltf file;
  for (int i = 0; i < 40; ++i)
    file.WithFloats(fmt::format("/meshes/0/primitives/0/targets/{}/POSITION", i), "VEC3",
                    {0, 0.1, 0, 0, 0.1, 0, 0, 0.1, 0, 0, 0.1, 0});
  const Sight sight = OnEvent(Put(file).UpdateNode("m", {.morph_weights = std::vector(40, 1.0F)}));
  EXPECT_EQ(sight.NodeAt({0, 4.8, 0}) + "," + sight.NodeAt({0, 2.8, 0}), "m,");
}

TEST_F(Models, AMorphTargetTurnsTheTangents) {
  // The normal map leans along the tangent, toward the sun or away from it.
  SampleGltf file = Made(R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
  file.WithTexture("/materials/0/normalTexture", Png(1, {0xda80daff}))
      .WithFloats("/meshes/0/primitives/0/attributes/NORMAL", "VEC3",
                  {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1})
      .WithFloats("/meshes/0/primitives/0/attributes/TANGENT", "VEC4",
                  {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1})
      .WithFloats("/meshes/0/primitives/0/targets/0/TANGENT", "VEC3",
                  {-2, 0, 0, -2, 0, 0, -2, 0, 0, -2, 0, 0});
  Apply(R"({"environment": {"ambient": {"intensity": 0}},
            "nodes": {"sun": {"position": [1, 0, 1], "lookAt": [0, 0, 0], "light": {"type": "directional", "intensity": 3.14159}}}})");
  EXPECT_NEAR(Middle(file).r, 1, 0.05);
  EXPECT_NEAR(Middle(file.With("/meshes/0/weights", "[1]")).r, 0, 0.05);
}

TEST_F(Models, AMirroredJointKeepsItsSkinsOutside) {
  SampleGltf file =
      RiggedGltf().With("/materials/0", R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
  // All of the square follows the second joint.
  file.WithIntegers("/meshes/0/primitives/0/attributes/JOINTS_0", "VEC4", std::vector(16, 1U));
  Apply(
      R"({"environment": {"ambient": {"intensity": 0}}, "nodes": {"sun": {"light": {"type": "directional", "intensity": 3.14159}}}})");
  EXPECT_TRUE(OnEvent(Put(file).SetPart("m", "knee", {.scale = {-1, 1, 1}}))
                  .ShowsAt({0, 0, 0}, 0xffffff, 3));
}

TEST_F(Models, EachOfFourUvSetsCanHaveAMap) {
  SampleGltf file = Made(
      R"({"alphaMode": "MASK", "emissiveFactor": [1, 1, 1], "pbrMetallicRoughness": {"metallicFactor": 0},
          "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})");
  const std::string png = Png(2, {0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffff00});
  file.WithTexture("/materials/0/pbrMetallicRoughness/baseColorTexture", png)
      .WithTexture("/materials/0/emissiveTexture", png);
  const std::array<glm::vec2, 4> corners = {
      {{0.75, 0.75}, {0.25, 0.75}, {0.25, 0.25}, {0.75, 0.25}}};
  for (size_t set = 0; set < corners.size(); ++set) {
    const glm::vec2 uv = corners.at(set);
    file.WithFloats(fmt::format("/meshes/0/primitives/0/attributes/TEXCOORD_{}", set), "VEC2",
                    {uv.x, uv.y, uv.x, uv.y, uv.x, uv.y, uv.x, uv.y});
  }
  file.With("/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord", "2")
      .With("/materials/0/emissiveTexture/texCoord", "3");
  Apply(R"({"environment": {"ambient": {"intensity": 1}}})");
  const Sight sight = OnEvent(Put(file));
  EXPECT_TRUE(sight.ShowsAt({0, 0, 0}, 0xffff00, 3));
  EXPECT_EQ(sight.NodeAt({0, 0, 0}), "m") << "the first set would cut it away";
}

// One clip, in which the property goes from the first half of the values to the second in a second.
SampleGltf Pointing(SampleGltf file, const std::string& pointer, const char* type,
                    const std::vector<float>& values) {
  return file
      .With("/animations",
            R"([{"samplers": [{}], "channels": [{"sampler": 0, "target": {"path": "pointer"}}]}])")
      .With("/animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer",
            '"' + pointer + '"')
      .WithFloats("/animations/0/samplers/0/input", "SCALAR", {0, 1})
      .WithFloats("/animations/0/samplers/0/output", type, values);
}

TEST_F(Models, ANodeIsHiddenByItsFileAndShownByAClipOrAnEdit) {
  const SampleGltf file =
      Pointing(SampleGltf()
                   .With("/nodes/0/extensions/KHR_node_visibility/visible", "false")
                   .With("/nodes/0/name", R"("lid")"),
               "/nodes/0/extensions/KHR_node_visibility/visible", "SCALAR", {0, 1});
  EXPECT_EQ(OnEvent(Put(file)).NodeAt({0, 0, 0}), "");
  EXPECT_EQ(OnEvent(Edit().Play("m", "*").Step(0.9)).NodeAt({0, 0, 0}), "");
  EXPECT_EQ(OnEvent(Edit().Step(0.1)).NodeAt({0, 0, 0}), "m");
  EXPECT_EQ(OnEvent(Edit().Step(0.1).SetPart("m", "lid", {.visible = true})).NodeAt({0, 0, 0}),
            "m");
}

TEST_F(Models, PointersAnimateMaterialsTexturesLightsAndCameras) {
  const auto halfway = [&](const SampleGltf& file, const Shot& shot = {100, 100}) {
    Commit(Put(file).UpdateNode("m", {.animation = Animation{.time = 0}}));
    Player view = Play({.shot = shot, .stream = {.codecs = {Codec::kPng}}});
    Must(view.Next());
    Sight sight = OnEvent(Edit().Step(0.5), shot);
    EXPECT_EQ(Must(view.WaitFor(sight.still.info.position)).ToImage().At(45, 45),
              sight.image.At(45, 45))
        << "a view follows";
    return sight;
  };
  const SampleGltf plain = Made(R"({"extensions": {"KHR_materials_unlit": {}}})");
  EXPECT_TRUE(halfway(Pointing(plain, "/materials/0/pbrMetallicRoughness/baseColorFactor", "VEC4",
                               {1, 0, 0, 1, 0, 1, 0, 1}))
                  .ShowsAt({0, 0, 0}, Srgb({0.5, 0.5, 0})));
  EXPECT_TRUE(halfway(Pointing({},
                               "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/"
                               "KHR_texture_transform/offset",
                               "VEC2", {0, 0, 1, 0}))
                  .ShowsAt({-0.5, 0.5, 0}, 0x00ff00));
  EXPECT_EQ(halfway(Pointing(plain, "/nodes/0/translation", "VEC3", {0, 0, 0, 6, 0, 0}))
                .NodeAt({3.5, 0, 0}),
            "m");

  SampleGltf lit = Made(R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
  lit.With("/extensions/KHR_lights_punctual/lights", R"([{"type": "directional"}])")
      .With("/cameras",
            R"([{"type": "orthographic", "orthographic": {"ymag": 1, "znear": 1, "zfar": 9}}])")
      .With(
          "/nodes/1",
          R"({"name": "eye", "camera": 0, "translation": [0, 0, 5], "extensions": {"KHR_lights_punctual": {"light": 0}}})")
      .With("/scenes/0/nodes", "[0, 1]");
  Apply(R"({"environment": {"ambient": {"intensity": 0}}})");
  EXPECT_TRUE(halfway(Pointing(lit, "/extensions/KHR_lights_punctual/lights/0/intensity", "SCALAR",
                               {0, 3.14159}))
                  .ShowsAt({0, 0, 0}, Grey(0.5), 2));
  EXPECT_NEAR(
      halfway(Pointing(lit, "/cameras/0/orthographic/ymag", "SCALAR", {1, 7}), {100, 100, "m/eye"})
          .PixelOf({2, 0, 0})
          .x,
      75, 1);
  EXPECT_THAT(
      Must(scene.Commit(Put(Pointing(lit, "/materials/0/pbrMetallicRoughness/metallicFactor",
                                     "VEC2", {0, 0, 1, 1}))))
          .warnings,
      ElementsAre(testing::HasSubstr("metallicFactor must be a list")));
}

TEST_F(Models, LabelsHaveChineseJapaneseAndKoreanAndWarnOfTheRest) {
  const auto show = [&](const std::string& content, std::optional<float> wrap = {}) {
    const CommitResponse answer = Must(scene.Commit(Edit().SetNode(
        "sign",
        {.overlay = Overlay{
             .text = Text{.content = content, .size = 24, .wrap_width = wrap.value_or(999)}}})));
    return std::pair(answer.warnings, Render({100, 100}));
  };
  const auto [warnings, boxes] = show("\u0e01");
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("U+0E01")));
  for (const char* letter : {"\u4e2d", "\u3042", "\ud55c"}) {
    EXPECT_THAT(show(letter).first, ElementsAre());
    EXPECT_NE(show(letter).second.rgba, boxes.rgba);
  }
  EXPECT_EQ(show("\u4e2d\u6587\u6807\u3002", 60).second.rgba,
            show("\u4e2d\u6587\n\u6807\u3002").second.rgba);
}

TEST_F(Models, PartsAreMovedPaintedHiddenAndToldApart) {
  Commit(Put(SampleGltf().With(
      "/nodes",
      R"([{"name": "car", "children": [1, 2]}, {"name": "left", "mesh": 0, "translation": [-2, 0, 0]},
                                            {"name": "right", "mesh": 0, "translation": [2, 0, 0], "scale": [-1, 1, 1]}])")));
  EXPECT_TRUE(OnEvent().ShowsAt({2.5, 0.5, 0}, 0xff0000)) << "a negative scale mirrors it";
  const Sight painted =
      OnEvent(Edit()
                  .SetPart("m", "car", {.material = "blue"})
                  .SetPart("m", "left", {.position = {-2, 2, 0}, .material = "green"}));
  EXPECT_TRUE(painted.ShowsAt({2.5, 0.5, 0}, 0x0000ff));
  EXPECT_TRUE(painted.ShowsAt({-2.5, 2.5, 0}, 0x00ff00));
  const RenderOptions parts{.shot = {100, 100}, .ids = true, .part_ids = true};
  EXPECT_EQ(Must(scene.Render(parts)).NodeAt(70, 50), "m/right");
  Commit(Edit().SetPart("m", "right", {.visible = false}));
  EXPECT_THAT(Must(scene.Render(parts)).nodes, ElementsAre("m/left"));
  EXPECT_EQ(Cli({"parts", "test", "m"}),
            "car\n  left  (2 triangles)\n  right  (2 triangles, hidden)\nmaterial #0\n");
  EXPECT_EQ(nlohmann::json::parse(Cli({"parts", "test", "m", "--json"}))["parts"][1]["position"][1],
            2);
}

TEST_F(Models, FogAndGroundShadowsFollowAPose) {
  Commit(Put(RiggedGltf())
             .UpdateNode("camera",
                         {.camera = Camera{.fog = Fog{.near = 0, .far = 10, .color = Rgb(0)}}}));
  EXPECT_TRUE(OnEvent().Follows("m", {}, {0, 0, 1}, [](const glm::dvec3& p) {
    const glm::dvec3 color(p.x * p.y < 0 ? 1 : 0, p.x > 0 ? 1 : 0, p.y < 0 ? 1 : 0);
    return color * (1 - glm::distance(p, {0, 0, 5}) / 10);
  }));
  Apply(R"({"materials": {"white": {"unlit": true}},
            "nodes": {"floor": {"position": [0, -1, 0], "mesh": {"plane": {"size": [40, 40]}, "material": "white"}}, "m": {"groundShadow": {}}}})");
  const Sight moved = OnEvent(
      LookFrom({0, 4, 5})
          .UpdateNode("camera", {}, {"camera.fog"})
          .SetPart("m", "hip",
                   {.position = {3, 0, 0}, .rotation = glm::angleAxis(1.0, glm::dvec3(0, 1, 0))}));
  EXPECT_TRUE(moved.ShowsAt({0, -1, 0.2}, 0xffffff));
  EXPECT_FALSE(moved.ShowsAt({3, -1, 0.4}, 0xffffff, 20));
}

TEST_F(Models, AFileHasScenesAndCameras) {
  Commit(Put(
      SampleGltf()
          .With(
              "/nodes",
              R"([{"mesh": 0}, {"mesh": 0, "translation": [3, 0, 0]}, {"name": "near", "camera": 0, "translation": [0, 0, 2]},
                                     {"name": "flat", "camera": 1, "translation": [0, 0, 9]}])")
          .With("/scenes", R"([{"nodes": [1]}, {"nodes": [0, 2, 3]}])")
          .With("/scene", "1")
          .With("/cameras",
                R"([{"type": "perspective", "perspective": {"yfov": 1.5707963, "znear": 0.1}},
                                       {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2.5, "znear": 0.1, "zfar": 20}}])")));
  EXPECT_EQ(std::ranges::count(OnEvent(Edit(), {100, 100, "m/near"}).still.ids, 1), 2500);
  const Sight flat = OnEvent(Edit().SetScene({.active_camera = "m/flat"}));
  EXPECT_EQ(std::ranges::count(flat.still.ids, 1), 1600);
  EXPECT_NEAR(flat.still.depth[40 * 100 + 40], 9, 1e-4);
  const Sight other =
      OnEvent(Edit().UpdateNode("m", {.model = Model{.scene = 0}}), {100, 100, "camera"});
  EXPECT_EQ(other.NodeAt({}) + "," + other.NodeAt({3, 0, 0}), ",m");
}

TEST_F(Models, AnOrthographicCameraSeesDecalsAndLinesInPlace) {
  const Sight sight =
      OnEvent(LookFrom({0, 20, 0})
                  .UpdateNode("camera", {.camera = Camera{.orthographic_height = 10}})
                  .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}, "blue"}})
                  .SetNode("mark", {.position = {3, 0, 3}, .decal = Decal{{2, 8, 2}, "red"}})
                  .SetNode("line", {.mesh = Mesh{Triangles{.positions = {-4, 1, 0, 0, 15, 0},
                                                           .topology = Topology::kLines,
                                                           .width = 2}}}));
  EXPECT_TRUE(sight.ShowsAt({3.9, 0, 2.1}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({4.1, 0, 2.1}, 0x0000ff));
  EXPECT_EQ(std::ranges::count(sight.still.ids, 2), 80);
}

TEST_F(Models, ItsLightsShineBesideTheScenesOwn) {
  SampleGltf file = Made(R"({"pbrMetallicRoughness": {"metallicFactor": 0},
                             "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})");
  file.With(
          "/extensions/KHR_lights_punctual/lights",
          R"([{"type": "point", "intensity": 6.2832, "color": [1, 0, 0]}, {"type": "directional", "intensity": 0.7854, "color": [0, 1, 0]}])")
      .With("/nodes/0/children", "[1, 2]")
      .With("/nodes/1",
            R"({"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}})")
      .With("/nodes/2/extensions/KHR_lights_punctual/light", "1");
  EXPECT_TRUE(OnEvent(Put(file)).ShowsAt({}, Srgb({0.5, 0.25, 0}), 2));
  EXPECT_TRUE(OnEvent(Edit().SetNode(
                          "sun", {.light = Light{LightType::kDirectional, Rgb(0x0000ff), 0.7854F}}))
                  .ShowsAt({}, Srgb({0.5, 0.25, 0.25}), 2));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("m", {.model = Model{.lights = false}}))
                  .ShowsAt({}, Srgb({0, 0, 0.25}), 2));
}

TEST_F(Models, ATextureTransformScalesTurnsAndOffsets) {
  // A quarter turn takes (u, v) to (v, -u).
  const Sight sight = OnEvent(Put(SampleGltf().With(
      "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform",
      R"({"rotation": 1.5707963, "offset": [0, 1], "scale": [1, 0.5]})")));
  EXPECT_TRUE(sight.ShowsAt({-0.5, -0.5, 0}, 0x0000ff));
  EXPECT_TRUE(sight.ShowsAt({0.5, -0.5, 0}, 0xff0000));
}

TEST_F(Models, APanoramaLightsAndIsMirroredAsItIsTurned) {
  // Behind the camera it is red, to the left green, ahead blue and to the right white.
  const std::string png = Png(8, {0xff0000ff, 0x00ff00ff, 0x00ff00ff, 0x0000ffff, 0x0000ffff,
                                  0xffffffff, 0xffffffff, 0xff0000ff});
  const SampleGltf mirror = Made(R"({"pbrMetallicRoughness": {"roughnessFactor": 0}})");
  const SampleGltf matte = Made(R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
  Surround(png);
  EXPECT_TRUE(OnEvent(Put(mirror)).ShowsAt({}, 0xff0000, 3));
  const glm::dvec3 lit = Middle(matte);
  EXPECT_GT(lit.r, 0.8);
  EXPECT_LT(lit.b, 0.25);
  Surround(png, {.intensity = 0.5, .rotation_degrees = 90});
  EXPECT_TRUE(OnEvent(Put(mirror)).ShowsAt({}, Srgb({0, 0.5, 0}), 3));
  const glm::dvec3 turned = Middle(matte);
  EXPECT_NEAR(turned.b, 0.5 * lit.b, 0.01) << "blue is now on one side, as white was";
  EXPECT_GT(turned.g, 0.3);
  Surround();
  EXPECT_TRUE(OnEvent(Edit().SetScene(
                          {.environment = Environment{.ambient = Ambient{Rgb(0xff0000), 0.25}}}))
                  .ShowsAt({}, Srgb({0.75, 0.5, 0.5})));
}

TEST_F(Models, FramingStandsStillWhileAClipPlays) {
  const Sight first = OnEvent(Put(RiggedGltf()).Play("m", "lift").DeleteNode("camera"));
  const Sight later = OnEvent(Edit().Step(0.9));
  EXPECT_EQ(later.eye(), first.eye());
  EXPECT_EQ(later.NodeAt({0, 2.7, 0}), "m");
}

TEST_F(Models, FramingStandsStillWhileAParentFollowsATrackAndSpins) {
  const Sight first = OnEvent(
      Edit()
          .DeleteNode("camera")
          .SetNode("lift", {.motion = Motion{{{{}, {0, 2}, {0, 0, 0, 0, 4, 0}}}}, .spin = Spin{}})
          .SetNode("box", {.parent = "lift", .position = {2, 0, 0}, .mesh = Mesh{Box{}}}));
  const Sight later = OnEvent(Edit().Step(2));
  EXPECT_EQ(later.eye(), first.eye());
  EXPECT_EQ(first.NodeAt({2, 0, 0}) + later.NodeAt({-2, 4, 0}), "boxbox");
}

TEST_F(Models, ALightOfAnotherSceneLeavesTheDefaultLightOn) {
  SampleGltf file = Made(R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
  const glm::dvec3 lit = Middle(file);
  file.With("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}])")
      .With("/nodes/1/extensions/KHR_lights_punctual/light", "0")
      .With("/scenes/1/nodes", "[1]");
  EXPECT_EQ(Middle(file), lit);
}

TEST_F(Models, ANormalMapIsLitAlikeHoweverItIsLaid) {
  Commit(Edit().SetNode("sun", {.look_at = {-1, -0.5, -0.2},
                                .light = Light{.type = LightType::kDirectional, .intensity = 3}}));
  const std::string attributes = "/meshes/0/primitives/0/attributes/";
  const std::vector<float> turned = {0, 1, 1, 1, 1, 0, 0, 0};
  const SampleGltf base =
      Made(R"({"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}})")
          .WithTexture("/materials/0/normalTexture", Png(1, {0x30c0d0ff}));
  for (const double side : {1, -1}) {
    Commit(Edit()
               .SetNode("m", {.look_at = {0, 0, -side}})
               .UpdateNode("sun", {.look_at = {-1, 0.5 * side, -0.2}}));
    const double wanted =
        Middle(SampleGltf(base).WithFloats(attributes + "TEXCOORD_0", "VEC2", turned)).r;
    EXPECT_GT(std::abs(Middle(base).r - wanted), 0.1) << side;
    EXPECT_NEAR(Middle(SampleGltf(base)
                           .WithFloats(attributes + "TEXCOORD_1", "VEC2", turned)
                           .With("/materials/0/normalTexture/texCoord", "1"))
                    .r,
                wanted, 0.01);
    EXPECT_NEAR(Middle(SampleGltf(base).With(
                           "/materials/0/normalTexture/extensions/KHR_texture_transform/rotation",
                           "1.5707963"))
                    .r,
                wanted, 0.01);
  }
}

TEST_F(Models, AViewGetsFramesUntilAClipEnds) {
  Player player = Play({.shot = {32, 32}, .stream = {.sharpen = false}});
  const Position start =
      Commit(Put(RiggedGltf())
                 .UpdateNode("m", {.animation = Animation{.loop = false, .speed = 4}})
                 .SetScene({.clock = ClockMode::kRealtime}));
  EXPECT_OK(player.WaitFor({start.epoch, start.revision, start.tick + 15}));
  EXPECT_TRUE(GoesQuiet(player));
}

TEST_F(Models, ImportTakesAnObjWithItsFilesAndPlaysAClip) {
  const Scratch folder;
  folder.Write("Maps/Four.PNG", FourColorPng());
  folder.Write("a.mtl", "newmtl m\r\nKd 0 0 0\r\nKe 1 1 1\r\nmap_Ke -clamp on maps\\four.png\r\n");
  Cli({"import", "test",
       folder.Write("a.obj",
                    "mtllib a.mtl\nv -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nvt 0 0\nvt 1 0\nvt 1 "
                    "1\nvt 0 1\nusemtl m\nf 4/4 3/3 2/2 1/1\n")});
  const Sight sight = OnEvent();
  EXPECT_TRUE(sight.ShowsAt({-1.5, 1.5, 0}, 0xff0000)) << "it shows from behind, the right way up";
  Cli({"import", "test", folder.Write("caf\u00e9 1.glb", RiggedGltf().Glb()), "--play", "lift"});
  Step(0.5);
  EXPECT_EQ(Must(scene.DescribeModel("caf\u00e9 1")).parts.at(2).position->y, 2);
}

TEST_F(Models, EverySampleImportsAndShows) {
  const std::filesystem::path corpus = SourcePath("../shared/corpus");
  if (!exists(corpus)) GTEST_SKIP() << "the public sample models are not at " << corpus;
  Commit(Edit().DeleteNode("camera"));
  int models = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus)) {
    if (const auto type = entry.path().extension();
        type != ".glb" && type != ".gltf" && type != ".obj")
      continue;
    const Sight sight =
        OnEvent(Edit().SetNode("m", {.model = Model{Must(scene.UploadFile(entry.path()))}}));
    EXPECT_GT(std::ranges::count(sight.still.ids, 1), 200) << entry.path();
    ++models;
  }
  EXPECT_GT(models, 50);
}

}  // namespace
}  // namespace scenecast::test
