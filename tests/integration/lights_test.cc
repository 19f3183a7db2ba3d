// Lights, their shadows, skies and probes.

#include <numbers>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using std::numbers::pi;

// A white wall at Z = 0 fills the picture.
class Lights : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Apply(R"({"nodes": {"wall": {"scale": [40, 40, 1], "mesh": {"quad": {}}}}})");
  }

  Sight Under(const std::string& light,
              const std::string& place = R"("lookAt": [1, 0, -1])") const {
    Commit(Edit().SetNode("light", {}).DeleteNode("light"));
    return SeeWith(R"({"nodes": {"light": {)" + place + R"(, "light": {)" + light + "}}}}",
                   {200, 200});
  }
  // A square metre at (-2, 0, 1), whose shadow from the sun lies about (-1, 0, 0).
  void AddCaster() const {
    Apply(R"({"nodes": {"caster": {"position": [-2, 0, 1], "mesh": {"quad": {}}}}})");
  }
  Sight UnderSun(const std::string& shadow) const {
    return Under(R"("type": "directional", "intensity": 4.4429, "shadow": {)" + shadow + "}");
  }
  // How many pixels across the shadow's right edge are half lit.
  static int Penumbra(const Sight& sight) {
    int pixels = 0;
    for (uint32_t x = 80; x < 120; ++x)
      pixels += std::abs(sight.LightIn({x, 100}).g - 0.5) < 0.45 ? 1 : 0;
    return pixels;
  }
};

TEST_F(Lights, SeveralSunsAddUp) {
  const Sight sight = SeeWith(R"({"nodes": {
      "a": {"light": {"type": "directional", "color": "#f00", "intensity": 1}},
      "b": {"lookAt": [0, 1.7321, -1], "light": {"type": "directional", "color": "#ff0", "intensity": 2}}}})");
  EXPECT_TRUE(sight.ShowsAt({1, 1, 0}, Srgb({2 / pi, 1 / pi, 0})));
}

TEST_F(Lights, HundredsShineAndThoseThatMatterAreKept) {
  Edit edit;
  const auto place = [](int i) {
    return glm::dvec3(i % 20 * 0.45 - 4.25, (i - i % 20) * 0.03 - 3.95, 0);
  };
  for (int i = 0; i < 240; ++i)
    edit.SetNode("near" + std::to_string(i), {.position = place(i) + glm::dvec3(0, 0, 0.1),
                                              .light = Light{.intensity = 0.05, .range = 0.2}});
  // These come first by ID, and are out of view or too faint to see.
  for (int i = 0; i < 600; ++i)
    edit.SetNode("far" + std::to_string(i), {.position = {i % 2 * 100.0, 0, -20.0 - i},
                                             .light = Light{.intensity = 0.01, .range = 1}});
  const Sight sight = OnEvent(edit, {200, 200});
  for (int i = 0; i < 240; ++i) ASSERT_GT(sight.LightAt(place(i)).g, 0.5) << i;
  EXPECT_TRUE(sight.ShowsAt({0, 4.5, 0}, 0));
}

TEST_F(Lights, AFrameCountsThoseThatItDrops) {
  const auto dropped_with = [&](int first, int end, const Light& light) {
    Edit lamps;
    for (int i = first; i < end; ++i)
      lamps.SetNode("lamp" + std::to_string(i), {.position = {0, 0, 1}, .light = light});
    return OnEvent(lamps).still.info.dropped_lights;
  };
  EXPECT_EQ(dropped_with(0, 16, {.layer_mask = 1}), 0);
  EXPECT_EQ(dropped_with(16, 18, {.layer_mask = 1}), 2);
  EXPECT_EQ(dropped_with(18, 148, {}), 5) << "127 fit that cover the whole picture";
}

