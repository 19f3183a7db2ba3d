// Lights with photometric files, and rectangles.

#include <numbers>

#include <fmt/core.h>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

// A white wall at Z = 0 fills the picture.
class Luminaires : public SightTest {
 protected:
  static constexpr double kPi = std::numbers::pi;
  // For the horizontal angles 0, 90, 180 and 270, at the vertical angles 0, 30, 60 and 90.
  static constexpr double kCandelas[4][4] = {
      {400, 500, 900, 0}, {400, 300, 100, 0}, {400, 100, 2, 0}, {400, 700, 1500, 300}};

  void SetUp() override {
    SetStage();
    Apply(R"({"environment": {"ambient": {"intensity": 0}},
              "nodes": {"wall": {"scale": [40, 40, 1], "mesh": {"quad": {}}}}})");
  }

  Asset Profile() const {
    std::string file =
        "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 4 5 1 2 0 0 0\n1 1 9\n0 30 60 90\n0 90 180 270 360\n";
    for (int plane = 0; plane < 5; ++plane) {
      for (const double value : kCandelas[plane % 4]) file += fmt::format("{} ", value);
    }
    return Must(scene.Upload(file));
  }
  // `way` is in the light's axes.
  static double CandelasAlong(const glm::dvec3& way) {
    const double row = std::atan2(std::hypot(way.x, way.y), -way.z) / (kPi / 6);
    const double plane = std::fmod(std::atan2(way.y, way.x) / (kPi / 2) + 4, 4);
    const auto in_plane = [&](int number) {
      const double* values = kCandelas[number % 4] + static_cast<int>(row);
      return std::lerp(values[0], values[1], glm::fract(row));
    };
    if (row >= 3) return 0;
    return std::lerp(in_plane(static_cast<int>(plane)), in_plane(static_cast<int>(plane) + 1),
                     glm::fract(plane));
  }

  // Sums what `weight` makes of the lux from each small piece of a rectangle, and the way to it.
  static double OverRectangle(const Node& lamp, const glm::dvec3& point, int steps,
                              const std::function<double(const glm::dvec3&)>& weight) {
    const glm::dquat turn = lamp.rotation.value_or(glm::dquat(1, 0, 0, 0));
    double sum = 0;
    for (int i = 0; i < steps * steps; ++i) {
      const glm::dvec2 share = (glm::dvec2(i % steps, i / steps) + 0.5) / double(steps) - 0.5;
      const glm::dvec3 way =
          *lamp.position + turn * glm::dvec3(share * *lamp.light->size, 0) - point;
      const glm::dvec3 unit = glm::normalize(way);
      if (unit.z > 0)
        sum += std::max(glm::dot(turn * glm::dvec3(0, 0, 1), unit), 0.0) / glm::dot(way, way) *
               weight(unit);
    }
    return sum * *lamp.light->intensity / (steps * steps);
  }
  static Node Rectangle(const glm::dvec3& position, double degrees_about_y, const glm::dvec2& size,
                        float candelas) {
    return {.position = position,
            .rotation = glm::angleAxis(glm::radians(degrees_about_y), kUp),
            .light = Light{.type = LightType::kRectangle, .intensity = candelas, .size = size}};
  }
};

TEST_F(Luminaires, AProfileGivesItsFilesCandelasInEachDirection) {
  const glm::dvec3 place(0.3, -0.2, 2);
  const glm::dquat turn = glm::angleAxis(0.3, glm::normalize(glm::dvec3(1, 1, 4)));
  // A spot's texture shares the atlas with it.
  const Light other{.type = LightType::kSpot, .texture = Must(scene.Upload(FourColorPng()))};
  const Sight sight =
      OnEvent(Edit()
                  .SetNode("lamp", {.position = place,
                                    .rotation = turn,
                                    .light = Light{.intensity = 0.015, .ies = Profile()}})
                  .SetNode("behind", {.position = {0, 0, -1}, .light = other}));
  EXPECT_TRUE(sight.Follows("wall", {}, {0, 0, 1}, [&](const glm::dvec3& point) {
    const double lux = 0.015 * CandelasAlong(glm::inverse(turn) * (point - place)) * place.z /
                       std::pow(glm::distance(point, place), 3);
    return glm::dvec3(lux / kPi);
  }));
}

TEST_F(Luminaires, AProfileKeepsItsFaintValuesAndASpotsConeCutsIt) {
  // 2 candela is a 750th of the most.
  const glm::dvec3 faint(-std::sqrt(3), 0, 0);
  const Light light{.intensity = 1, .ies = Profile()};
  const Sight sight =
      OnEvent(LookFrom({faint.x, 0, 0.05}, faint)
                  .SetNode("lamp", {.position = {0, 0, 1}, .light = light})
                  .UpdateNode("camera", {.camera = Camera{.fov_degrees = 1, .near = 0.01}}));
  EXPECT_TRUE(sight.ShowsAt(faint, Grey(2 * 0.5 / 4 / kPi)));
  EXPECT_TRUE(SeeWith(R"({"nodes": {"lamp": {"light": {"type": "spot"}}}})").ShowsAt(faint, 0));
}

