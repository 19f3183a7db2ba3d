// Bodies that are not much thicker than they fall in a tick.

#include <random>

#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

// A hull with that many sides, along Y.
Collider Prism(int sides, float radius, float length) {
  Convex hull;
  for (int i = 0; i < 2 * sides; ++i) {
    const float angle =
        glm::two_pi<float>() * static_cast<float>(i % sides) / static_cast<float>(sides);
    hull.points.insert(
        hull.points.end(),
        {radius * std::cos(angle), (i < sides ? -length : length) / 2, radius * std::sin(angle)});
  }
  return {hull};
}

TEST_F(Bodies, SmallOnesSleepOnAnyGroundUnlessTheyGetSomewhere) {
  for (const Node& ground : {Block({0, 4.5, 0}, {9, 1, 9}), TiledFloor({0, 5, 0}, 0.5)}) {
    Edit edit = Stage().SetNode("ground", ground);
    for (int i = 0; i < 12; ++i) {
      const glm::dvec3 size(0.004 + 0.002 * i);
      edit.SetNode(std::to_string(i),
                   {.position = {0.3 * i, 5.1, 0.2},
                    .rotation = glm::normalize(glm::dquat(3, i, 0, 2)),
                    .mesh = Mesh{Box{size}},
                    .collider = i % 2 == 0 ? Collider{Box{size}} : Collider{Convex{}},
                    .body = Body{}});
    }
    Do(edit.Step(10));
    for (int i = 0; i < 12; ++i) {
      EXPECT_TRUE(Pose(std::to_string(i)).asleep) << i;
      EXPECT_NEAR(At(std::to_string(i)).y, 5.002 + 0.001 * i, 0.003) << i;
    }
  }
  Do(Stage().SetNode("ball", {.position = {0, 1, 0},
                              .collider = Collider{Sphere{0.005}},
                              .body = Body{.gravity = {0, 0, 0}, .velocity = {0.06, 0, 0}}}));
  EXPECT_NEAR(After(10).x, 0.6, 1e-9);
}

TEST_F(Bodies, WhatIsThinLandsOnAMeshOrAPlaneAndFallsAsleep) {
  const std::array<std::pair<Collider, double>, 5> shapes = {{{{Box{{1, 0.05, 2}}}, 0.025},
                                                              {{Box{{0.2, 0.02, 0.3}}}, 0.01},
                                                              {{Box{{0.04, 0.04, 0.04}}}, 0.02},
                                                              {{Box{{0.06, 0.002, 0.09}}}, 0.001},
                                                              {{Capsule{0.003, 0.05}}, 0.003}}};
  for (const Collider& ground : {Collider{Shell{{-99, 0, -99, 0, 0, 199, 199, 0, -99}, {0, 1, 2}}},
                                 Collider{HalfSpace{}}, Collider{Box{{99, 0.2, 99}}}}) {
    Edit edit = Stage().SetNode(
        "ground", {.position = {0, std::holds_alternative<Box>(ground.shape) ? 4.9 : 5, 0},
                   .collider = ground});
    for (int i = 0; i < 30; ++i)
      edit.SetNode(std::to_string(i), {.position = {i % 5 * 5, 6, i - i % 5},
                                       .rotation = glm::normalize(glm::dquat(90, i, 20, 9)),
                                       .collider = shapes.at(i % 5).first,
                                       .body = Body{}});
    Do(edit.Step(10));
    for (int i = 0; i < 30; ++i) {
      EXPECT_NEAR(At(std::to_string(i)).y, 5 + shapes.at(i % 5).second, 0.001) << i;
      EXPECT_TRUE(Pose(std::to_string(i)).asleep) << i << " on " << ground.shape.index();
    }
    Do(Edit().UpdateNode("2", {.body = Body{.velocity = {3, 0, 0}}}));
    ForTicks(40, [&] { ASSERT_GT(At("2").y, 5.015); });
  }
}

