// Bodies that are fast, crowded or far away, and those that cross the edges of a mesh.

#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

TEST_F(Bodies, WhatIsFastMissesNoThinTrigger) {
  const Node gate = {.position = {20.3, 9, 0},
                     .collider = Collider{.shape = Box{{0.001, 4, 4}}, .trigger = true}};
  const auto watch = Must(scene::WatchContacts(*subject, {}));
  const auto story_of = [&](const Node& target, const Node& bullet, const Edit& more = {}) {
    Do(Stage().SetNode("gate", target).SetNode("ball", bullet));
    Do(Edit(more).Step(0.2));
    return Story(*watch);
  };
  Node bullet = {.position = {0, 9, 0},
                 .collider = Collider{Sphere{0.01}},
                 .body = Body{.velocity = {300, 0, 0}}};
  EXPECT_THAT(story_of(gate, bullet), ElementsAre("gate met ball", "gate left ball"));
  EXPECT_NEAR(At().x, 60, 1e-9) << "a trigger slows nothing";
  EXPECT_THAT(
      story_of(gate, Block({0, 9, 0}, {0.1, 0.1, 0.1}),
               Edit().MoveNodes({.ids = {"ball"}, .positions = {50, 9, 0}, .in_seconds = 0.1})),
      ElementsAre("gate met ball", "gate left ball"));
  bullet.collider->trigger = true;
  EXPECT_THAT(story_of(Block(*gate.position, {0.001, 4, 4}), bullet),
              ElementsAre("ball met gate", "ball left gate"));
  bullet.collider->trigger = false;
  bullet.position->z = 2.1;
  EXPECT_THAT(story_of(gate, bullet), ElementsAre());

  Do(Stage()
         .SetNode("gate", gate)
         .SetNode("ball", Ball({0, 9, 0}))
         .SetNode("aura", {.parent = "ball", .collider = Collider{Sphere{}}})
         .Step(0.1));
  Do(Edit().UpdateNode("ball", {.position = {40, 9, 0}}).Step(0.1));
  EXPECT_THAT(Story(*watch), ElementsAre()) << "what is put somewhere else crosses nothing";
}

TEST_F(Bodies, TheTipOfASpinningBladeMissesNoThinTrigger) {
  const auto watch = Must(scene::WatchContacts(*subject, {}));
  // It turns by 25 degrees in a tick, so it is never at the gate when one ends.
  const Body spins = {.angular_damping = 0, .gravity = {0, 0, 0}, .angular_velocity = {0, 1500, 0}};
  const auto story_of = [&](bool blade_is_trigger, double gate_distance) {
    Do(Stage()
           .SetNode("gate", {.position = {0, 9, -gate_distance},
                             .collider = Collider{.shape = Box{{0.001, 0.2, 0.2}},
                                                  .trigger = !blade_is_trigger}})
           .SetNode("ball", {.position = {0, 9, 0},
                             .collider = Collider{.shape = Box{{4, 0.02, 0.02}},
                                                  .trigger = blade_is_trigger},
                             .body = spins})
           .Step(0.15));
    return Story(*watch);
  };
  EXPECT_THAT(story_of(false, 2.05), ElementsAre("gate met ball", "gate left ball"));
  EXPECT_THAT(story_of(true, 2.05), ElementsAre("ball met gate", "ball left gate"));
  EXPECT_THAT(story_of(false, 2.15), ElementsAre());
}