TEST_F(Luminaires, BadProfilesAndSizesAreRefused) {
  const auto with = [&](const Light& light) {
    return scene.Commit(Edit().SetNode("lamp", {.light = light}));
  };
  EXPECT_FAILS(with({.ies = Must(scene.Upload("IESNA91\nTILT=NONE\n1 1 x"))}), "INVALID_ASSET",
               R"(light.ies: line 3: "x" is not a number)");
  EXPECT_FAILS(with({.type = LightType::kDirectional, .ies = Profile()}), "INVALID_VALUE",
               "light.ies is set");
  EXPECT_FAILS(with({.intensity = 1e8, .ies = Profile()}), "OUT_OF_RANGE", "1500 candela");
  EXPECT_FAILS(with({.size = glm::dvec2(1)}), "INVALID_VALUE", "only a rectangle");
}

TEST_F(Luminaires, ARectangleLightsTheWallBelowItAsItsFormFactorSays) {
  const Sight sight = OnEvent(Edit().SetNode("lamp", Rectangle({0, 0, 1}, 0, {4, 2}, 7)));
  // Of a parallel rectangle that has one corner above the point.
  const auto corner = [](const glm::dvec2& sides) {
    const glm::dvec2 root = glm::sqrt(1.0 + sides * sides);
    return (sides.x / root.x * std::atan(sides.y / root.x) +
            sides.y / root.y * std::atan(sides.x / root.y)) /
           (2 * kPi);
  };
  EXPECT_TRUE(sight.Follows("wall", {}, {0, 0, 1}, [&](const glm::dvec3& point) {
    double factor = 0;
    for (const double x : {-1, 1}) {
      for (const double y : {-1, 1}) factor += corner({2 + x * point.x, 1 + y * point.y});
    }
    return glm::dvec3(7.0 / 8 * factor);
  }));
}

TEST_F(Luminaires, ARectangleMayCrossTheHorizonOrBeTinyAndIsDarkBehind) {
  for (const Node& lamp :
       {Rectangle({3.03, 0, 0.5}, 90, {3, 2}, 10), Rectangle({0, 1, 3}, 20, {1e-3, 1e-3}, 20)}) {
    const Sight sight = OnEvent(Edit().SetNode("lamp", lamp));
    for (double x = -4.5; x < 5; ++x) {
      for (const double y : {-3.0, 0.3, 1.5}) {
        const glm::dvec3 point = sight.Hit(sight.PixelOf({x, y, 0}), {}, {0, 0, 1});
        const double lux =
            OverRectangle(lamp, point, 60, [](const glm::dvec3& way) { return way.z; });
        EXPECT_TRUE(sight.ShowsAt(point, Grey(lux / kPi), 2)) << x << " " << y;
      }
    }
  }
}

TEST_F(Luminaires, ASmoothMetalReflectsARectangleAsGgxDoes) {
  const Node lamp = Rectangle({1, 0.5, 2}, 15, {2.5, 1.5}, 2);
  for (const float roughness : {0.15F, 0.3F}) {
    const Sight sight = OnEvent(Edit()
                                    .SetMaterial("metal", {.metallic = 1, .roughness = roughness})
                                    .UpdateNode("wall", {.mesh = Mesh{.material = "metal"}})
                                    .SetNode("lamp", lamp));
    const double square = std::pow(roughness, 4);
    double brightest = 0;
    double worst = 0;
    for (uint32_t i = 0; i < 100; ++i) {
      const glm::uvec2 pixel = glm::uvec2(i % 10, i / 10) * 5U + glm::uvec2(33, 25);
      const glm::dvec3 point = sight.Hit(pixel, {}, {0, 0, 1});
      const glm::dvec3 view = glm::normalize(sight.eye() - point);
      const double wanted = OverRectangle(lamp, point, 60, [&](const glm::dvec3& way) {
        const double facets =
            square /
            (kPi * std::pow(std::pow(glm::normalize(way + view).z, 2) * (square - 1) + 1, 2));
        const auto masked = [&](double cosine) {
          return std::sqrt(std::lerp(cosine * cosine, 1.0, square));
        };
        return facets * way.z * 0.5 / (way.z * masked(view.z) + view.z * masked(way.z));
      });
      brightest = std::max(brightest, wanted);
      worst = std::max(worst, std::abs(sight.LightIn(pixel).g - wanted));
    }
    EXPECT_LT(worst, 0.02 * brightest) << roughness;
  }
}