TEST_F(Lights, OurOwnShadingMatchesFilaments) {
  for (const std::string light : {R"("intensity": 6, "range": 4)",
                                  R"("type": "spot", "intensity": 9, "innerConeDegrees": 20)"}) {
    const Sight theirs = Under(light, R"("position": [0, 1, 2])");
    const Sight ours = Under(light + R"(, "layerMask": 1)", R"("position": [0, 1, 2])");
    EXPECT_GT(theirs.LightAt({0, 1, 0}).g, 0.3);
    EXPECT_TRUE(ours.Follows("wall", {}, {0, 0, 1}, [&](const glm::dvec3& point) {
      return theirs.LightAt(point);
    })) << light;
  }
}

TEST_F(Lights, ALayerMaskPicksWhatIsLit) {
  Apply(
      R"({"nodes": {"chosen": {"position": [2, 0, 0.1], "layers": 65536, "mesh": {"quad": {}}}}})");
  const Sight sight = Under(R"("type": "directional", "intensity": 9, "layerMask": 65536)");
  EXPECT_TRUE(sight.ShowsAt({2, 0, 0.1}, 0xffffff));
  EXPECT_TRUE(sight.ShowsAt({-2, 0, 0}, 0));
}

TEST_F(Lights, ASpotProjectsItsTextureUpright) {
  const Sight sight = OnEvent(
      Edit().SetNode("spot", {.position = {0, 0, 4},
                              .light = Light{.type = LightType::kSpot,
                                             .intensity = 200,
                                             .inner_cone_degrees = 44,
                                             .texture = Must(scene.Upload(FourColorPng()))}}));
  EXPECT_TRUE(sight.ShowsAt({-2.3, 2.3, 0}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({2.3, 2.3, 0}, 0x00ff00));
  EXPECT_TRUE(sight.ShowsAt({-2.3, -2.3, 0}, 0x0000ff));
  EXPECT_FAILS(scene.Commit(Edit().UpdateNode("spot", {.light = Light{.type = LightType::kPoint}})),
               "INVALID_VALUE", "only a spot projects");
}

TEST_F(Lights, ShadowsHaveTheirDarknessDistanceAndBias) {
  AddCaster();
  EXPECT_TRUE(UnderSun("").ShowsAt({-1, 0, 0}, 0));
  EXPECT_TRUE(UnderSun("").ShowsAt({1, 0, 0}, 0xffffff));
  EXPECT_TRUE(UnderSun(R"("darkness": 0.25)").ShowsAt({-1, 0, 0}, Grey(0.75)));
  EXPECT_TRUE(UnderSun(R"("distance": 4.5)").ShowsAt({-1, 0, 0}, 0xffffff));
  EXPECT_TRUE(UnderSun(R"("bias": 1.5)").ShowsAt({-1, 0, 0}, 0xffffff));
  EXPECT_TRUE(UnderSun(R"("normalBias": 64, "mapSize": 64)").ShowsAt({-1, 0, 0}, 0xffffff));
}

TEST_F(Lights, AShadowsEdgeFollowsItsFilterAndTheSunsAngle) {
  AddCaster();
  const int hard = Penumbra(UnderSun(R"("filter": "hard", "mapSize": 64, "normalBias": 0)"));
  EXPECT_GT(Penumbra(UnderSun(R"("mapSize": 64, "normalBias": 0)")), hard);
  EXPECT_GT(hard, Penumbra(UnderSun(R"("filter": "hard")")) + 1);
  // The caster is 1.41 m away, and the wall stretches its blur by as much. Its faint ends do not
  // count.
  for (const double degrees : {8, 16}) {
    EXPECT_NEAR(Penumbra(UnderSun(R"("mapSize": 1024, "sunDegrees": )" + std::to_string(degrees))),
                0.8 * 20 * 2 * glm::radians(degrees), 2);
  }
}

TEST_F(Lights, CascadesSharpenNearShadowsOfAWideScene) {
  AddCaster();
  Apply(R"({"nodes": {"distant": {"position": [-300, 250, -600], "mesh": {"box": {}}}}})");
  EXPECT_GT(Penumbra(UnderSun("")), 4 + Penumbra(UnderSun(R"("cascades": 4)")));
}

TEST_F(Lights, NoDefaultShowsAcne) {
  Apply(
      R"({"nodes": {"wall": {"lookAt": [0, 0.3, -1]}, "hidden": {"position": [0, 0, -9], "mesh": {"box": {}}}}})");
  for (const std::string light : {R"("type": "directional", "intensity": 4)", R"("intensity": 30)",
                                  R"("type": "spot", "intensity": 30)"}) {
    const std::string place = R"("position": [-3, 0, 2], "lookAt": [1, 0, 0])";
    const Sight plain = Under(light, place);
    for (const std::string shadow :
         {R"(, "shadow": {})", R"(, "shadow": {"filter": "soft", "contact": 0.5})"}) {
      const Sight shaded = Under(light + shadow, place);
      for (uint32_t i = 0; i < 100 * 200; ++i) {
        const glm::uvec2 pixel(i % 100, i / 100);
        ASSERT_NEAR(shaded.LightIn(pixel).g, plain.LightIn(pixel).g, 0.02)
            << light << shadow << " at " << i;
      }
    }
  }
}

TEST_F(Lights, SpotsAndPointsCastShadowsEveryWay) {
  Apply(R"({"nodes": {"posts": {"position": [0, 0, 0.5], "mesh": {"box": {"size": [0.3, 0.3, 0.3]}},
      "instances": {"positions": [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0.3, 0.3, 0]]}}}})");
  for (const std::string kind :
       {R"("type": "point")",
        R"("type": "spot", "innerConeDegrees": 68, "outerConeDegrees": 69)"}) {
    const Sight sight =
        Under(kind + R"(, "intensity": 40, "castShadows": true)", R"("position": [0, 0, 1])");
    for (const glm::dvec3& point :
         {glm::dvec3(2, 0, 0), {-2, 0, 0}, {0, 2, 0}, {0, -2, 0}, {0.7, 0.7, 0}})
      EXPECT_TRUE(sight.ShowsAt(point, 0)) << kind;
    EXPECT_TRUE(sight.ShowsAt({-1.4, -1.4, 0}, 0xffffff)) << kind;
  }
}

