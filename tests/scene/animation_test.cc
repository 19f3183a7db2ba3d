// Clips, tracks and spins, and the edits of a model's parts, as DescribeModel shows them.

#include <glm/gtc/type_ptr.hpp>

#include "server/scene/queries/describe_model.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

MATCHER_P3(IsAt, x, y, z, "") { return glm::distance(arg, glm::dvec3(x, y, z)) < 1e-6; }

class Animations : public StoredScenesTest {
 protected:
  void SetUp() override {
    Do(Edit().SetScene({.clock = ClockMode::kManual}).Step(100));
    Use(RiggedGltf());
  }

  void Do(const Edit& edit) { Must(Commit(edit)); }
  void Use(const SampleGltf& file) {
    Do(Edit().SetNode("leg", {.model = Model{Upload(file.Glb())}}));
  }
  static Edit Playing(const Animation& animation) {
    return Edit().UpdateNode("leg", {.animation = animation});
  }

  v1::ModelInfo Describe(const std::string& name = "test") const {
    v1::DescribeModelRequest request;
    request.set_node("leg");
    return Must(scene::DescribeModel(*Subject(name), request));
  }
  // In the world, after the edit and then the step.
  glm::dvec3 Knee(Edit edit, double seconds) {
    Do(edit.Step(seconds));
    return glm::make_vec3(&Describe().parts(2).world_from_part()[12]);
  }
  glm::dvec3 Place(const std::string& node) const {
    const auto nodes = Must(Subject()->published().ReadNodes("node", {&node, 1}));
    const scene::Position& position = nodes.position;
    const scene::AncestorChain& chain = nodes.chains.front();
    return chain.PoseAt(position.tick).position;
  }
};

TEST_F(Animations, AClipStartsAtItsCommitAndLoops) {
  EXPECT_THAT(Knee(Edit(), 0.25), IsAt(0, 1, 0));
  EXPECT_THAT(Knee(Playing({}), 0.25), IsAt(0.5, 1, 0));
  EXPECT_THAT(Knee(Edit(), 1.5), IsAt(1.5, 1, 0));
  EXPECT_THAT(Knee(Playing({"slide"}), 0), IsAt(1.5, 1, 0)) << "naming what plays changes nothing";
  EXPECT_THAT(Knee(Edit().Play("leg", "slide"), 0.5), IsAt(1, 1, 0));
  EXPECT_THAT(Knee(Playing({.loop = false}), 9), IsAt(2, 1, 0));
  EXPECT_THAT(Knee(Playing({""}), 0), IsAt(0, 1, 0));
}

TEST_F(Animations, SpeedGoesOnFromWhereItIsAndTimeSeeks) {
  EXPECT_THAT(Knee(Playing({"lift"}), 0.25), IsAt(0, 1.5, 0));
  EXPECT_THAT(Knee(Playing({.speed = 2}), 0.25), IsAt(0, 2.5, 0));
  EXPECT_THAT(Knee(Playing({.speed = 0}), 7), IsAt(0, 2.5, 0));
  EXPECT_THAT(Knee(Playing({.speed = -1, .time = 0.25}), 0.5), IsAt(0, 2.5, 0));
  EXPECT_THAT(Knee(Playing({.time = 0.25}), 0), IsAt(0, 1.5, 0)) << "the same time seeks again";
  EXPECT_THAT(Knee(Playing({.clip = "slide", .speed = 1}), 0), IsAt(0, 1, 0))
      << "and is not kept for the next clip";
}

TEST_F(Animations, ANewClipFadesInOverTheOld) {
  Do(Edit().Play("leg", "slide").Step(0.25));
  EXPECT_THAT(Knee(Edit().Play("leg", "lift", 2), 0), IsAt(0.5, 1, 0));
  EXPECT_THAT(Knee(Edit(), 0.5), IsAt(0.75 * 1.5, 0.75 * 1 + 0.25 * 2, 0));
  EXPECT_THAT(Knee(Edit(), 1.75), IsAt(0, 1.5, 0));
}

TEST_F(Animations, StepAndCubicSamplersFollowTheirFormulas) {
  Use(RiggedGltf()
          .With("/animations/0/samplers/0/interpolation", R"("STEP")")
          .With("/animations/1/samplers/0/interpolation", R"("CUBICSPLINE")")
          .WithFloats("/animations/1/samplers/0/input", "SCALAR", {0, 2})
          .WithFloats("/animations/1/samplers/0/output", "VEC3",
                      {9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 9, 9, 9}));
  EXPECT_THAT(Knee(Playing({"slide", false}), 0.9), IsAt(0, 1, 0));
  EXPECT_THAT(Knee(Edit(), 0.1), IsAt(2, 1, 0));
  // Hermite's basis at a quarter, with the slopes scaled by the 2 seconds.
  EXPECT_THAT(Knee(Playing({"lift"}), 0.5), IsAt(2 * 9 / 64.0, 10 / 64.0, -2 * 3 / 64.0));
}

TEST_F(Animations, RotationsTurnEvenlyAndAllClipsCanPlay) {
  Use(RiggedGltf()
          .With("/animations/1/channels/0/target", R"({"node": 1, "path": "rotation"})")
          .WithFloats("/animations/1/samplers/0/output", "VEC4",
                      {0, 0, 0, 1, 0, 0, -0.8660254F, -0.5F}));
  // 30 of 120 degrees, the short way round.
  const double c = std::sqrt(0.75);
  EXPECT_THAT(Knee(Playing({"*"}), 0.25), IsAt(0.5 * c - 0.5, 0.25 + c, 0));
}