// GGX alone would not do, since the renderer adds what a rough metal's facets reflect twice.
TEST_F(Luminaires, ARoughMetalReflectsARectangleAsItDoesAGridOfLamps) {
  std::string angles;
  std::string cosines;
  for (int degrees = 0; degrees <= 90; degrees += 5) {
    angles += fmt::format("{} ", degrees);
    cosines += fmt::format("{} ", std::cos(degrees * kPi / 180));
  }
  const Asset cosine =
      Must(scene.Upload("TILT=NONE\n1 -1 1 19 1 1 2 0 0 0\n1 1 1\n" + angles + "0 " + cosines));
  Edit setup = Edit()
                   .SetMaterial("metal", {.metallic = 1, .roughness = 0.5})
                   .UpdateNode("wall", {.mesh = Mesh{.material = "metal"}})
                   .SetNode("lamp", {})
                   .SetNode("panel", {.parent = "lamp", .light = Rectangle({}, 0, {2, 1}, 3).light})
                   .SetNode("grid", {.parent = "lamp"});
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 5; ++column) {
      setup.SetNode(fmt::format("{}-{}", row, column),
                    {.parent = "grid",
                     .position = glm::dvec3((column - 2) * 0.4, (row - 1) / 3.0, 0),
                     .light = Light{.intensity = 3.0F / 15, .ies = cosine}});
    }
  }
  Commit(setup);
  for (const auto& [degrees, bound] : {std::pair(20, 0.04), {45, 0.08}, {75, 0.28}}) {
    const glm::dvec3 eye(0, -6 * std::sin(degrees * kPi / 180), 6 * std::cos(degrees * kPi / 180));
    Commit(LookFrom(eye).UpdateNode(
        "lamp", {.position = eye * glm::dvec3(0, -0.5, 0.5), .look_at = glm::dvec3(0)}));
    const auto lit_by = [&](const char* shown, const char* hidden) {
      return OnEvent(
          Edit().UpdateNode(shown, {.visible = true}).UpdateNode(hidden, {.visible = false}));
    };
    const Sight panel = lit_by("panel", "grid");
    const Sight grid = lit_by("grid", "panel");
    double brightest = 0;
    double worst = 0;
    for (uint32_t i = 0; i < 100 * 100; ++i) {
      const glm::uvec2 pixel(i % 100, i / 100);
      brightest = std::max(brightest, grid.LightIn(pixel).g);
      worst = std::max(worst, std::abs(panel.LightIn(pixel).g - grid.LightIn(pixel).g));
    }
    RecordProperty(fmt::format("error_at_{}", degrees), fmt::format("{:.3}", worst / brightest));
    EXPECT_LT(worst, bound * brightest) << degrees;
  }
}

TEST_F(Luminaires, ACoatLeavesNoDarkPatchUnderARectangle) {
  const Sight bare = SeeWith(R"({"materials": {"paint": {"roughness": 0.7}}, "nodes": {
      "wall": {"visible": false},
      "ball": {"mesh": {"sphere": {"radius": 0.7}, "material": "paint"}},
      "camera": {"camera": {"fovDegrees": 18}},
      "lamp": {"position": [0.4, 2, 2.6], "lookAt": [2.4, -1, 0],
               "light": {"type": "rectangle", "size": [3, 1.5], "intensity": 25}}}})");
  const Sight coated =
      SeeWith(R"({"materials": {"paint": {"clearcoat": 1, "clearcoatRoughness": 0.05}}})");
  EXPECT_GT(bare.LightAt({0, 0, 0.7}).g, 0.2);
  for (uint32_t i = 0; i < 100 * 100; ++i) {
    const glm::uvec2 pixel(i % 100, i / 100);
    ASSERT_GT(coated.LightIn(pixel).g, 0.85 * bare.LightIn(pixel).g - 0.02) << i;
  }
}

TEST_F(Luminaires, ARectanglesPenumbraGoesOnPastTheEdgeOfAShadowMap) {
  // Two faces of its cube meet at X = 2, and a point light's shadow would end at 1.8.
  const Node lamp = Rectangle({0, 0, 2}, 0, {2, 2}, 20);
  const double open = OnEvent(Edit().SetNode("lamp", lamp)).LightAt({2.05, 0, 0}).g;
  const Sight sight = SeeWith(R"({"nodes": {"lamp": {"light": {"castShadows": true}},
      "caster": {"position": [0, 0, 1], "mesh": {"box": {"size": [1.8, 3, 0.01]}}}}})");
  EXPECT_LT(sight.LightAt({2.05, 0, 0}).g, 0.9 * open);
  EXPECT_GT(sight.LightAt({2.05, 0, 0}).g, 0.5 * open);
}

TEST_F(Luminaires, BothCastShadows) {
  Apply(
      R"({"nodes": {"caster": {"position": [-1, 0, 1], "mesh": {"box": {"size": [1, 1, 0.1]}}}}})");
  Node profiled{.position = {0, 0, 2}, .light = Light{.intensity = 0.2, .ies = Profile()}};
  for (Node lamp : {Rectangle({0, 0, 2}, 0, {0.3, 0.3}, 20), profiled}) {
    EXPECT_GT(OnEvent(Edit().SetNode("lamp", lamp, {"light"})).LightAt({-2.2, 0, 0}).g, 0.1);
    lamp.light->cast_shadows = true;
    EXPECT_LT(OnEvent(Edit().SetNode("lamp", lamp)).LightAt({-2.2, 0, 0}).g, 0.01);
  }
}

}  // namespace
}  // namespace scenecast::test