TEST_F(Lights, ContactShadowsComeFromWhatNoMapHas) {
  Apply(
      R"({"nodes": {"peg": {"position": [0, 0, 0.15], "castShadows": false, "mesh": {"box": {"size": [1, 1, 0.3]}}}}})");
  EXPECT_TRUE(UnderSun("").ShowsAt({0.62, 0, 0}, 0xffffff));
  const Sight sight = UnderSun(R"("contact": 0.6)");
  EXPECT_TRUE(sight.ShowsAt({0.62, 0, 0}, 0));
  EXPECT_TRUE(sight.ShowsAt({1.2, 0, 0}, 0xffffff));
}

TEST_F(Lights, ANodeCanCastOrReceiveNone) {
  AddCaster();
  for (const std::string shadow : {R"("castShadows": true)", R"("shadow": {})"}) {
    const auto shown = [&](bool casts, bool receives) {
      Commit(Edit()
                 .UpdateNode("caster", {.cast_shadows = casts})
                 .UpdateNode("wall", {.receive_shadows = receives}));
      return std::round(
          Under(R"("type": "directional", "intensity": 4.5, )" + shadow).LightAt({-1, 0, 0}).g);
    };
    EXPECT_EQ((std::array{shown(true, true), shown(false, true), shown(true, false)}),
              (std::array{0.0, 1.0, 1.0}))
        << shadow;
  }
}

TEST_F(Lights, AnOrthographicCameraHasTheSameLightsAndShadows) {
  AddCaster();
  Commit(Edit().UpdateNode("camera", {.camera = Camera{.orthographic_height = 10}}));
  EXPECT_TRUE(UnderSun(R"("cascades": 2)").ShowsAt({-1, 0, 0}, 0));
  EXPECT_TRUE(Under(R"("type": "directional", "intensity": 3, "castShadows": true)")
                  .ShowsAt({-1, 0, 0}, 0));
  EXPECT_TRUE(
      Under(R"("intensity": 1.5708)", R"("position": [3, 3, 1])").ShowsAt({3, 3, 0}, Grey(0.5), 2));
}