TEST_F(Bodies, PilesOfThinOnesFallAsleepOnTopOfTheGround) {
  struct Kind {
    const char* name;
    Collider collider;
    double half_thickness;
  };
  const std::array<Kind, 7> kinds = {{{"cards", {Box{{0.09, 0.002, 0.06}}}, 0.001},
                                      {"sticks", {Box{{0.15, 0.007, 0.007}}}, 0.0035},
                                      {"books", {Box{{0.2, 0.02, 0.3}}}, 0.01},
                                      {"nails", {Capsule{0.003, 0.04}}, 0.003},
                                      {"marbles", {Sphere{0.007}}, 0.007},
                                      {"coins", Prism(16, 0.012F, 0.002F), 0.001},
                                      {"pencils", Prism(6, 0.004F, 0.15F), 0.0034}}};
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (const Node& ground : {Node{.position = {0, 5, 0}, .collider = Collider{HalfSpace{}}},
                             Block({0, 4.5, 0}, {40, 1, 40}), TiledFloor({0, 5, 0}, 0.5)}) {
    for (const auto& [name, collider, half_thickness] : kinds) {
      Edit edit = Stage().SetNode("ground", ground);
      for (int i = 0; i < 12; ++i) {
        const glm::dquat turn{normal(random), normal(random), normal(random), normal(random)};
        edit.SetNode(std::to_string(i), {.position = {0.001 * i, 5.2 + 0.37 * i, 0},
                                         .rotation = glm::normalize(turn),
                                         .collider = collider,
                                         .body = Body{.mass = 0.01}});
      }
      Do(edit.Step(30));
      for (int i = 0; i < 12; ++i) {
        const NodePose pose = Pose(std::to_string(i));
        ASSERT_TRUE(pose.asleep) << name << " on " << ground.collider->shape.index();
        ASSERT_GT(pose.position->y, 5 + half_thickness - 0.001) << name;
      }
    }
  }
}

TEST_F(Bodies, NailsThatAreThrownAboutInATiltedMeshBoxEndAsleepInsideIt) {
  std::mt19937 random(3);
  std::normal_distribution<double> speed(0, 2);
  Edit edit =
      Stage().SetNode("box", {.position = {0, 5, 0},
                              .rotation = glm::angleAxis(0.7, glm::normalize(glm::dvec3(1, 0, 1))),
                              .mesh = Mesh{Box{}},
                              .collider = Collider{Shell{}}});
  for (int i = 0; i < 16; ++i)
    edit.SetNode(std::to_string(i),
                 {.position = {0, 4.62 + 0.05 * i, 0},
                  .collider = Collider{Capsule{0.003, 0.04}},
                  .body = Body{.velocity = {speed(random), speed(random), speed(random)}}});
  Do(edit.Step(20));
  for (int i = 0; i < 16; ++i) {
    EXPECT_TRUE(Pose(std::to_string(i)).asleep) << i;
    EXPECT_GT(At(std::to_string(i)).y, 4) << i;
  }
}

TEST_F(Bodies, AMarbleThatFallsExactlyOnARidgeIsStoppedByIt) {
  const Shell roof{{0, 0, -1, 0, 0, 1, -1, -0.2F, 0, 1, -0.2F, 0}, {0, 2, 1, 0, 1, 3}};
  Do(Stage()
         .SetNode("roof", {.position = {0, 5, 0}, .collider = Collider{roof}})
         .SetNode("ball",
                  {.position = {0, 5.2, 0}, .collider = Collider{Sphere{0.007}}, .body = Body{}}));
  EXPECT_GT(After(0.5).y, 4.99);
  EXPECT_LT(glm::length(*Pose().velocity), 0.5);
}

TEST_F(Bodies, AThinOneRestsOnALargeBallAndOnAWideHull) {
  // Its edges are bevelled by a centimetre.
  Convex platform;
  for (const float side : {-1.0F, 1.0F}) {
    for (const float other : {-1.0F, 1.0F})
      platform.points.insert(platform.points.end(), {15 * side, -1, 15 * other, 15 * side, -0.01F,
                                                     15 * other, 14.99F * side, 0, 14.99F * other});
  }
  for (const Node& ground : {Node{.position = {0, 19, 0}, .collider = Collider{Sphere{1}}},
                             Node{.position = {0, 10, 0}, .collider = Collider{Sphere{10}}},
                             Node{.position = {0, 9.5, 0}, .collider = Collider{Capsule{10, 1}}},
                             Node{.position = {0, 20, 0}, .collider = Collider{platform}}}) {
    for (const glm::dvec3& size : {glm::dvec3(0.09, 0.002, 0.06), glm::dvec3(0.2, 0.02, 0.3)}) {
      Do(Stage()
             .SetNode("ground", ground)
             .SetNode("ball", {.position = {0.01, 20.05, 0.02},
                               .rotation = glm::normalize(glm::dquat(20, 1, 3, 0)),
                               .collider = Collider{Box{size}},
                               .body = Body{}}));
      EXPECT_NEAR(After(15).y, 20 + size.y / 2, 0.0025) << ground.position->y << " " << size.y;
      EXPECT_TRUE(Pose().asleep) << ground.position->y << " " << size.y;
    }
  }
}

