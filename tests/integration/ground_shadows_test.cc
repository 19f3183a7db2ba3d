// Ground shadows against their formula, on an unlit white floor.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

constexpr glm::dvec3 kX(1, 0, 0);
constexpr glm::dvec3 kZ(0, 0, 1);

// The light that is left at a point, under an ellipse with these half axes.
glm::dvec3 Shaded(const glm::dvec3& point, const glm::dvec3& center, double opacity,
                  const glm::dvec3& first = kX, const glm::dvec3& second = kZ) {
  const double radii = std::hypot(glm::dot(point - center, first) / glm::dot(first, first),
                                  glm::dot(point - center, second) / glm::dot(second, second));
  return glm::dvec3(1 - opacity * (1 - glm::smoothstep(0.5, 1.5, radii)));
}

class Shadowed : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(LookFrom({1, 5, 4})
               .SetMaterial("white", {.unlit = true})
               .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}, "white"}}));
  }

  // A ball of radius 1 with this shadow and no other.
  static Edit Ball(const glm::dvec3& position, const GroundShadow& shadow) {
    return Edit().SetNode(
        "ball", {.position = position, .mesh = Mesh{Sphere{1}, "red"}, .ground_shadow = shadow},
        {"ground_shadow"});
  }
  testing::AssertionResult FloorAfter(const Edit& edit, const Sight::Formula& formula) const {
    return OnEvent(edit).Follows("floor", {}, kUp, formula);
  }
  static Sight::Formula Ellipse(const glm::dvec3& center, double opacity,
                                const glm::dvec3& first = kX, const glm::dvec3& second = kZ) {
    return [=](const glm::dvec3& point) { return Shaded(point, center, opacity, first, second); };
  }

  const Sight::Formula clear = Ellipse({}, 0);
};

TEST_F(Shadowed, ItIsASoftEllipseOfTheFootprintOnAnyKindOfFloor) {
  using Floor = decltype(GroundShadow::floor);
  for (const Floor& floor : {Floor(0.0), Floor(glm::dvec3(7, 0, 7)), Floor(Drape{}), Floor()}) {
    EXPECT_TRUE(FloorAfter(Ball({-1, 1, 0}, {.floor = floor}), Ellipse(-kX, 0.5))) << floor.index();
    EXPECT_TRUE(FloorAfter(Ball({0, 1, 0}, {.floor = floor, .opacity = 0.8, .scale = 2}),
                           Ellipse({}, 0.8, 2.0 * kX, 2.0 * kZ)));
    EXPECT_TRUE(FloorAfter(Ball({0, 3, 0}, {.floor = floor, .opacity = 0.8}),
                           Ellipse({}, 0.8 * (1 - 2.0 / 8))));
    EXPECT_TRUE(FloorAfter(Ball({0, 2, 0}, {.floor = floor, .fade_height = 2}), Ellipse({}, 0.25)));
    EXPECT_TRUE(FloorAfter(Ball({0, 3.5, 0}, {.floor = floor, .fade_height = 2}), clear));
    EXPECT_TRUE(FloorAfter(Ball({0, 1, 0}, {.floor = floor, .scale = 0}), clear));
    const glm::dquat turn = glm::angleAxis(0.6, kUp);
    EXPECT_TRUE(FloorAfter(
        Ball({0, 0.5, 0}, {.floor = floor})
            .UpdateNode("ball", {.rotation = turn, .scale = {2, 0.5, 1}, .opacity = 0.5}),
        Ellipse({}, 0.25, turn * kX * 2.0, turn * kZ)));
    Commit(Edit().DeleteNode("ball"));
  }
}

TEST_F(Shadowed, OffsetIsInRadiiAndStretchIsClampedAndFades) {
  const glm::dvec3 along = glm::normalize(glm::dvec3(-1, 0, -1));
  const glm::dvec3 across = glm::cross(along, kUp);
  GroundShadow shadow{.floor = 0.0,
                      .opacity = 0.9,
                      .scale = 0.5,
                      .aim = glm::dvec3(-3, -2, -3),
                      .offset = 3,
                      .stretch = 2};
  EXPECT_TRUE(FloorAfter(Ball({0, 1, 0}, shadow),
                         Ellipse(along * 1.5, 0.9 / std::sqrt(2), along, across / 2.0)));
  shadow.stretch = 9;
  EXPECT_TRUE(
      FloorAfter(Ball({0, 1, 0}, shadow), Ellipse(along * 1.5, 0.3, along * 1.5, across / 2.0)));
}

