// Lights and volumes in fog, against sums along each ray.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class LitFog : public SightTest {
 protected:
  static constexpr double kDensity = 0.08;
  static inline const Shot kShot{160, 160};

  // What a light gives a point: the way that it goes, and its lux.
  using Arrival = std::function<std::pair<glm::dvec3, double>(const glm::dvec3& point)>;

  // The camera looks at a black wall 10 metres away, through black fog.
  void SetUp() override {
    SetStage();
    Apply(R"({"materials": {"black": {"baseColor": "black", "unlit": true}}, "nodes": {"camera":
        {"camera": {"fog": {"density": 0.08, "color": "black", "scattering": 0.8, "anisotropy": 0.4}}}}})");
    Commit(Edit().SetNode("wall", Card("black", {0, 0, -5}, 40)));
  }

  // Single scattering, by the midpoint rule.
  static double Scattered(const glm::dvec3& eye, const glm::dvec3& end, const Arrival& light) {
    constexpr int kSteps = 2000;
    const glm::dvec3 way = glm::normalize(end - eye);
    const double step = glm::distance(eye, end) / kSteps;
    double sum = 0;
    for (int i = 0; i < kSteps; ++i) {
      const double along = (i + 0.5) * step;
      const auto [direction, lux] = light(eye + way * along);
      const double phase =
          (1 - 0.16) / (4 * M_PI * std::pow(1 + 0.16 + 0.8 * glm::dot(direction, way), 1.5));
      sum += 0.8 * kDensity * lux * phase * std::exp(-kDensity * along) * step;
    }
    return sum;
  }
  static Arrival Lamp(const glm::dvec3& place, double candelas) {
    return [=](const glm::dvec3& point) {
      return std::pair(glm::normalize(point - place),
                       candelas / glm::dot(point - place, point - place));
    };
  }

  // At pixels all over the picture, within that share of the brightest.
  static testing::AssertionResult Scatters(const Sight& sight, const Arrival& light, double share) {
    double brightest = 0;
    double worst = 0;
    for (uint32_t i = 0; i < 100; ++i) {
      const glm::uvec2 pixel = glm::uvec2(i % 10, i / 10) * 16U + 8U;
      const double wanted = Scattered(sight.eye(), sight.Hit(pixel, {0, 0, -5}, {0, 0, 1}), light);
      brightest = std::max(brightest, wanted);
      worst = std::max(worst, std::abs(sight.LightIn(pixel).g - wanted));
    }
    return testing::AssertionResult(brightest > 0.05 && worst <= share * brightest)
           << "off by " << worst << " where the brightest is " << brightest;
  }
};

TEST_F(LitFog, ASunAndALampFollowSingleScatteringWithItsForwardTerm) {
  const glm::dvec3 way = glm::normalize(glm::dvec3(1, -1, 3));
  EXPECT_TRUE(Scatters(
      SeeWith(R"({"nodes": {"light": {"lookAt": [1, -1, 3],
                                   "light": {"type": "directional", "intensity": 4}}}})",
              kShot),
      [&](const glm::dvec3&) { return std::pair(way, 4.0); }, 0.02));
  const Node lamp{.position = {0, 0, 0}, .light = Light{.intensity = 10, .fog_intensity = 2}};
  EXPECT_TRUE(Scatters(OnEvent(Edit().DeleteNode("light").SetNode("lamp", lamp), kShot),
                       Lamp({0, 0, 0}, 20), 0.04));
}

