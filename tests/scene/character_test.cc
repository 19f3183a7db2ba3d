// The character controller, with no server around it.

#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

// It is 1.8 metres tall, and starts at the origin, walking along +X at 2 metres a second.
class Character : public Bodies {
 protected:
  glm::dvec3 FeetAfter(double seconds, const Edit& obstacles, const glm::dvec2& walk = {2, 0}) {
    Do(Stage());
    Do(Edit(obstacles).SetNode(
        "ball", {.collider = Collider{.shape = Capsule{0.3, 1.2}, .offset = {0, 0.9, 0}},
                 .body = Body{.type = BodyType::kCharacter, .mass = 70, .walk = walk}}));
    return After(seconds);
  }
  // It starts at an X of 1.
  static Edit Ramp(double degrees) {
    return Edit().SetNode("ramp",
                          {.position = {1, 0, 0},
                           .rotation = glm::angleAxis(glm::radians(degrees), glm::dvec3(0, 0, 1)),
                           .collider = Collider{.shape = Box{{40, 1, 9}}, .offset = {0, -0.5, 0}}});
  }
};

TEST_F(Character, WalksClimbsStepsAndSlidesAlongWalls) {
  EXPECT_NEAR(glm::distance(FeetAfter(2, Edit()), {4, 0, 0}), 0, 0.02);
  EXPECT_TRUE(Pose().grounded);
  EXPECT_NEAR(glm::distance(FeetAfter(2, Edit().SetNode("step", Block({6, 0, 0}, {10, 0.5, 9}))),
                            {4, 0.25, 0}),
              0, 0.15);
  EXPECT_NEAR(At().y, 0.25, 0.02);
  EXPECT_NEAR(
      glm::distance(FeetAfter(2, Edit().SetNode("wall", Block({6, 0, 0}, {10, 0.8, 30})), {2, 1}),
                    {0.7, 0, 2}),
      0, 0.05);
}

TEST_F(Character, ClimbsGentleSlopesAndNotSteepOnes) {
  const glm::dvec3 feet = FeetAfter(2, Ramp(30));
  EXPECT_NEAR(feet.y, (feet.x - 1) * std::tan(glm::radians(30.0)), 0.08);
  EXPECT_GT(At().x, 3);
  Do(Edit().UpdateNode("ball", {.body = Body{.walk = {0, 0}}}).Step(0.1));
  const glm::dvec3 stood = At();
  EXPECT_NEAR(glm::distance(After(4), stood), 0, 0.01);
  EXPECT_TRUE(Pose().asleep);
  EXPECT_LT(FeetAfter(3, Ramp(60)).y, 0.35);
}

TEST_F(Character, JumpsPushesCratesAndRidesPlatforms) {
  FeetAfter(1, Edit(), {0, 0});
  Do(Edit().PushBody({"ball", {0, 70 * 4.9, 0}}));
  EXPECT_NEAR(After(0.5).y, 4.9 * 4.9 / (2 * 9.81), 0.06);
  EXPECT_FALSE(Pose().grounded);
  EXPECT_NEAR(After(1).y, 0, 0.02);
  FeetAfter(2, Edit().SetNode("crate", {.position = {1.5, 0.6, 0},
                                        .collider = Collider{Box{{1, 1.2, 2}}},
                                        .body = Body{.mass = 5}}));
  EXPECT_GT(At("crate").x, 4);
  FeetAfter(1, Edit().DeleteNode("floor").SetNode("raft", Block({0, -0.5, 0}, {2, 1, 2})), {0, 0});
  Do(Edit().MoveNodes({.ids = {"raft"}, .positions = {5, 0.5, 0}, .in_seconds = 2}));
  EXPECT_NEAR(glm::distance(After(3), {5, 1, 0}), 0, 0.15);
  FeetAfter(0.1,
            Edit()
                .UpdateNode("floor", {.position = {0, -1, 0}, .collider = Collider{.friction = 0}})
                .SetNode("sled", {.position = {0, -0.5, 0},
                                  .collider = Collider{Box{{3, 1, 3}}},
                                  .body = Body{.mass = 900, .velocity = {2, 0, 0}}}),
            {0, 0});
  EXPECT_NEAR(After(2).x, 4.2, 0.2);
}

TEST_F(Character, StaysUprightAndKeepsItsPaceWhenItsColliderChangesInTheAir) {
  FeetAfter(0, Edit());
  const glm::dquat yaw = glm::angleAxis(1.0, glm::dvec3(0, 1, 0));
  Do(Edit()
         .UpdateNode("ball", {.position = {0, 90, 0},
                              .rotation = yaw * glm::angleAxis(0.7, glm::dvec3(1, 0, 0))})
         .Step(1));
  EXPECT_NEAR(glm::dot(*Pose().rotation, yaw), 1, 1e-9);
  Do(Edit().UpdateNode("ball", {.collider = Collider{Capsule{0.3, 0.6}}}));
  EXPECT_NEAR(After(1).x, 4, 1e-6);
}

}  // namespace

}  // namespace scenecast::test