TEST_F(Bodies, NothingCatchesOnTheSeamsBetweenBoxes) {
  for (const Node& slider :
       {Node{.collider = Collider{Box{{0.2, 0.02, 0.3}}}}, Node{.collider = Collider{Sphere{0.01}}},
        Node{.mesh = Mesh{Box{{0.2, 0.02, 0.3}}}, .collider = Collider{Convex{}}}}) {
    for (const double speed : {0.1, 3.0}) {
      Edit edit = Stage()
                      .SetNode("ball", slider)
                      .UpdateNode("ball", {.position = {0, 5.011, 0},
                                           .body = Body{.velocity = {speed, 0, 0}}});
      for (int i = 0; i < 16; ++i)
        edit.SetNode(std::to_string(i),
                     {.position = {0.4 * i, 4.5, 0},
                      .collider = Collider{.shape = Box{{0.4, 1, 2}}, .friction = 0}});
      Do(edit);
      EXPECT_NEAR(After(2).x, 2 * speed, 0.02 * speed) << slider.collider->shape.index();
    }
  }
}

TEST_F(Bodies, NothingCatchesOnTheInnerEdgesOfAMesh) {
  const std::array<std::pair<const char*, Node>, 4> shapes = {
      {{"box", {.collider = Collider{Box{{0.4, 0.4, 0.4}}}}},
       {"ball", {.collider = Collider{Sphere{0.2}}}},
       {"capsule",
        {.rotation = glm::normalize(glm::dquat(1, 1, 0, 0)), .collider = Collider{Capsule{0.2}}}},
       {"hull", {.mesh = Mesh{Box{{0.4, 0.4, 0.4}}}, .collider = Collider{Convex{}}}}}};
  for (auto [name, node] : shapes) {
    for (const double speed : {2.0, 25.0}) {
      node.position = {-15, 5.195, -3.1};
      node.body = Body{.velocity = {speed, 0, speed / 5}};
      Do(Stage().SetNode("tiles", TiledFloor({0, 5, 0})).SetNode("ball", node));
      double highest = 0;
      ForTicks(60, [&] { highest = std::max(highest, At().y); });
      EXPECT_NEAR(At().x + 15, speed, 0.01 * speed) << name;
      EXPECT_NEAR(At().z + 3.1, speed / 5, 0.01 * speed) << name;
      EXPECT_LT(highest, 5.21) << name << " " << speed;
    }
  }
}

TEST_F(Bodies, AMeshStillHasItsWallsAndItsOuterEdges) {
  // A floor from x = -5 to 5, with a wall at its end.
  const Shell room{{-5, 0, -5, -5, 0, 5, 5, 0, -5, 5, 0, 5, 5, 3, -5, 5, 3, 5},
                   {0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5}};
  for (const Collider& shape : {Collider{Box{}}, Collider{Sphere{}}}) {
    const auto slide = [&](double speed) {
      Do(Stage()
             .SetNode("room",
                      {.position = {0, 5, 0}, .collider = Collider{.shape = room, .friction = 0}})
             .SetNode("ball", {.position = {0, 5.5, 0},
                               .collider = shape,
                               .body = Body{.velocity = {speed, 0, 0}}}));
      return After(3);
    };
    EXPECT_THAT(slide(3).x, testing::AllOf(testing::Gt(3.5), testing::Lt(4.51)));
    EXPECT_NEAR(At().y, 5.5, 0.01);
    EXPECT_LT(slide(-3).y, 1);
  }
}

TEST_F(Bodies, WhatStartsLevelWithAMeshComesOutOnTop) {
  for (const Collider& shape :
       {Collider{Box{{0.4, 0.4, 0.4}}}, Collider{Sphere{0.2}}, Collider{Box{{0.02, 0.02, 0.02}}}}) {
    for (const double x : {0.0, 5.3}) {
      Do(Stage()
             .SetNode("tiles", TiledFloor({0, 5, 0}, 0.5))
             .SetNode("ball", {.position = {x, 5, x}, .collider = shape, .body = Body{}}));
      EXPECT_GT(After(3).y, 5.009) << shape.shape.index() << " " << x;
    }
  }
}