TEST_F(LitFog, ASpotMakesABeamThatAShadowAndATextureCut) {
  Apply(R"({"nodes": {"spot": {"position": [0, 7, 0], "lookAt": [0, 0, 0], "light":
      {"type": "spot", "intensity": 400, "innerConeDegrees": 20, "outerConeDegrees": 21}}}})");
  const auto beam = [](bool left_half) -> Arrival {
    return [=](const glm::dvec3& point) {
      const auto [way, lux] = Lamp({0, 7, 0}, 400)(point);
      const bool lit = -way.y > std::cos(glm::radians(20.5)) && (left_half || point.x > 0);
      return std::pair(way, lit ? lux : 0);
    };
  };
  EXPECT_TRUE(Scatters(OnEvent(Edit(), kShot), beam(true), 0.15));
  EXPECT_TRUE(Scatters(SeeWith(R"({"nodes": {"spot": {"light": {"castShadows": true}},
      "shade": {"position": [-1, 6.3, 0], "mesh": {"box": {"size": [2, 0.05, 1]}, "material": "black"}}}})",
                               kShot),
                       beam(false), 0.15));
  const Sight tinted =
      OnEvent(Edit().DeleteNode("shade").UpdateNode(
                  "spot", {.light = Light{.texture = Must(scene.Upload(Png(1, {0x00ff00ff})))}}),
              kShot);
  EXPECT_TRUE(Scatters(tinted, beam(true), 0.15));
  EXPECT_EQ(tinted.LightAt({}).r, 0);
}

TEST_F(LitFog, AProfileAndARectangleShapeTheirLight) {
  // From 300 candela along its axis, down to none at 60 degrees.
  const Asset profile =
      Must(scene.Upload("TILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 1\n0 60\n0\n300 0"));
  const Node lamp{.position = {0, 7, 0}, .look_at = {0, 0, 0}, .light = Light{.ies = profile}};
  const auto profiled = [](const glm::dvec3& point) {
    const auto [way, lux] = Lamp({0, 7, 0}, 300)(point);
    return std::pair(way, lux * std::max(1 - std::acos(-way.y) / (M_PI / 3), 0.0));
  };
  EXPECT_TRUE(Scatters(OnEvent(Edit().SetNode("lamp", lamp), kShot), profiled, 0.08));

  const Node panel{
      .position = {0, 2, 0},
      .light = Light{.type = LightType::kRectangle, .intensity = 150, .size = glm::dvec2(4, 3)}};
  // Its radiance times its solid angle. The fog takes all of that to come from its middle.
  const auto rectangle = [](const glm::dvec3& point) {
    const double below = 2 - point.y;
    double angle = 0;
    for (const double x : {2 - point.x, 2 + point.x}) {
      for (const double z : {1.5 - point.z, 1.5 + point.z})
        angle += std::atan(x * z / (below * std::hypot(x, below, z)));
    }
    return std::pair(glm::normalize(point - glm::dvec3(0, 2, 0)), below > 0 ? 150 * angle / 12 : 0);
  };
  EXPECT_TRUE(Scatters(OnEvent(Edit().SetNode("lamp", panel, {"light"}), kShot), rectangle, 0.15));
}

TEST_F(LitFog, ASunsShadowLeavesAShaft) {
  EXPECT_TRUE(Scatters(
      SeeWith(R"({"nodes": {
      "sun": {"lookAt": [0, -1, 0], "light": {"type": "directional", "intensity": 20, "castShadows": true}},
      "roof": {"position": [0, 12, 2.5], "mesh": {"box": {"size": [40, 0.1, 7]}, "material": "black"}}}})",
              kShot),
      [](const glm::dvec3& point) { return std::pair(-kUp, point.z < -1 ? 20.0 : 0); }, 0.05));
}

TEST_F(LitFog, BlendedSurfacesAndParticlesTakeTheLightUpToTheirOwnDepth) {
  const Sight sight = SeeWith(R"({
      "materials": {"glass": {"baseColor": [0, 0, 0, 0.5], "unlit": true}},
      "nodes": {"sun": {"lookAt": [0, -1, 0], "light": {"type": "directional", "intensity": 20}},
        "pane": {"position": [-1, 0, 2], "mesh": {"box": {"size": [1, 1, 1e-4]}, "material": "glass"}},
        "puff": {"position": [1, 0, 2], "emitter": {"bursts": [{"count": 1}], "color": "black",
                 "alpha": 0.5, "lit": false, "frame": {"names": ["square"]}, "lifespan": 1000, "prewarm": 0.1}}}})",
                              kShot);
  const auto sun = [](const glm::dvec3&) { return std::pair(-kUp, 20.0); };
  for (const glm::dvec3 place : {glm::dvec3(-1, 0, 2), {1, 0, 2}}) {
    const glm::dvec3 behind = sight.Hit(sight.PixelOf(place), {0, 0, -5}, {0, 0, 1});
    EXPECT_NEAR(sight.LightAt(place).g,
                (Scattered(sight.eye(), place, sun) + Scattered(sight.eye(), behind, sun)) / 2,
                0.01);
  }
}