TEST_F(Shadowed, ItFollowsItsLightAsThatMoves) {
  Commit(Ball({0, 1, 0}, {.floor = 0.0, .aim = "sun", .offset = 2})
             .SetNode("rig", {})
             .SetNode("sun", {.parent = "rig",
                              .look_at = {1, -1, 0},
                              .light = Light{LightType::kDirectional}}));
  EXPECT_TRUE(FloorAfter(Edit(), Ellipse(2.0 * kX, 0.5)));
  EXPECT_TRUE(
      FloorAfter(Edit().UpdateNode("rig", {.rotation = glm::angleAxis(glm::pi<double>(), kUp)}),
                 Ellipse(-2.0 * kX, 0.5)));
  EXPECT_TRUE(FloorAfter(Edit().UpdateNode("sun", {.look_at = {0, -1, 0}}), Ellipse({}, 0.5)))
      << "overhead";
  EXPECT_TRUE(FloorAfter(
      Edit().UpdateNode("sun", {.position = {0, 4, 5}, .light = Light{LightType::kPoint}}),
      Ellipse(2.0 * kZ, 0.5)));
  EXPECT_FAILS(scene.Commit(Edit().DeleteNode("sun")), "IN_USE", "ground_shadow.light");
}

TEST_F(Shadowed, ItLiesOnASlopeAndFadesAlongItsNormal) {
  const glm::dquat tilt = glm::angleAxis(0.5, kZ);
  const glm::dvec3 normal = tilt * kUp;
  Commit(LookFrom({-2, 5, 5}).UpdateNode("floor", {.rotation = tilt}));
  for (const double sign : {1.0, -3.0}) {
    EXPECT_TRUE(
        OnEvent(Ball(normal * 3.0, {.floor = tilt * kX * 9.0, .ground_normal = normal * sign}))
            .Follows("floor", {}, normal, Ellipse({}, 0.5 * (1 - 2.0 / 8), tilt * kX)))
        << "a normal that points into the ground does as well";
  }
  EXPECT_TRUE(OnEvent(Ball({0, 2, 0}, {.floor = 0.0, .ground_normal = normal}))
                  .Follows("floor", {}, normal,
                           Ellipse({}, 0.5 * (1 - (2 * normal.y - 1) / 8), tilt * kX)));
}

TEST_F(Shadowed, AFloorThatIsNamedTooHighDrawsNoRing) {
  for (const double floor : {0.6, 1.0, 1.5, 1.95}) {
    const Sight sight = OnEvent(Ball({0, 1, 0}, {.floor = floor, .scale = 2}));
    EXPECT_TRUE(sight.Follows("floor", {}, kUp, Ellipse({}, 0.5, 2.0 * kX, 2.0 * kZ))) << floor;
    EXPECT_TRUE(sight.Follows("ball", {}, kUp, [](const glm::dvec3&) { return kX; }));
  }
  EXPECT_TRUE(
      FloorAfter(Ball({}, {.floor = 0.0, .scale = 2}), Ellipse({}, 0.5, 2.0 * kX, 2.0 * kZ)))
      << "it really is half sunk";
}

TEST_F(Shadowed, ItShowsOnBlendedWater) {
  EXPECT_TRUE(
      FloorAfter(Ball({1, 1, -1}, {.floor = 0.0}).UpdateNode("floor", {.opacity = 0.9}),
                 [](const glm::dvec3& point) { return 0.9 * Shaded(point, kX - kZ, 0.5); }));
}

TEST_F(Shadowed, TheSceneDefaultSkipsWhatIsFlatAndNodesOverrideIt) {
  Commit(Edit()
             .SetNode("ball", {.position = {0, 1, 0}, .mesh = Mesh{Sphere{1}, "red"}})
             .SetNode("rug", {.position = {-3, 0.1, 0}, .mesh = Mesh{Plane{{2, 2}}, "blue"}})
             .SetMaterial("glow", {.base_color = Rgb(0), .blend_mode = BlendMode::kAdditive})
             .SetNode("glow", {.position = {3, 0.5, 0}, .mesh = Mesh{Box{}, "glow"}})
             .SetNode("ramp", {.position = {0, 0.4, -3},
                               .rotation = glm::angleAxis(0.3, kZ),
                               .mesh = Mesh{Plane{{2, 2}}, "blue"}}));
  EXPECT_TRUE(FloorAfter(Edit(), clear)) << "off until asked for";
  const GroundShadow fallback{.floor = 0.0, .opacity = 0.9, .fade_height = 1e6};
  EXPECT_TRUE(FloorAfter(Edit().SetScene({.environment = Environment{.ground_shadow = fallback}}),
                         Ellipse({}, 0.9)));
  EXPECT_TRUE(FloorAfter(Ball({0, 1, 0}, {.scale = 2}), Ellipse({}, 0.9, 2.0 * kX, 2.0 * kZ)));
  EXPECT_TRUE(FloorAfter(
      Ball({0, 1, 0}, {.enabled = false}).UpdateNode("rug", {.ground_shadow = GroundShadow{}}),
      Ellipse(-3.0 * kX, 0.9)));
}