using Skies = SightTest;

TEST_F(Skies, AGradientHasItsColoursAndItsSunAndLightsTheScene) {
  const Sight sight = SeeWith(
      R"({"environment": {"sky": {"gradient": {"top": "#00f", "horizon": "#0f0", "bottom": "#f00"}, "sunDegrees": 10}},
      "nodes": {"camera": {"camera": {"fovDegrees": 170}}, "sun": {"lookAt": [-3, -3, 1], "light": {"type": "directional", "intensity": 0.2}}}})",
      {201, 201});
  EXPECT_TRUE(Shows(sight.image, 100, 0, 0x0000ff, 4));
  EXPECT_TRUE(Shows(sight.image, 30, 100, 0x00ff00, 12));
  EXPECT_TRUE(Shows(sight.image, 100, 200, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({3, 3, 4}, 0xffffff));
  const Sight lit = SeeWith(
      R"({"environment": {"sky": {"visible": false}}, "nodes": {"camera": {"camera": {"fovDegrees": 90}},
      "sun": {"visible": false}, "ball": {"mesh": {"sphere": {"radius": 2}}}}})");
  EXPECT_TRUE(lit.ShowsAt({4, 4, 0}, 0));
  EXPECT_GT(lit.LightAt({0, 1.6, 1.2}).b, 0.6);
  EXPECT_GT(lit.LightAt({0, -1.6, 1.2}).r, 0.6);
  EXPECT_TRUE(
      SeeWith(R"({"environment": {"sky": {"lights": false}}})").ShowsAt({0, 1.6, 1.2}, 0, 20))
      << "it has only the faint reflections";
}

TEST_F(Skies, ABoxTurnsAndCanBeExemptFromFog) {
  const Asset asset = Must(scene.Upload(Png(4, {0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff})));
  const auto with = [&](const Environment& environment) {
    return OnEvent(Edit().SetScene({.environment = environment}));
  };
  EXPECT_TRUE(with({.sky = Sky{Skybox{asset, 45}}}).ShowsAt({}, 0x0000ff, 20));
  EXPECT_TRUE(with({.sky = Sky{Skybox{asset, -45}, 0.5}}).ShowsAt({}, Grey(0.5) & 0xff00, 20));
  EXPECT_TRUE(with({.fog = Fog{.color = Rgb(0x804020)}}).ShowsAt({}, 0x804020));
  EXPECT_TRUE(with({.sky = Sky{.fog = false}}).ShowsAt({}, Grey(0.5) & 0xff00, 20));
  const Sky broken{Skybox{Must(scene.Upload("#?RADIANCE\n\n-Y 8 +X 8\nab"))}};
  EXPECT_FAILS(scene.Commit(Edit().SetScene({.environment = Environment{.sky = broken}})),
               "INVALID_ASSET", "sky.box.asset");
}

TEST_F(Skies, ALowSunReddensTheHorizonAndItsOwnLight) {
  Apply(R"({"environment": {"sky": {"atmosphere": {}, "sunDegrees": 0, "lights": false}},
            "nodes": {"ball": {"position": [-3, 0, 0], "mesh": {"sphere": {}}}}})");
  const auto under = [&](const glm::dvec3& way) {
    return OnEvent(Edit().SetNode(
        "sun", {.look_at = way, .light = Light{.type = LightType::kDirectional, .intensity = 3}}));
  };
  const Sight noon = under({0, -1, -0.3});
  const Sight dusk = under({0.5, -0.03, 1});
  EXPECT_GT(noon.LightAt({0, 4, 0}).b, 2.5 * noon.LightAt({0, 4, 0}).r);
  EXPECT_GT(noon.LightAt({0, 0.2, 0}).b, noon.LightAt({0, 0.2, 0}).r);
  EXPECT_GT(dusk.LightAt({0, 0.2, 0}).r, 2 * dusk.LightAt({0, 0.2, 0}).b);
  const glm::dvec3 late = under({0, -0.03, -1}).LightAt({-2.8, 0, 0.45});
  EXPECT_GT(late.r, 4 * late.b);
  EXPECT_GT(noon.LightAt({-3, 0.35, 0.35}).b, 0.7 * noon.LightAt({-3, 0.35, 0.35}).r);
}