TEST_F(Bodies, AHullWhoseMiddleIsNotInsideItStillLandsOnAMesh) {
  const Convex corner{{0, 0, 0, 0.2F, 0, 0, 0, 0.2F, 0, 0, 0, 0.2F}};
  Convex wedge = corner;
  wedge.points.insert(wedge.points.end(), {0.2F, 0, 0.2F, 0, 0.2F, 0.2F});
  Edit edit = Stage().SetNode("tiles", TiledFloor({0, 5, 0}, 0.5));
  for (int i = 0; i < 24; ++i)
    edit.SetNode(std::to_string(i),
                 {.position = {i - 12, 6, 0},
                  .rotation = glm::angleAxis(0.26 * i, glm::normalize(glm::dvec3(1, 0, -1))),
                  .collider = Collider{i % 2 == 0 ? corner : wedge},
                  .body = Body{}});
  Do(edit.Step(20));
  for (int i = 0; i < 24; ++i) {
    EXPECT_GT(At(std::to_string(i)).y, 4.999) << i;
    EXPECT_TRUE(Pose(std::to_string(i)).asleep) << i;
  }
}

TEST_F(Bodies, AStackOfTwistedCratesFallsAsleep) {
  Edit edit = Stage();
  for (int i = 0; i < 5; ++i)
    edit.SetNode(std::to_string(i), {.position = {0, 0.5 + i, 0},
                                     .rotation = glm::angleAxis(0.12 * i, glm::dvec3(0, 1, 0)),
                                     .collider = Collider{Box{}},
                                     .body = Body{}});
  Do(edit.Step(12));
  EXPECT_TRUE(Pose("4").asleep);
  EXPECT_NEAR(glm::distance(At("4"), {0, 4.5, 0}), 0, 0.05);
}

TEST_F(Bodies, WhatComesToRestMeetsItsGroundOnce) {
  const auto watch = Must(scene::WatchContacts(*subject, {}));
  for (const Node& ground : {Block({0, 4.5, 0}, {40, 1, 40}), TiledFloor({0, 5, 0}, 0.5)}) {
    Edit edit = Stage()
                    .SetNode("ground", ground)
                    .SetNode("table", {.position = {3, 5.52, 0}, .body = Body{.compound = true}});
    for (int i = 0; i < 4; ++i)
      edit.SetNode(std::to_string(i), {.parent = "table",
                                       .position = {i % 2, 0, i < 2 ? 0 : 1},
                                       .collider = Collider{Box{{0.06, 1, 0.06}}}});
    Do(edit.SetNode("walker", {.position = {0, 6.2, 0},
                               .collider = Collider{Capsule{}},
                               .body = Body{.type = BodyType::kCharacter, .walk = {0, 1}}}));
    Do(Edit().Step(5));
    EXPECT_THAT(Story(*watch),
                testing::UnorderedElementsAre("0 met ground", "1 met ground", "2 met ground",
                                              "3 met ground", "ground met walker"));
    Do(Stage().Step(0.1));
    Story(*watch);
  }
}

TEST_F(Bodies, CargoStaysInItsTrayWhenContactsAreScarce) {
  limits.max_contacts = 8;
  subject = std::make_shared<scene::Scene>("scarce", 0, services);
  token = Must(subject->connections().Open("tester"));
  Edit edit = Stage();
  for (int i = 1; i <= 3; ++i) edit.SetNode(std::to_string(i), Ball({5 * i, 0.5, 0}));
  Do(edit.SetNode("tray", {.position = {0, 0.5, 0}, .body = Body{.mass = 20, .compound = true}})
         .SetNode("base", {.parent = "tray", .collider = Collider{Box{{3, 1, 3}}}})
         .SetNode("side", {.parent = "tray", .position = {1.2, 2, 0}, .collider = Collider{Box{}}})
         .Step(0.5));
  Do(Edit().SetNode("ball", Ball({0, 1.6, 0})));
  EXPECT_NEAR(After(1).y, 1.5, 0.01);
}