TEST_F(Shadowed, ItFogsWithTheFloorThoughItsCasterIsExempt) {
  Commit(Edit().UpdateNode(
      "camera", {.camera = Camera{.fog = Fog{.near = 0, .far = 12, .color = Rgb(0x4080ff)}}}));
  for (const GroundShadow& shadow :
       {GroundShadow{.floor = 0.0, .scale = 2}, GroundShadow{.scale = 2}}) {
    const Sight sight =
        OnEvent(Ball({0, 1, 0}, shadow).UpdateNode("ball", {.mesh = Mesh{.fog = false}}));
    EXPECT_TRUE(sight.ShowsAt({0, 1, 0}, 0xff0000));
    EXPECT_TRUE(sight.Follows("floor", {}, kUp, [&](const glm::dvec3& point) {
      return glm::mix(Shaded(point, {}, 0.5, 2.0 * kX, 2.0 * kZ), Linear(0x4080ff),
                      std::min(1.0, glm::distance(point, sight.eye()) / 12));
    }));
  }
}

TEST_F(Shadowed, ItNeverFightsTheFloorForDepth) {
  Commit(Edit().UpdateNode("floor", {.scale = glm::dvec3(200)}));
  for (const glm::dvec3& eye : {glm::dvec3(3, 0.3, 6), glm::dvec3(40, 9, 70),
                                glm::dvec3(300, 60, -800), glm::dvec3(0, 900, 1)}) {
    const double fov = glm::degrees(8 / glm::length(eye));
    EXPECT_TRUE(FloorAfter(
        Ball({0, 1, 0}, {.floor = 0.0, .scale = 2})
            .UpdateNode("camera", {.position = eye, .look_at = {0, 0, 0}, .camera = Camera{fov}}),
        Ellipse({}, 0.5, 2.0 * kX, 2.0 * kZ)))
        << eye.y;
    EXPECT_TRUE(OnEvent().Follows("ball", {}, kUp, [](const glm::dvec3&) { return kX; }))
        << "nor does it cover its caster";
  }
}

TEST_F(Shadowed, EachInstanceHasItsOwnHeightFadeInOneDraw) {
  Commit(Ball({}, {.floor = 0.0, .fade_height = 2})
             .UpdateNode("ball", {.instances = Instances{{-3, 1, 0, 0, 2, 0, 3, 2.5, 0}}}));
  EXPECT_TRUE(FloorAfter(Edit(), [](const glm::dvec3& point) {
    return Shaded(point, -3.0 * kX, 0.5) * Shaded(point, {}, 0.25) * Shaded(point, 3.0 * kX, 0.125);
  }));
  EXPECT_EQ(Stat("last_frame_draws"), 3) << "the floor, the balls and their shadows";
}

TEST_F(Shadowed, ADrapedShadowFallsOnEachStepButNotOnItsCaster) {
  Commit(Edit().SetNode(
      "step", {.position = {-2, 0.5, 0}, .layers = 2, .mesh = Mesh{Box{{4, 1, 8}}, "white"}}));
  const Sight sight = OnEvent(Ball({0, 2, 0}, {.opacity = 0.8, .scale = 2, .fade_height = 4}));
  const auto shade = [](double opacity) { return Srgb(glm::dvec3(1 - opacity)); };
  EXPECT_TRUE(sight.ShowsAt({-0.5, 1, 0.7}, shade(0.8), 2));
  EXPECT_TRUE(sight.ShowsAt({0.6, 0, 0.5}, shade(0.8 * 0.75), 2));
  EXPECT_EQ(sight.NodeAt({0, 0.5, 1.5}), "step");
  EXPECT_TRUE(sight.ShowsAt({0, 0.5, 1.5}, 0xffffff)) << "the riser";

  const Sight masked =
      OnEvent(Edit().UpdateNode("ball", {.ground_shadow = GroundShadow{Drape{1}}}));
  EXPECT_TRUE(masked.ShowsAt({-0.5, 1, 0.7}, 0xffffff));
  EXPECT_TRUE(masked.ShowsAt({0.6, 0, 0.5}, shade(0.8 * 0.75), 2));
  // Its box reaches above so flat a caster.
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("ball", {.scale = {1, 0.05, 1}})).ShowsAt({0, 2.05, 0}, 0xff0000));
}

TEST_F(Shadowed, TheExampleSceneHasItsThreeShadows) {
  Commit(Edit().ClearScene());
  Apply(ReadSource("client-sdk/examples/scenes/ground-shadow.json"));
  const Sight sight = OnEvent(Edit(), {640, 360});
  const auto light_at = [&](const glm::dvec3& point) {
    const glm::uvec2 pixel = sight.PixelOf(point);
    return Linear(sight.image.At(pixel.x, pixel.y).r << 16).r;
  };
  const double sand = light_at({0, 0, 3});
  EXPECT_NEAR(light_at({-3, 0, 0.25}) / sand, 0.4, 0.02);
  EXPECT_NEAR(light_at({0, 0, 0}) / sand, 1 - 0.6 * 0.75, 0.02);
  EXPECT_NEAR(light_at({3.8, 0, -0.1}) / sand, 1 - 0.5 / std::sqrt(2), 0.02);
}

}  // namespace

}  // namespace scenecast::test