TEST_F(Skies, EachPartOfTheAirHasItsEffect) {
  Apply(
      R"({"nodes": {"sun": {"lookAt": [0, -0.15, 1], "light": {"type": "directional", "intensity": 9}}}})");
  const auto with = [&](const Atmosphere& air, const glm::dvec3& point = {4, 4, 0}) {
    Commit(Edit().SetScene(
        {.environment = Environment{.sky = Sky{Skybox{Must(scene.Upload(FourColorPng()))}}}}));
    return OnEvent(Edit().SetScene({.environment = Environment{.sky = Sky{air}}})).LightAt(point);
  };
  const glm::dvec3 usual = with({});
  EXPECT_LT(with({.rayleigh = 0}).b, usual.b / 4);
  EXPECT_GT(with({.mie = 10}, {1, 1, 0}).r, 1.3 * with({.mie = 0}, {1, 1, 0}).r);
  EXPECT_LT(with({.ozone = 5}).g, 0.7 * usual.g);
  EXPECT_LT(with({.multiple_scattering = 0}).b, 0.85 * usual.b);
  EXPECT_GT(with({.ground_albedo = Rgb(0xff0000)}, {0, -4, 0}).r,
            0.2 + with({.ground_albedo = Rgb(0)}, {0, -4, 0}).r);
  EXPECT_LT(with({.altitude = 30'000}).b, usual.b / 4);
}

TEST_F(Skies, AirVeilsWhatIsFar) {
  Apply(
      R"({"materials": {"coal": {"baseColor": "#000"}}, "environment": {"sky": {"atmosphere": {}}},
      "nodes": {"camera": {"camera": {"far": 1e5, "near": 1}}, "near": {"position": [-2, 0, 0], "mesh": {"quad": {}, "material": "coal"}},
                "far": {"position": [0, 0, -2e4], "scale": [4e3, 4e3, 1], "mesh": {"quad": {}, "material": "coal"}}}})");
  const Sight sight = OnEvent();
  EXPECT_TRUE(sight.ShowsAt({-2, 0, 0}, 0));
  EXPECT_GT(sight.LightAt({0, 0, -2e4}).b, std::max(0.05, 1.5 * sight.LightAt({0, 0, -2e4}).r));
  EXPECT_TRUE(SeeWith(R"({"environment": {"sky": {"atmosphere": {"aerialPerspective": 0}}}})")
                  .ShowsAt({0, 0, -2e4}, 0));
}

TEST_F(Skies, AStillCanHaveATransparentBackground) {
  Apply(
      R"({"environment": {"sky": {}}, "materials": {"glass": {"baseColor": "#4080c080", "unlit": true}}})");
  Commit(
      Edit().SetNode("solid", Card("red", {-2, 0, 0})).SetNode("pane", Card("glass", {2, 0, 0})));
  for (const Post& post :
       {Post{}, Post{.fxaa = true, .msaa = 4}, Post{.taa = true, .sharpen = 0.1}}) {
    const Shot shot{
        100, 100,
        FreeCamera{.position = {0, 0, 5}, .lens = Camera{.fov_degrees = 90, .post = post}}};
    const Image image = Must(DecodeStill(Must(scene.Render({.shot = shot, .transparent = true}))));
    EXPECT_EQ(image.At(5, 5).a, 0);
    EXPECT_EQ(image.At(30, 50).a, 255);
    const auto glass = image.At(70, 50);
    EXPECT_LT(glm::distance(glm::dvec4(glass.r, glass.g, glass.b, glass.a),
                            glm::dvec4(0x40, 0x80, 0xc0, 0x80)),
              5);
  }
  EXPECT_FAILS(scene.Render({.codec = Codec::kJpeg, .transparent = true}), "INVALID_VALUE",
               "needs PNG or raw");
}

// A mirror at the origin faces the camera, and a red box is behind that.
class Probes : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Apply(
        R"({"environment": {"ambient": {"intensity": 0}}, "materials": {"chrome": {"metallic": 1, "roughness": 0}},
        "nodes": {"mirror": {"scale": [8, 8, 1], "mesh": {"quad": {}, "material": "chrome"}},
                  "behind": {"position": [0, 0, 8], "layers": 2, "mesh": {"box": {"size": [2, 2, 0.01]}, "material": "red"}},
                  "probe": {"position": [0, 0, 0.1], "probe": {}}}})");
  }
  Sight With(const Probe& probe) const {
    return OnEvent(Edit().UpdateNode("probe", {.probe = probe}));
  }
};

