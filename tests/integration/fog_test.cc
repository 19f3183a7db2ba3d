// Fog against its formulas, at every pixel.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

constexpr glm::dvec3 kBack(0, 0, 1);
constexpr uint32_t kMist = 0x80c0e0;

class Fogged : public SightTest {
 protected:
  // Replaces the camera's fog.
  static Edit With(const Fog& fog, Edit edit = Edit()) {
    return edit.UpdateNode("camera", {.camera = Camera{.fog = fog}}, {"camera.fog"});
  }
  static Edit Floor(Edit edit) {
    return edit.SetNode("floor", {.mesh = Mesh{Plane{{200, 200}}, "red"}});
  }

  // Of a red surface, for the share of fog at each distance.
  static Sight::Formula RedIn(const Sight& sight, uint32_t fog,
                              const std::function<double(double)>& share) {
    return [=, eye = sight.eye()](const glm::dvec3& point) {
      return glm::mix(Linear(0xff0000), Linear(fog),
                      std::clamp(share(glm::distance(point, eye)), 0.0, 1.0));
    };
  }

  // Half of it lies between the stage's camera and the origin.
  const Fog half{.near = 0, .far = 10, .color = Rgb(kMist)};
};

TEST_F(Fogged, TheSkyTakesOnlyTheFogAlongItsRay) {
  Apply(
      R"({"environment": {"sky": {"gradient": {"top": "#00f", "horizon": "#00f", "bottom": "#00f"}}}})");
  const Sight mist =
      OnEvent(With({.density = 0.05, .color = Rgb(0xff0000), .height_falloff = 0.5}));
  // A ray that rises at 30 degrees passes through 1 / (falloff * sine) metres of it.
  EXPECT_NEAR(mist.LightAt({0, 5 * std::tan(M_PI / 6), 0}).r, 1 - std::exp(-0.05 * 4), 0.01);
  EXPECT_NEAR(OnEvent(With({.density = 2e-4, .color = Rgb(0xff0000)})).LightAt({}).r,
              1 - std::exp(-0.2), 0.01);
}

TEST_F(Fogged, EachModeFollowsItsFormulaByRadialDistance) {
  Commit(Floor(LookFrom({3, 4, 9}, {-5, 0, 0})));
  const std::vector<std::pair<Fog, std::function<double(double)>>> cases = {
      {{.near = 6, .far = 40}, [](double d) { return (d - 6) / 34; }},
      {{.density = 0.05}, [](double d) { return 1 - std::exp(-0.05 * d); }},
      {{.mode = FogMode::kExp2, .density = 0.04},
       [](double d) { return 1 - std::exp(-0.0016 * d * d); }},
      {{.mode = FogMode::kExp, .far = 60}, [](double d) { return 1 - std::pow(0.002, d / 60); }},
      {{.mode = FogMode::kExp2, .far = 60},
       [](double d) { return 1 - std::pow(0.002, d * d / 3600); }}};
  for (auto [fog, share] : cases) {
    fog.color = Rgb(kMist);
    const Sight sight = OnEvent(With(fog), {160, 90});
    EXPECT_TRUE(sight.Follows("floor", {}, kUp, RedIn(sight, kMist, share)));
    EXPECT_PIXEL(sight.image, 80, 0, 0);
  }
}

TEST_F(Fogged, HeightFogIsTheIntegralFromAboveInsideAndBelow) {
  Commit(Edit().SetNode("wall", Card("red", {0, 0, -12}, 200)));
  for (const double eye_height : {25.0, 2.0, 2.5, -6.0}) {
    for (const FogMode mode : {FogMode::kLinear, FogMode::kExp, FogMode::kExp2}) {
      const Fog fog{.mode = mode,
                    .near = 2,
                    .far = 50,
                    .density = 0.03,
                    .color = Rgb(kMist),
                    .height = 2,
                    .height_falloff = 0.2};
      const Sight sight = OnEvent(With(fog, LookFrom({1, eye_height, 5}, {0, 2, -12})), {61, 61});
      EXPECT_TRUE(sight.Follows("wall", {0, 0, -12}, kBack, [&](const glm::dvec3& point) {
        // By the midpoint rule, so that it shares no algebra with the shader.
        double d = 0;
        for (int i = 0; i < 200; ++i) {
          d += std::exp(-0.2 * (glm::mix(eye_height, point.y, (i + 0.5) / 200) - 2)) *
               glm::distance(point, sight.eye()) / 200;
        }
        const double share = mode == FogMode::kLinear
                                 ? std::clamp((d - 2) / 48, 0.0, 1.0)
                                 : 1 - std::exp(-std::pow(0.03 * d, mode == FogMode::kExp ? 1 : 2));
        return glm::mix(Linear(0xff0000), Linear(kMist), share);
      })) << eye_height;
    }
  }
}

TEST_F(Fogged, ExtremeHeightFogSaturatesAndNeverTurnsToNoise) {
  Commit(Edit().SetNode("wall", Card("red", {}, 200)));
  const Sight sight =
      OnEvent(With({.density = 1, .color = Rgb(kMist), .height = -2, .height_falloff = 1e6}));
  EXPECT_TRUE(sight.ShowsAt({0, -3, 0}, kMist));
  EXPECT_TRUE(sight.ShowsAt({0, -1, 0}, 0xff0000));
  EXPECT_TRUE(
      OnEvent(With({.density = 0, .height = 1e12, .height_falloff = 1e6})).ShowsAt({}, 0xff0000));
}

TEST_F(Fogged, WhatIsLeftOutFollowsTheClipPlanesAndTheBackground) {
  Commit(With({}, Floor(LookFrom({0, 4, 9}))));
  for (const auto& [far, sky] : {std::pair{30.0, 0x2040ff}, {70.0, 0xffff80}}) {
    const Sight sight = OnEvent(Edit()
                                    .UpdateNode("camera", {.camera = Camera{.near = 3, .far = far}})
                                    .SetScene({.environment = Environment{Rgb(sky)}}));
    EXPECT_TRUE(sight.Follows("floor", {}, kUp, RedIn(sight, sky, [far = far](double d) {
                                return (d - 3) / (far - 3);
                              })));
  }
}

TEST_F(Fogged, ItBelongsToTheCameraAndTheSceneGivesADefault) {
  Commit(Edit().SetNode("card", Card("red")).SetScene({.environment = Environment{.fog = half}}));
  const auto through = [](const Camera& lens) {
    return Shot{65, 65, FreeCamera{.position = {0, 0, 5}, .lens = lens}};
  };
  const StreamSettings raw{.codecs = {Codec::kRaw}};
  Player plain = Play({.shot = through({}), .stream = raw});
  Player own =
      Play({.shot = through({.fog = Fog{.far = 1, .color = Rgb(0x00ff00)}}), .stream = raw});
  Player off = Play({.shot = through({.fog = Fog{.enabled = false}}), .stream = raw});
  const Position position = Commit(Edit().SetNode("other", {}));
  EXPECT_PIXEL(Must(plain.WaitFor(position)).ToImage(), 32, 32,
               Srgb((Linear(0xff0000) + Linear(kMist)) / 2.0));
  EXPECT_PIXEL(Must(own.WaitFor(position)).ToImage(), 32, 32, 0x00ff00);
  EXPECT_PIXEL(Must(off.WaitFor(position)).ToImage(), 32, 32, 0xff0000);
  EXPECT_EQ(OnEvent(With(half)).still.info.lens.fog, half)
      << "a viewer that takes the camera over keeps its fog";
}

TEST_F(Fogged, EveryKindOfSurfaceTakesItUnlessItOptsOut) {
  const Asset model = Must(scene.Upload(SampleGltf().Glb()));
  const glm::dquat facing = Card("red").rotation.value();
  for (const bool fog : {true, false}) {
    const std::vector<Node> nodes = {
        {.mesh = Mesh{Box{{2, 2, 1e-3}}, "red", fog}},
        {.model = Model{.asset = model, .material = "red", .fog = fog}},
        {.mesh = Mesh{Box{{2, 2, 1e-3}}, "red", fog}, .instances = Instances{{0, 0, 0}}},
        {.billboard = Billboard{.material = "red", .fog = fog}},
        {.rotation = facing,
         .mesh = Mesh{Plane{}, "blue"},
         .decal = Decal{.material = "red", .fog = fog}},
        {.position = {-3, 0, 0},
         .trail = Trail{.material = "red", .width = 1, .end_color = Rgb(0xffffff), .fog = fog}}};
    for (const Node& node : nodes) {
      Commit(With(half)
                 .SetScene({.clock = ClockMode::kManual})
                 .SetNode("it", {})
                 .DeleteNode("it")
                 .SetNode("it", node));
      if (node.trail) Commit(Edit().UpdateNode("it", {.position = {3, 0, 0}}));
      EXPECT_TRUE(
          OnEvent().ShowsAt({}, Srgb(glm::mix(Linear(0xff0000), Linear(kMist), fog ? 0.5 : 0))))
          << FormatScene({.nodes = {{"it", node}}});
    }
  }
}

TEST_F(Fogged, LitAndEmittedLightAreFoggedAlike) {
  Commit(Edit()
             .SetScene({.environment = Environment{.ambient = Ambient{}}})
             .SetMaterial("lamp", {.base_color = Rgb(0x800000),
                                   .emissive = Rgb(0x00ff00),
                                   .emissive_intensity = 1.5})
             .SetNode("card", Card("lamp")));
  const glm::dvec3 lit = Linear(0x800000) + 1.5 * Linear(0x00ff00);
  EXPECT_TRUE(OnEvent(With(half)).ShowsAt({}, Srgb((lit + Linear(kMist)) / 2.0), 2));
  EXPECT_TRUE(OnEvent(With({.far = 1, .color = Rgb(kMist)})).ShowsAt({}, kMist));
}

TEST_F(Fogged, AlphaScalesItAndAdditiveSurfacesFadeToNothing) {
  Commit(With(half)
             .SetScene({.environment = Environment{Rgb(0x404040), Ambient{}}})
             .SetNode("card", Card("m"))
             .SetMaterial("m", {}));
  const glm::dvec3 behind = Linear(0x404040);
  const glm::dvec3 red = Linear(0xff0000);
  for (const bool unlit : {true, false}) {
    const auto shows = [&](BlendMode mode, float alpha, const glm::dvec3& wanted) {
      return OnEvent(
                 Edit().SetMaterial(
                     "m", {.base_color = Rgb(0xff0000, alpha), .unlit = unlit, .blend_mode = mode}))
          .ShowsAt({}, Srgb(wanted), 2);
    };
    Commit(With(half));
    EXPECT_TRUE(shows(BlendMode::kNormal, 0, behind)) << "a halo";
    EXPECT_TRUE(
        shows(BlendMode::kNormal, 0.25, glm::mix(behind, (red + Linear(kMist)) / 2.0, 0.25)));
    EXPECT_TRUE(shows(BlendMode::kAdditive, 1, behind + red / 2.0));
    EXPECT_TRUE(shows(BlendMode::kMultiply, 1, behind * (red + 1.0) / 2.0));
    Commit(With({.far = 1, .color = Rgb(kMist)}));
    EXPECT_TRUE(shows(BlendMode::kAdditive, 1, behind));
    EXPECT_TRUE(shows(BlendMode::kMultiply, 1, behind));
  }
}

TEST_F(Fogged, TheExampleSceneFadesIntoItsSky) {
  Commit(Edit().ClearScene());
  Apply(ReadSource("client-sdk/examples/scenes/fog.json"));
  const Sight sight = OnEvent(Edit(), {320, 180});
  EXPECT_TRUE(sight.ShowsAt({9, 3, -34}, 0xffa500)) << "the waypoint is exempt";
  EXPECT_EQ(sight.NodeAt({-30, 0, -50}), "ground");
  EXPECT_TRUE(sight.ShowsAt({-30, 0, -50}, 0xb8c4d0, 0));
  const Sight valley = OnEvent(Edit(), {320, 180, "valley"});
  const auto blue_at = [&](double y) {
    return valley.image.At(valley.PixelOf({4, y, -25.5}).x, valley.PixelOf({4, y, -25.5}).y).b;
  };
  EXPECT_GT(blue_at(0.3), blue_at(3.7) + 20) << "the mist lies low";
}

}  // namespace

}  // namespace scenecast::test