TEST_F(Bodies, AThinOneRidesOnARisingMeshOrBox) {
  for (const Collider& shape : {Collider{Shell{}}, Collider{Box{{4, 0.2, 4}}}}) {
    for (const double speed : {0.1, 1.0, 6.0}) {
      Do(Stage()
             .SetNode("lift", {.position = {0, 4.9, 0},
                               .mesh = Mesh{Box{{4, 0.2, 4}}},
                               .collider = shape,
                               .body = Body{.type = BodyType::kKinematic}})
             .SetNode("ball", {.position = {0.3, 5.001, 1},
                               .collider = Collider{Box{{0.1, 0.002, 0.1}}},
                               .body = Body{}})
             .Step(1));
      for (int tick = 1; tick <= 30; ++tick)
        Do(Edit().UpdateNode("lift", {.position = {0, 4.9 + speed * tick / 60, 0}}).Step(1.0 / 60));
      EXPECT_NEAR(At().y, 5.001 + speed / 2, 0.001) << shape.shape.index() << " " << speed;
    }
  }
}

TEST_F(Bodies, AMarbleBouncesToTheSquareOfItsBouncinessFromAnyHeight) {
  for (int i = 0; i < 8; ++i) {
    const double height = 0.5 + 0.007 * i;
    Do(Stage()
           .SetNode("ball", {.position = {0, 0.01 + height, 0},
                             .collider = Collider{.shape = Sphere{0.01}, .bounciness = 0.8},
                             .body = Body{}})
           .Step(0.4));
    double highest = 0;
    ForTicks(20, [&] { highest = std::max(highest, At().y - 0.01); });
    EXPECT_NEAR(highest / height, 0.64, 0.09) << height;
  }
}

TEST_F(Bodies, AThinOneHoldsOnASlopeBelowItsAngleOfFrictionAndSlidesAboveIt) {
  for (const double degrees : {24.0, 32.0}) {
    const double angle = glm::radians(degrees);
    const glm::dquat tilt = glm::angleAxis(angle, glm::normalize(glm::dvec3(1, 0, 2)));
    const glm::dvec3 start = glm::dvec3(0, 9, 0) + tilt * glm::dvec3(0, 0.001, 0);
    Do(Stage()
           .SetNode("slope",
                    {.position = {0, 9, 0}, .rotation = tilt, .collider = Collider{HalfSpace{}}})
           .SetNode("ball", {.position = start,
                             .rotation = tilt,
                             .collider = Collider{Box{{0.09, 0.002, 0.06}}},
                             .body = Body{.can_sleep = false}}));
    const double acceleration = std::max(9.81 * (std::sin(angle) - 0.5 * std::cos(angle)), 0.0);
    EXPECT_NEAR(glm::distance(After(2), start), acceleration * (2 + 1.0 / 60),
                0.001 + 0.04 * acceleration)
        << degrees;
  }
}

TEST_F(Bodies, AHullOfAnyShapeComesToRestOnItsLowestCorner) {
  std::mt19937 random(2);
  std::normal_distribution<float> normal;
  for (const Node& ground : {Block({0, 4.5, 0}, {40, 1, 40}), TiledFloor({0, 5, 0}, 0.5)}) {
    for (int count = 4; count < 400; count *= 2) {
      const glm::vec3 size =
          glm::exp(glm::vec3{normal(random), normal(random), normal(random)}) * 0.03F;
      Convex hull;
      for (int i = 0; i < 3 * count; ++i) hull.points.push_back(normal(random) * size[i % 3]);
      Do(Stage()
             .SetNode("ground", ground)
             .SetNode("ball", {.position = {0, 7, 0}, .collider = Collider{hull}, .body = Body{}})
             .Step(20));
      const NodePose pose = Pose();
      double lowest = HUGE_VAL;
      for (size_t i = 0; i < hull.points.size(); i += 3) {
        const glm::dvec3 point(hull.points[i], hull.points[i + 1], hull.points[i + 2]);
        lowest = std::min(lowest, (*pose.position + *pose.rotation * point).y);
      }
      EXPECT_TRUE(pose.asleep) << count;
      // Its margin is up to 2 mm.
      EXPECT_NEAR(lowest, 5.001, 0.0015) << count;
    }
  }
}

}  // namespace
}  // namespace scenecast::test