TEST_F(Probes, TheMirrorShowsTheObjectBehindTheCamera) {
  const Sight sight = OnEvent(
      Edit().SetNode("corner", {.position = {4, 4, 8}, .mesh = Mesh{Box{{2, 2, 0.01}}, "green"}}));
  EXPECT_TRUE(sight.ShowsAt({}, 0xff0000, 5));
  EXPECT_TRUE(sight.ShowsAt({2.5, 2.5, 0}, 0x00ff00, 5));
  EXPECT_TRUE(sight.ShowsAt({-2.5, 2.5, 0}, 0));
  // A true mirror shows it at 5/13 of its place.
  EXPECT_TRUE(With({.size = {40, 40, 15.8}, .parallax = true})
                  .ShowsAt({20 / 13.0, 20 / 13.0, 0}, 0x00ff00, 5));
  const double rough = OnEvent(Edit().UpdateMaterial("chrome", {.roughness = 0.5})).LightAt({}).r;
  EXPECT_TRUE(rough > 0.01 && rough < 0.5) << rough;
  EXPECT_TRUE(With({.layer_mask = 1}).ShowsAt({}, 0, 60));
}

TEST_F(Probes, ShapeSizeBlendAndPriorityPickOne) {
  Commit(Edit().UpdateNode("behind", {.scale = {50, 50, 1}}));
  const Sight box = With({.size = {4, 4, 4}});
  EXPECT_TRUE(box.ShowsAt({1.7, 1.7, 0}, 0xff0000, 5));
  EXPECT_TRUE(box.ShowsAt({2.3, 0, 0}, 0));
  const Sight ball = With({.shape = ProbeShape::kSphere, .blend = 1});
  EXPECT_TRUE(ball.ShowsAt({1.7, 1.7, 0}, 0));
  EXPECT_NEAR(ball.LightAt({1, 0, 0}).r, 0.48, 0.03);
  Commit(Edit()
             .UpdateNode("probe", {.probe = Probe{.blend = 0}})
             .SetNode("blind", {.probe = Probe{.layer_mask = 0}}));
  EXPECT_TRUE(OnEvent().ShowsAt({}, 0xff0000, 5)) << "the smaller";
  EXPECT_TRUE(With({.priority = -1}).ShowsAt({}, 0));
}

TEST_F(Probes, OnlyAViewKeepsAnOldCapture) {
  Commit(Edit().UpdateNode("probe", {.probe = Probe{.refresh = ProbeRefresh::kOnce}}));
  Player player = Play({.shot = {64, 64}, .stream = {.codecs = {Codec::kRaw}}});
  Must(player.Next());
  const auto after = [&](const Edit& edit) { return Must(player.WaitFor(Commit(edit))).ToImage(); };
  EXPECT_PIXEL(after(Edit().UpdateMaterial("red", {.base_color = Rgb(0x0000ff)})), 32, 32, 0xff0000,
               5);
  EXPECT_PIXEL(Render(), 32, 32, 0x0000ff, 5);
  Commit(Edit().UpdateNode("probe", {.probe = Probe{.refresh = ProbeRefresh::kAlways}}));
  after(Edit());
  EXPECT_PIXEL(after(Edit().UpdateMaterial("red", {.base_color = Rgb(0x00ff00)})), 32, 32, 0x00ff00,
               5);
}

}  // namespace

}  // namespace scenecast::test
