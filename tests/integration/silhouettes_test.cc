// Ground shadows that have their casters' outlines, and where a draped one stops.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Silhouettes : public SightTest {
 protected:
  static inline const Shot kShot{200, 200};

  // The camera looks at an unlit white floor from the side, under what hovers at a height of 4.
  void SetUp() override {
    SetStage();
    Commit(LookFrom({0, 3, 2})
               .SetScene({.clock = ClockMode::kManual})
               .SetMaterial("white", {.unlit = true})
               .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}, "white"}}));
  }

  static GroundShadow Outline(float softness, const decltype(GroundShadow::floor)& floor = {}) {
    return {.floor = floor,
            .opacity = 1,
            .fade_height = 1e4,
            .shape = GroundShadowShape::kSilhouette,
            .softness = softness};
  }
  static Node Ring(const GroundShadow& shadow) {
    return {.position = {0, 4, 0}, .mesh = Mesh{Torus{1, 0.3}, "red"}, .ground_shadow = shadow};
  }
  Sight See(const std::string& id, const Node& node) const {
    return OnEvent(Edit().SetNode(id, node, {"ground_shadow"}), kShot);
  }

  // Every point of a grid on the floor, but for those within `margin` of the outline. `outside`
  // gives the distance from that, which is negative in the shadow.
  static testing::AssertionResult Shades(const Sight& sight,
                                         const std::function<double(glm::dvec2)>& outside,
                                         double margin = 0.08) {
    for (int i = 0; i < 41 * 41; ++i) {
      const glm::dvec2 point = glm::dvec2(glm::ivec2(i % 41, i / 41)) * 0.08 - 1.6;
      const double light = sight.LightAt({point.x, 0, point.y}).g;
      if (std::abs(outside(point)) > margin &&
          std::abs(light - (outside(point) > 0 ? 1 : 0)) > 0.03)
        return testing::AssertionFailure() << light << " at " << point.x << ", " << point.y;
    }
    return testing::AssertionSuccess();
  }
  static double OutsideRing(const glm::dvec2& point) {
    return std::abs(glm::length(point) - 1) - 0.3;
  }
};

TEST_F(Silhouettes, ARingsShadowHasItsHoleFromAboveAndAlongALight) {
  using Floor = decltype(GroundShadow::floor);
  for (const Floor& floor : {Floor(0.0), Floor()}) {
    EXPECT_TRUE(Shades(See("ring", Ring(Outline(0, floor))), OutsideRing)) << floor.index();
    Node slanted = Ring(Outline(0, floor));
    slanted.position = {-1, 4, 0};
    slanted.ground_shadow->aim = "sun";
    Apply(R"({"nodes": {"sun": {"lookAt": [1, -4, 0], "light": {"type": "directional"}}}})");
    EXPECT_TRUE(Shades(See("ring", slanted), OutsideRing, 0.1)) << floor.index();
  }
}

TEST_F(Silhouettes, TheEdgeBlursInProportionToTheHeight) {
  for (const double height : {0.1, 2.0, 4.0}) {
    const Sight sight = OnEvent(
        LookFrom({0, 0.09, 0})
            .UpdateNode("camera", {.camera = Camera{.near = 0.01, .orthographic_height = 4}})
            .SetNode("sheet", {.position = {-2, height, 0},
                               .mesh = Mesh{Box{{4, 0.001, 4}}, "red"},
                               .ground_shadow = Outline(0.2, 0.0)}),
        kShot);
    const double blur = 0.2 * height;
    EXPECT_NEAR(sight.LightAt({-blur - 0.1, 0, 0}).g, 0, 0.03) << height;
    EXPECT_NEAR(sight.LightAt({blur + 0.1, 0, 0}).g, 1, 0.03) << height;
    if (height < 1) continue;
    // Of a tent filter.
    EXPECT_NEAR(sight.LightAt({0, 0, 0}).g, 0.5, 0.08);
    EXPECT_NEAR(sight.LightAt({blur / 2, 0, 0}).g, 0.875, 0.06);
  }
}

TEST_F(Silhouettes, EachInstanceHasItsOwnAndAnAnimationMovesIt) {
  Node pair = Ring(Outline(0));
  pair.scale = {0.5, 0.5, 0.5};
  pair.instances = Instances{.positions = {-1.6, 0, 0, 1.6, 0, 0}};
  EXPECT_TRUE(Shades(See("rings", pair), [](const glm::dvec2& point) {
    return OutsideRing({2 * std::abs(point.x) - 1.6, 2 * point.y}) / 2;
  }));
  Commit(Edit().DeleteNode("rings").SetNode(
      "flag", {.position = {0, 4, 0},
               .rotation = glm::angleAxis(M_PI / 2, glm::dvec3(1, 0, 0)),
               .model = Model{Must(scene.Upload(RiggedGltf().Glb()))},
               .ground_shadow = Outline(0)}));
  EXPECT_TRUE(
      Shades(OnEvent(Edit().Play("flag", "slide").Step(0.5), kShot), [](const glm::dvec2& point) {
        return std::max(std::abs(point.x - (point.y + 1) / 2), std::abs(point.y)) - 1;
      }));
}

TEST_F(Silhouettes, ItIsDrawnAgainOnlyWhenItsCasterChanges) {
  See("ring", Ring(Outline(0.1)));
  const auto drawn_after = [&](const Edit& edit) {
    const uint64_t before = Stat("shadow_images_drawn");
    OnEvent(edit, kShot);
    return Stat("shadow_images_drawn") - before;
  };
  EXPECT_EQ(drawn_after(LookFrom({1, 3, 2}).Step(1)), 0);
  EXPECT_EQ(drawn_after(Edit().SetNode("far", {.position = {9, 1, 0}, .mesh = Mesh{Box{}}})), 0);
  EXPECT_EQ(drawn_after(Edit().UpdateNode("ring", {.rotation = glm::dquat(1, 0.3, 0, 0)})), 1);
}

TEST_F(Silhouettes, ADrapedShadowOfEitherShapeStopsAtATableAndFallsPastItsEdge) {
  Commit(LookFrom({0, 2, 4}).SetNode(
      "table", {.position = {-2, 1, 0}, .mesh = Mesh{Box{{4, 0.05, 3}}, "white"}}));
  for (const GroundShadowShape shape :
       {GroundShadowShape::kEllipse, GroundShadowShape::kSilhouette}) {
    Node ball{.position = {0, 4, 0}, .mesh = Mesh{Sphere{1}, "red"}, .ground_shadow = Outline(0)};
    ball.ground_shadow->shape = shape;
    const Sight sight = See("ball", ball);
    EXPECT_TRUE(sight.ShowsAt({-0.3, 1.025, 0}, 0, 8));
    EXPECT_TRUE(sight.ShowsAt({-0.3, 0, 0}, 0xffffff));
    EXPECT_TRUE(sight.ShowsAt({0.3, 0, 0}, 0, 8));
  }
  EXPECT_TRUE(OnEvent(Edit().DeleteNode("table"), kShot).ShowsAt({-0.3, 0, 0}, 0, 8));
}

TEST_F(Silhouettes, EachInstanceCountsAgainstTheLimit) {
  Node many = Ring(Outline(0));
  many.instances = Instances{.positions = std::vector<float>(size_t{3} * 1025)};
  EXPECT_FAILS(scene.Commit(Edit().SetNode("many", many)), "LIMIT_EXCEEDED", "max_silhouettes");
}

}  // namespace
}  // namespace scenecast::test