TEST_F(Bodies, PastMaxContactsBodiesAreHeldAndPassThroughNothing) {
  limits.max_contacts = 4;
  subject = std::make_shared<scene::Scene>("crowded", 0, services);
  token = Must(subject->connections().Open("tester"));
  Edit stack = Stage();
  for (int i = 0; i < 8; ++i)
    stack.SetNode(std::to_string(i),
                  {.position = {0, 1 + 2 * i, 0}, .collider = Collider{Box{}}, .body = Body{}});
  Do(stack);
  EXPECT_THAT(Must(Commit(Edit().Step(8))).warnings(),
              ElementsAre(testing::HasSubstr("max_contacts")));
  EXPECT_NEAR(At("0").y, 0.5, 0.02);
  for (int i = 1; i < 8; ++i)
    EXPECT_GT(At(std::to_string(i)).y - At(std::to_string(i - 1)).y, 0.7) << i;
  for (int i = 0; i < 5; ++i) Do(Edit().DeleteNode(std::to_string(i)));
  Do(Edit().Step(8));
  for (int i = 5; i < 8; ++i)
    EXPECT_NEAR(At(std::to_string(i)).y, i - 4.5, 0.02) << "there is room again";
}

TEST_F(Bodies, RegionsTenThousandKilometresAwayBehaveAsTheOriginDoes) {
  const std::array<glm::dvec3, 4> regions = {
      {{0, 0, 0}, {1e7, 0, 0}, {-1e7, 0, 1e7}, {3e6, 1e7, -1e7}}};
  const std::vector<std::pair<std::string, Node>> nodes = {
      {"slab", Block({0, 4.5, 0}, {20, 1, 20})},
      {"tiles", TiledFloor({40, 5, 0})},
      {"bouncer",
       {.position = {-5, 8, 0},
        .collider = Collider{.shape = Sphere{}, .bounciness = 0.6},
        .body = Body{.velocity = {0.5, 0, 0}}}},
      {"lower", {.position = {0, 5.5, 0}, .collider = Collider{Box{}}, .body = Body{}}},
      {"upper", {.position = {0.2, 6.6, 0}, .collider = Collider{Box{}}, .body = Body{}}},
      {"crumb",
       {.position = {3, 5.1, 3}, .collider = Collider{Box{{0.02, 0.02, 0.02}}}, .body = Body{}}},
      {"slider", Ball({35, 5.5, 0.1}, {.velocity = {2, 0, 0}})},
      {"bullet",
       {.position = {-5, 50, 5},
        .collider = Collider{Sphere{0.02}},
        .body = Body{.velocity = {0, -700, 0}}}},
      {"walker",
       {.position = {5, 6.1, -5},
        .collider = Collider{Capsule{}},
        .body = Body{.type = BodyType::kCharacter, .walk = {0, 1}}}},
      {"pendulum",
       {.position = {1, 20, 0},
        .collider = Collider{Sphere{0.1}},
        .body = Body{},
        .joint = PhysicsJoint{.kind = BallJoint{}, .anchor = {-1, 0, 0}}}}};
  Edit edit = Stage().DeleteNode("floor");
  for (size_t region = 0; region < regions.size(); ++region) {
    for (auto [name, node] : nodes) {
      *node.position += regions.at(region);
      edit.SetNode(name + std::to_string(region), node);
    }
  }
  Do(edit.Step(5));
  for (size_t region = 1; region < regions.size(); ++region) {
    for (const auto& [name, node] : nodes) {
      const NodePose far = Pose(name + std::to_string(region));
      EXPECT_NEAR(glm::distance(*far.position - regions.at(region), At(name + "0")), 0, 0.002)
          << far.id;
      EXPECT_EQ(far.asleep, Pose(name + "0").asleep) << far.id;
    }
  }
  EXPECT_NEAR(At("bullet0").y, 5.02, 0.005);
  EXPECT_TRUE(Pose("upper0").asleep);
}

}  // namespace
}  // namespace scenecast::test