TEST_F(LitFog, AVolumeAddsOrRemovesTheDensityAlongEachChord) {
  Apply(R"({"nodes": {"camera": {"camera": {"fog": {"color": "white", "scattering": 0}}}}})");
  const std::pair<FogVolume, double> depths[] = {
      {{.size = {4, 4, 3}, .density = 0.2}, 0.8 + 0.6},
      {{.shape = FogShape::kSphere, .size = {6, 6, 2}, .density = 0.5}, 0.8 + 1},
      {{.size = {3, 3, 6}, .density = -0.05}, 0.8 - 0.3},
      {{.size = {3, 3, 6}, .density = -9}, 0.08 * 4},
      {{.size = {4, 4, 4}, .density = 0.2, .blend = 1}, 0.8 + 0.4}};
  for (const auto& [volume, depth] : depths) {
    const Sight sight =
        OnEvent(Edit().SetNode("cloud", {.fog_volume = volume}, {"fog_volume"}), kShot);
    EXPECT_NEAR(sight.LightAt({}).g, 1 - std::exp(-depth), 0.025) << depth;
    const glm::dvec3 corner(-9, -9, -5);
    EXPECT_NEAR(sight.LightAt(corner).g, 1 - std::exp(-0.08 * glm::distance(corner, sight.eye())),
                0.01);
  }
}

TEST_F(LitFog, DenseWhiteFogOverWhiteIsWhiteEverywhere) {
  Commit(LookFrom({0, 2, 7}).DeleteNode("wall").UpdateNode("camera", {}, {"camera.fog"}));
  const Sight sight = SeeWith(R"({"environment": {"background": "white"},
      "materials": {"white": {"unlit": true}},
      "nodes": {"floor": {"mesh": {"plane": {"size": [40, 40]}, "material": "white"}},
        "layer": {"fogVolume": {"size": [60, 0.6, 60], "density": 4, "color": "white"}},
        "block": {"position": [0, 1, 0], "fogVolume": {"size": [2, 2, 2], "density": 50, "color": "white"}}}})",
                              kShot);
  EXPECT_GE(std::ranges::min(sight.image.rgba), 252);
}

TEST_F(LitFog, NoiseDriftsOnTheClockAndAStillNeedsNoEarlierFrame) {
  const Sight first = SeeWith(R"({"clock": "manual", "nodes": {"mist": {"fogVolume":
      {"size": [30, 30, 1], "color": "white", "noise": {"size": 2, "velocity": [1, 0, 0]}}}}})");
  EXPECT_EQ(OnEvent().image.rgba, first.image.rgba);
  const Sight later = OnEvent(Edit().Step(1));
  double moved = 0;
  double stayed = 0;
  for (int i = 0; i < 9; ++i) {
    const glm::dvec3 point(-0.5, i - 4, 0);
    moved += std::abs(later.LightAt(point + glm::dvec3(1, 0, 0)).g - first.LightAt(point).g);
    stayed += std::abs(later.LightAt(point).g - first.LightAt(point).g);
  }
  EXPECT_LT(moved, stayed / 4);
}

TEST_F(LitFog, TooManyVolumesAreRefused) {
  Edit many;
  for (int i = 0; i <= 64; ++i) many.SetNode(std::to_string(i), {.fog_volume = FogVolume{}});
  EXPECT_FAILS(scene.Commit(many), "LIMIT_EXCEEDED", "max_fog_volumes");
}

}  // namespace
}  // namespace scenecast::test
