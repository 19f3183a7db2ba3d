// What the scene refuses, and warns of, in fog, ground shadows, decals, billboards and trails.

#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Effects : public LocalSceneTest {
 protected:
  scene::Answer Put(const Node& node) { return Commit(Edit().ClearScene().SetNode("it", node)); }
  scene::Answer Put(const Fog& fog) {
    return Put({.camera = Camera{.near = 1, .far = 100, .fog = fog}});
  }
  scene::Answer Put(const GroundShadow& shadow) {
    return Put({.mesh = Mesh{Box{}}, .ground_shadow = shadow});
  }
};

TEST_F(Effects, BadFogIsRefused) {
  EXPECT_FAILS(Put(Fog{.near = 5, .far = 5}), "OUT_OF_RANGE",
               "camera.fog.far is 5; it must be above near, 5");
  EXPECT_FAILS(Put(Fog{.near = 100}), "OUT_OF_RANGE",
               "camera.fog.near is 100; it must be below the camera's far");
  EXPECT_FAILS(Put(Fog{.far = 0.5}), "OUT_OF_RANGE",
               "camera.fog.far is 0.5; it must be above the camera's near");
  EXPECT_FAILS(Put(Fog{.density = -1}), "OUT_OF_RANGE", "camera.fog.density");
  EXPECT_FAILS(Put(Fog{.height_falloff = -1}), "OUT_OF_RANGE", "camera.fog.height_falloff");
  ASSERT_OK(Commit(Edit().SetScene({.environment = Environment{.fog = Fog{.near = 9}}})));
  EXPECT_FAILS(Commit(Edit().SetScene({.environment = Environment{.fog = Fog{.far = 3}}})),
               "OUT_OF_RANGE", "environment.fog.far");
}

TEST_F(Effects, BadGroundShadowsAreRefused) {
  EXPECT_FAILS(Put(GroundShadow{.ground_normal = {0, 0, 0}}), "INVALID_VALUE",
               "ground_shadow.ground_normal is (0, 0, 0)");
  EXPECT_FAILS(Put(GroundShadow{.aim = glm::dvec3(0)}), "INVALID_VALUE", "ground_shadow.direction");
  EXPECT_FAILS(Put(GroundShadow{.floor = 0.0, .ground_normal = {1, 0.1, 0}}), "OUT_OF_RANGE",
               "ground_point");
  EXPECT_FAILS(Put(GroundShadow{.floor = glm::dvec3(0, INFINITY, 0)}), "NOT_FINITE",
               "ground_shadow.ground_point.y");
  EXPECT_FAILS(Put(GroundShadow{.aim = "sun"}), "NODE_NOT_FOUND", "ground_shadow.light is \"sun\"");
  EXPECT_FAILS(Put(GroundShadow{.aim = "it"}), "MISSING_COMPONENT", "which has no light");
  EXPECT_FAILS(Put({.ground_shadow = GroundShadow{}}), "MISSING_COMPONENT", "node.ground_shadow");
  EXPECT_FAILS(Commit(Edit().SetScene(
                   {.environment = Environment{.ground_shadow = GroundShadow{.aim = "sun"}}})),
               "NODE_NOT_FOUND", "scene.environment.ground_shadow.light");
  EXPECT_OK(Put(GroundShadow{.floor = glm::dvec3(0), .ground_normal = {1e-300, 0, 0}}));
}

TEST_F(Effects, BadDecalsBillboardsAndTrailsAreRefused) {
  EXPECT_FAILS(Put({.decal = Decal{.fade_start_degrees = 50, .fade_end_degrees = 40}}),
               "OUT_OF_RANGE", "decal.fade_end_degrees");
  EXPECT_FAILS(Put({.decal = Decal{.material = "none"}}), "MATERIAL_NOT_FOUND", "decal.material");
  EXPECT_FAILS(Put({.billboard = Billboard{.columns = 0}}), "OUT_OF_RANGE", "billboard.columns");
  EXPECT_FAILS(Put({.trail = Trail{.seconds = 0}}), "OUT_OF_RANGE", "trail.seconds");
  EXPECT_FAILS(Put({.draw_group = 8}), "OUT_OF_RANGE", "draw_group");
  limits.max_trail_points = 100;
  EXPECT_FAILS(Put({.trail = Trail{.seconds = 2}}), "LIMIT_EXCEEDED", "max_trail_points");
}

TEST_F(Effects, SettingsThatWouldHaveNoEffectGetOneWarning) {
  EXPECT_THAT(Must(Put(Fog{.far = 200})).warnings(),
              ElementsAre(HasSubstr("clipped before they have faded")));
  EXPECT_THAT(Must(Commit(Edit().UpdateNode("it", {.position = {1, 0, 0}}))).warnings(),
              ElementsAre());
  EXPECT_THAT(Must(Put(Fog{.height = 3})).warnings(), ElementsAre(HasSubstr("height_falloff")));
  EXPECT_THAT(Must(Put(Fog{.mode = FogMode::kLinear, .density = 1})).warnings(),
              ElementsAre(HasSubstr("not density")));
  EXPECT_THAT(Must(Put(Fog{.near = 2, .density = 1})).warnings(),
              ElementsAre(HasSubstr("not near")));
  EXPECT_THAT(Must(Put({.look_at = {1, 0, 0}, .billboard = Billboard{}})).warnings(),
              ElementsAre(HasSubstr("roll_degrees")));
  EXPECT_THAT(Must(Put({.tint = Rgb(0)})).warnings(), ElementsAre(HasSubstr("do not pass down")));
  EXPECT_THAT(Must(Put({.draw_group = 1, .decal = Decal{}})).warnings(),
              ElementsAre(HasSubstr("draw group 0")));
  EXPECT_THAT(Must(Put({.mesh = Mesh{Box{}},
                        .instances = Instances{.positions = {0, 0, 0}, .frames = {1}}}))
                  .warnings(),
              ElementsAre(HasSubstr("frames")));
  EXPECT_THAT(
      Must(Commit(Edit().SetMaterial("m", {.alpha_mode = AlphaMode::kOpaque, .alpha_cutoff = 0.2})))
          .warnings(),
      ElementsAre(HasSubstr("alpha_cutoff")));
}

TEST_F(Effects, TheDefaultFogIsCheckedAgainstEachCamera) {
  ASSERT_OK(Put({.camera = Camera{.far = 20}}));
  EXPECT_THAT(Must(Commit(Edit().SetScene({.environment = Environment{.fog = Fog{.near = 50}}})))
                  .warnings(),
              ElementsAre(HasSubstr("node \"it\": the fog's near is beyond")));
  EXPECT_THAT(Must(Commit(Edit().SetNode("other", {.camera = Camera{.far = 30}}))).warnings(),
              ElementsAre(HasSubstr("other")));
}

}  // namespace

}  // namespace scenecast::test