TEST_F(Animations, PartEditsMergeAndWinOverClips) {
  Do(Edit()
         .SetMaterial("m", {})
         .SetPart("leg", "hip", {.position = {0, 0, 3}})
         .SetPart("leg", "hip", {.visible = false})
         .SetPart("leg", "skin", {.material = "m"}));
  EXPECT_THAT(Knee(Playing({}), 0.5), IsAt(1, 1, 3));
  EXPECT_FALSE(Describe().parts(2).visible());
  EXPECT_THAT(Describe().parts(0).materials(), ElementsAre("m"));
  EXPECT_FAILS(Commit(Edit().DeleteMaterial("m")), "IN_USE", "parts[\"skin\"].material");
  EXPECT_THAT(Knee(Edit().SetPart("leg", "knee", {.position = {7, 0, 0}}), 0.25), IsAt(7, 0, 3));
  EXPECT_THAT(Knee(Edit().ResetPart("leg", "hip"), 0), IsAt(7, 0, 0));
}

TEST_F(Animations, AJointIsAParent) {
  Do(Playing({})
         .UpdateNode("leg", {.position = {0, 0, 5}})
         .SetNode("pad", {.parent = "leg/knee", .position = {0, 1, 0}})
         .Step(0.5));
  EXPECT_THAT(Place("pad"), IsAt(1, 2, 5));
  EXPECT_FAILS(
      Commit(Edit().UpdateNode("leg", {.model = Model{Upload(SampleGltf().Glb())}}, {"animation"})),
      "IN_USE", "part \"knee\" is still the parent");
  EXPECT_FAILS(Commit(Edit().DeleteNode("leg")), "HAS_CHILDREN", "pad");
}

TEST_F(Animations, TracksAndSpinsMoveAnyNode) {
  const Track track{.times = {0, 1, 2}, .positions = {0, 0, 0, 1, 0, 0, 4, 0, 0}};
  Do(Edit()
         .SetNode("a", {.motion = Motion{{track}}, .spin = Spin{}})
         .SetNode("b", {.parent = "a", .position = {1, 0, 0}})
         .Step(1));
  EXPECT_THAT(Place("b"), IsAt(1, 0, -1));
  Do(Edit().UpdateNode("a", {.spin = Spin{.degrees_per_second = 180}}).Step(0.5));
  EXPECT_THAT(Place("b"), IsAt(2.5 - 1, 0, 0));
  for (const auto& [interpolation, x] :
       {std::pair(Interpolation::kStepped, 0.0), {Interpolation::kCatmull, 0.375}}) {
    Track other = track;
    other.interpolation = interpolation;
    Do(Edit().UpdateNode("a", {.motion = Motion{{other}}}).Step(0.5));
    EXPECT_THAT(Place("a"), IsAt(x, 0, 0));
  }
  EXPECT_EQ(Read().nodes.at("a").position, Node().position);
  EXPECT_THAT(
      Knee(Edit().UpdateNode("leg", {.motion = Motion{{{"hip", {0, 1}, {0, 0, 0, 0, 0, 4}}}}}),
           0.5),
      IsAt(0, 1, 2));
}

TEST_F(Animations, PlaybackSurvivesACrashAndStartsAnewInACopy) {
  Do(Edit().Play("leg", "slide").UpdateNode("leg", {.spin = Spin{}}).Step(0.25));
  const glm::dvec3 before = Knee(Edit().Play("leg", "lift", 2), 0.5);
  Crash();
  EXPECT_EQ(Knee(Edit(), 0), before);
  v1::CreateSceneRequest copy;
  copy.set_scene("copy");
  copy.set_copy_of("test");
  ASSERT_OK(server->scenes.Create(copy));
  EXPECT_EQ(Describe("copy").parts(2).position().y(), 1);
}

TEST_F(Animations, WhatIsNotThereIsRefusedByName) {
  const auto patch = [&](const Node& node) { return Commit(Edit().SetNode("leg", node)); };
  EXPECT_FAILS(Commit(Playing({"slid"})), "INVALID_VALUE", "did you mean \"slide\"");
  EXPECT_FAILS(Commit(Edit().SetPart("leg", "nee", {})), "PART_NOT_FOUND", "did you mean \"knee\"");
  EXPECT_FAILS(Commit(Edit().SetNode("a", {.parent = "leg/"})), "PART_NOT_FOUND", "node.parent");
  EXPECT_FAILS(Commit(Edit().SetScene({.active_camera = "leg/hip"})), "PART_NOT_FOUND",
               "no such camera");
  EXPECT_FAILS(Commit(Edit().SetNode("a", {.animation = Animation{}})), "MISSING_COMPONENT",
               "has no model");
  EXPECT_FAILS(patch({.morph_weights = {1}}), "OUT_OF_RANGE", "for 0 morph targets");
  EXPECT_FAILS(patch({.model = Model{.scene = 1}}), "OUT_OF_RANGE", "scene is 1");
  EXPECT_FAILS(patch({.motion = Motion{{{"toe", {0}, {0, 0, 0}}}}}), "PART_NOT_FOUND", "toe");
  EXPECT_FAILS(patch({.motion = Motion{{{{}, {1, 1}, {0, 0, 0, 0, 0, 0}}}}}), "INVALID_VALUE",
               "times[1] is 1");
  EXPECT_FAILS(patch({.motion = Motion{{{{}, {0, 1}, {0, 0, 0}}}}}), "INVALID_VALUE",
               "positions has 3 numbers");
}

}  // namespace
}  // namespace scenecast::test
