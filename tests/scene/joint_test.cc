// Joints between bodies, against the formulas of mechanics.

#include <numbers>
#include <random>

#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

constexpr double kGravity = 9.81;

class Joints : public Bodies {
 protected:
  static Node Bob(const glm::dvec3& position, const PhysicsJoint& joint, double mass = 1) {
    return {.position = position,
            .collider = Collider{Sphere{0.05}},
            .body = Body{.mass = mass, .angular_damping = 0, .can_sleep = false},
            .joint = joint};
  }
  // A metre wide, with its hinge along Y on its left edge, at the origin.
  static Node Door(const HingeJoint& hinge) {
    return {.position = {0.5, 2, 0},
            .collider = Collider{Box{{1, 2, 0.05}}},
            .body = Body{.mass = 12, .angular_damping = 0},
            .joint = PhysicsJoint{.kind = hinge, .anchor = {-0.5, 0, 0}}};
  }
  double DoorDegrees() const { return glm::degrees(std::atan2(-At("door").z, At("door").x)); }

  // The mean time between the moments at which `measure` rises through 0.
  double PeriodOf(int ticks, const std::function<double()>& measure) {
    std::vector<double> crossings;
    double last = measure();
    int tick = 0;
    ForTicks(ticks, [&] {
      const double now = measure();
      if (last < 0 && now >= 0) crossings.push_back(tick + last / (last - now));
      last = now;
      ++tick;
    });
    if (crossings.size() < 2) return 0;
    return (crossings.back() - crossings.front()) / 60 / static_cast<double>(crossings.size() - 1);
  }
};

TEST_F(Joints, APendulumHasItsPeriodAndKeepsItsSwing) {
  const std::array<PhysicsJoint, 2> kinds = {PhysicsJoint{HingeJoint{{0, 0, 1}}},
                                             PhysicsJoint{BallJoint{}}};
  for (PhysicsJoint joint : kinds) {
    for (const double degrees : {5.0, 80.0}) {
      const double angle = glm::radians(degrees);
      const glm::dvec3 arm = 2.0 * glm::dvec3(std::sin(angle), -std::cos(angle), 0);
      joint.anchor = -arm;
      Do(Stage().SetNode("ball", Bob(glm::dvec3(0, 5, 0) + arm, joint)));
      const double length = 2 + 0.4 * 0.05 * 0.05 / 2;
      const double exact =
          4 * std::sqrt(length / kGravity) * std::comp_ellint_1(std::sin(angle / 2));
      EXPECT_NEAR(PeriodOf(600, [&] { return At().x; }) / exact, 1, 0.005) << degrees;
      double farthest = 0;
      ForTicks(200, [&] {
        farthest = std::max(farthest, At().x);
        EXPECT_NEAR(glm::distance(At(), {0, 5, 0}), 2, 0.002);
      });
      EXPECT_NEAR(farthest / arm.x, 1, 0.02) << degrees;
    }
  }
}

TEST_F(Joints, AShortPendulumGainsNoEnergyInMinutes) {
  for (const double length : {0.25, 0.5}) {
    Do(Stage().SetNode("ball",
                       Bob({length, 5, 0}, {.kind = BallJoint{}, .anchor = {-length, 0, 0}})));
    for (int i = 0; i < 24; ++i) Do(Edit().Step(10));
    double highest = 0;
    ForTicks(100, [&] { highest = std::max(highest, At().y); });
    EXPECT_NEAR((highest - 5) / length, 0, 0.02) << length;
  }
}

TEST_F(Joints, ASpringSagsByItsLoadAndRingsAtItsFrequency) {
  const auto hang = [&](double stiffness, double damping) {
    Do(Stage().SetNode(
        "ball",
        Bob({0, 5, 0},
            {SpringJoint{.to_anchor = {0, 7, 0}, .stiffness = stiffness, .damping = damping}}, 2)));
  };
  hang(50, 0);
  const double level = 5 - 2 * kGravity / 50;
  EXPECT_NEAR(PeriodOf(400, [&] { return At().y - level; }),
              2 * std::numbers::pi * std::sqrt(2.0 / 50), 0.003);
  double lowest = 5;
  ForTicks(80, [&] { lowest = std::min(lowest, At().y); });
  EXPECT_NEAR((level - lowest) / (5 - level), 1, 0.02);
  for (const double stiffness : {50.0, 5e4, 1e12}) {
    hang(stiffness, 20);
    EXPECT_NEAR(After(5).y, 5 - 2 * kGravity / stiffness, 1e-5) << stiffness;
  }
}

TEST_F(Joints, ARopeIsSlackUntilItsLength) {
  Do(Stage().SetNode(
      "ball",
      Bob({0, 9, 0},
          {SpringJoint{.to_anchor = {0, 10, 0}, .stiffness = 0, .damping = 0, .max_length = 3}})));
  EXPECT_NEAR(After(0.5).y, 9 - kGravity * 0.5 * (0.5 + 1.0 / 60) / 2, 1e-9);
  ForTicks(60, [&] { EXPECT_GT(At().y, 7 - 1e-6); });
  EXPECT_NEAR(At().y, 7, 1e-6);
}

TEST_F(Joints, AHingesMotorHasItsTorqueItsSpeedAndItsLimits) {
  Do(Edit().SetNode("door", Door({.motor = JointMotor{.speed = 90, .max_force = 2}})).Step(1));
  const double inertia = 12 * (1.0 / 3 + 0.05 * 0.05 / 12);
  EXPECT_NEAR(glm::radians(Pose("door").angular_velocity->y), 2 / inertia, 0.002);
  Do(Edit().Step(4));
  EXPECT_NEAR(Pose("door").angular_velocity->y, 90, 0.01);

  Do(Stage().SetNode(
      "door", Door({.min_degrees = -30, .max_degrees = 170, .motor = JointMotor{.speed = 2000}})));
  ForTicks(60, [&] { EXPECT_LT(std::abs(DoorDegrees()), 170.1); });
  EXPECT_NEAR(DoorDegrees(), 170, 0.01);
  const auto drive = [&](const JointMotor& motor) {
    Do(Edit().UpdateNode("door", {.joint = PhysicsJoint{HingeJoint{.motor = motor}}}).Step(4));
  };
  drive({.speed = -100});
  EXPECT_NEAR(DoorDegrees(), -30, 0.01);
  drive({.target = 45});
  EXPECT_NEAR(DoorDegrees(), 45, 0.01);
  Do(Edit().Step(3));
  EXPECT_TRUE(Pose("door").asleep);
  Do(Stage().SetNode("door", Door({.motor = JointMotor{.speed = 1}})).Step(10));
  EXPECT_NEAR(DoorDegrees(), 10, 0.01) << "a slow motor does not fall asleep";
}

TEST_F(Joints, ASliderFallsAlongItsRailToItsLimitAndItsMotorLiftsWhatItCan) {
  const glm::dvec3 rail(0.8, 0.6, 0);
  Do(Edit()
         .SetNode("ball", Bob({0, 9, 0}, {SliderJoint{rail, -5, 2}}, 10))
         .PushBody({.id = "ball", .impulse = {0, 0, 50}, .angular_impulse = {1, 2, 3}}));
  const auto travel = [&] { return glm::dot(At() - glm::dvec3(0, 9, 0), rail); };
  EXPECT_NEAR(After(1).z, 0, 1e-3);
  EXPECT_NEAR(travel(), -0.6 * kGravity * (1 + 1.0 / 60) / 2, 1e-3);
  EXPECT_NEAR(Pose().rotation->w, 1, 1e-4);
  const auto lift = [&](double force) {
    Do(Edit()
           .UpdateNode("ball", {.joint = PhysicsJoint{SliderJoint{
                                    .motor = JointMotor{.target = 1, .max_force = force}}}})
           .Step(12));
    return travel();
  };
  EXPECT_NEAR(lift(0.95 * 6 * kGravity), -5, 1e-3);
  EXPECT_NEAR(lift(1.5 * 6 * kGravity), 1, 1e-3);
}

TEST_F(Joints, ABallJointKeepsToItsConeAndItsTwist) {
  Do(Edit().SetNode(
      "ball", {.position = {1, 5, 0},
               .collider = Collider{Box{}},
               .body = Body{.angular_damping = 3},
               .joint = PhysicsJoint{.kind = BallJoint{{1, 0, 0}, 30, 20}, .anchor = {-1, 0, 0}}}));
  EXPECT_NEAR(After(3).y, 5 - std::sin(glm::radians(30.0)), 0.002);
  Do(Edit()
         .SetScene({.clock = ClockMode::kManual, .physics = Physics{.gravity = {0, 0, 0}}})
         .UpdateNode("ball", {.position = {1, 5, 0}, .body = Body{.angular_velocity = {500, 0, 0}}})
         .Step(1));
  EXPECT_NEAR(glm::degrees(glm::angle(*Pose().rotation)), 20, 0.01);
}

TEST_F(Joints, AFixedPairMovesAsOneBodyAndAChainBearsAHeavyLoad) {
  Do(Edit()
         .SetNode("heavy", Ball({0, 50, 0}, {.mass = 3}))
         .SetNode("ball", Bob({0.3, 50, 0}, {.kind = FixedJoint{}, .to = "heavy"}))
         .PushBody({"ball", {4, 0, 0}})
         .Step(1));
  EXPECT_NEAR(Pose("heavy").velocity->x, 1, 1e-3);
  EXPECT_NEAR(At().x - At("heavy").x, 0.3, 1e-3) << "they overlap, and do not collide";

  Edit chain = Stage();
  for (int i = 0; i < 10; ++i) {
    PhysicsJoint joint{.kind = BallJoint{}, .anchor = {0, 0.1, 0}};
    if (i > 0) joint.to = std::to_string(i - 1);
    chain.SetNode(std::to_string(i), Bob({0, 5 - 0.2 * i, 0}, joint, i == 9 ? 50 : 1));
  }
  Do(chain.Step(5));
  EXPECT_NEAR(At("9").y, 5 - 1.8, 0.001);
  Do(Edit().PushBody({"9", {50, 0, 0}}));
  EXPECT_NEAR(PeriodOf(600, [&] { return At("9").x; }) / std::sqrt(1.9 / kGravity),
              2 * std::numbers::pi, 0.15);
  ForTicks(200, [&] { ASSERT_NEAR(glm::distance(At("9"), {0, 5.1, 0}), 1.9, 0.005); });
}

TEST_F(Joints, AnArmOfLightLinksHoldsOutWhatItsMotorsAreRatedFor) {
  const auto height_with = [&](double torque) {
    Edit arm = Stage();
    for (int i = 0; i < 4; ++i) {
      PhysicsJoint joint{.kind = HingeJoint{.axis = {0, 0, 1},
                                            .motor = JointMotor{.target = 0, .max_force = torque}},
                         .anchor = {-0.25, 0, 0}};
      if (i > 0) joint.to = std::to_string(i - 1);
      arm.SetNode(std::to_string(i), Bob({0.25 + 0.5 * i, 5, 0}, joint, i == 3 ? 100 : 0.1));
    }
    Do(arm);
    return After(2, "3").y;
  };
  const double load = (100 * 1.75 + 0.1 * 2.25) * kGravity;
  EXPECT_NEAR(height_with(1.02 * load), 5, 0.001);
  EXPECT_LT(height_with(0.98 * load), 4.9);
}

TEST_F(Joints, ABridgeThatIsFixedAtBothEndsBearsALoadAndComesToRest) {
  Edit bridge = Stage();
  // Its planks are half a metre long, and start as a V.
  const auto end_of = [](int i) { return glm::dvec3(0.48 * i, 5 + 0.14 * std::abs(i - 5), 0); };
  for (int i = 0; i < 10; ++i) {
    const glm::dvec3 middle = (end_of(i) + end_of(i + 1)) / 2.0;
    PhysicsJoint joint{.kind = HingeJoint{{0, 0, 1}}, .anchor = end_of(i) - middle};
    if (i > 0) joint.to = std::to_string(i - 1);
    bridge.SetNode(std::to_string(i), {.position = middle,
                                       .collider = Collider{Box{{0.4, 0.05, 1}}},
                                       .body = Body{.mass = i == 4 ? 80 : 4, .damping = 1},
                                       .joint = joint});
  }
  Do(bridge
         .SetNode("end", {.parent = "9",
                          .position = (end_of(10) - end_of(9)) / 2.0,
                          .joint = PhysicsJoint{HingeJoint{{0, 0, 1}}}})
         .Step(15));
  EXPECT_NEAR(glm::distance(At("end"), end_of(10)), 0, 0.003);
  EXPECT_NEAR(glm::distance(At("0"), end_of(0)), 0.25, 0.003);
  EXPECT_NEAR(At("4").y, 5.05, 0.1);
  EXPECT_TRUE(Pose("4").asleep);
}

TEST_F(Joints, ATautBridgeCatchesALoad) {
  for (const int planks : {12, 30}) {
    Edit bridge = Stage();
    for (int i = 0; i < planks; ++i) {
      PhysicsJoint joint{.kind = HingeJoint{{0, 0, 1}}, .anchor = {-0.25, 0, 0}};
      if (i > 0) joint.to = std::to_string(i - 1);
      bridge.SetNode(std::to_string(i), {.position = {0.25 + 0.5 * i, 5, 0},
                                         .collider = Collider{Box{{0.45, 0.05, 1}}},
                                         .body = Body{.mass = 3},
                                         .joint = joint});
    }
    Do(bridge
           .SetNode("end", {.parent = std::to_string(planks - 1),
                            .position = {0.25, 0, 0},
                            .joint = PhysicsJoint{HingeJoint{{0, 0, 1}}}})
           .SetNode("load", {.position = {0.25 * planks, 6, 0},
                             .collider = Collider{Box{{0.6, 0.6, 0.6}}},
                             .body = Body{.mass = 80}}));
    ForTicks(600, [&] { ASSERT_LT(At("load").y, 6); });
    EXPECT_NEAR(At("load").y, 5.15, 0.15);
    EXPECT_NEAR(At("0").x, 0.25, 0.015);
    EXPECT_NEAR(At("end").x, 0.5 * planks, 0.015);
    EXPECT_TRUE(Pose("load").asleep);
  }
}

TEST_F(Joints, ACartGoesAtTheSpeedOfItsWheelsRims) {
  Edit cart = Stage().SetNode(
      "cart",
      {.position = {0, 0.3, 0}, .collider = Collider{Box{{2, 0.2, 1}}}, .body = Body{.mass = 200}});
  for (int i = 0; i < 4; ++i) {
    cart.SetNode(std::to_string(i),
                 {.position = {i < 2 ? -0.8 : 0.8, 0.3, i % 2 == 0 ? -0.6 : 0.6},
                  .collider = Collider{Sphere{0.3}},
                  .body = Body{.mass = 5},
                  .joint = PhysicsJoint{
                      .kind = HingeJoint{.axis = {0, 0, -1},
                                         .motor = JointMotor{.speed = 360, .max_force = 50}},
                      .to = "cart"}});
  }
  Do(cart.Step(3));
  const glm::dvec3 before = At("cart");
  EXPECT_NEAR(glm::distance(After(1, "cart") - before, {0.6 * std::numbers::pi, 0, 0}), 0, 0.04);
  EXPECT_NEAR(At("cart").y, 0.3, 0.005);
}

TEST_F(Joints, AKinematicBodyTakesItsJointAlongAndOtherEditsAssembleItAgain) {
  Node hook = Block({0, 9, 0}, {1, 1, 1});
  hook.body = Body{BodyType::kKinematic};
  Do(Edit()
         .SetNode("hook", hook)
         .SetNode("ball", Bob({0, 7, 0}, {.kind = FixedJoint{}, .to = "hook"}))
         .Step(1));
  for (int i = 1; i <= 30; ++i)
    Do(Edit().UpdateNode("hook", {.position = {0.1 * i, 9, 0}}).Step(1.0 / 60));
  EXPECT_NEAR(glm::distance(At(), {3, 7, 0}), 0, 0.002);
  Do(Edit().UpdateNode("ball", {.position = {0, 4, 0}}));
  EXPECT_NEAR(glm::distance(After(1), {0, 4, 0}), 0, 0.002);

  Do(Stage().SetNode("door", Door({})).UpdateNode("door", {.position = {10, 2, 0}}).Step(1));
  EXPECT_NEAR(At("door").x, 10, 1e-6);
  Do(Edit().UpdateNode("door", {}, {"joint"}).Step(2));
  EXPECT_LT(At("door").y, 1.01);
}

TEST_F(Joints, OneThatSleepsFollowsAHookThatIsMoved) {
  Do(Edit()
         .SetNode("hook", Block({0, 5, 0}, {0.1, 0.1, 0.1}))
         .SetNode("rig", {})
         .SetNode("ball", Ball({0, 3, 0}))
         .UpdateNode("hook", {.parent = "rig"})
         .UpdateNode("ball",
                     {.parent = "rig", .joint = PhysicsJoint{.kind = FixedJoint{}, .to = "hook"}})
         .Step(4));
  ASSERT_TRUE(Pose().asleep);
  Do(Edit().UpdateNode("rig", {.position = {0, 1, 0}}));
  EXPECT_NEAR(After(2).y, 4, 0.001);
}

TEST_F(Joints, AColliderThatABodyCarriesStandsForThatBody) {
  Do(Edit()
         .SetNode("light", Ball({0, 50, 0}, {.gravity = {0, 0, 0}}))
         .SetNode("handle",
                  {.parent = "light", .position = {0, -1, 0}, .collider = Collider{Sphere{}}})
         .SetNode("ball", Bob({0, 47, 0}, {.kind = FixedJoint{}, .to = "handle"}))
         .Step(1));
  EXPECT_NEAR(Pose("light").velocity->y, -kGravity / 2, 1e-3);
  EXPECT_FAILS(Commit(Edit().UpdateNode(
                   "light", {.joint = PhysicsJoint{.kind = FixedJoint{}, .to = "handle"}})),
               "INVALID_VALUE", "own body");
}

TEST_F(Joints, ANewJointHoldsABodyWhereItIsNow) {
  Do(Edit().SetNode("ball", Ball({0, 20, 0})).Step(1));
  const glm::dvec3 caught = At();
  Do(Edit().SetNode("grip", {.parent = "ball", .joint = PhysicsJoint{FixedJoint{}}}));
  EXPECT_NEAR(glm::distance(After(1), caught), 0, 1e-3);
  Do(Edit().UpdateNode("ball", {.body = Body{.mass = 5}}));
  EXPECT_NEAR(glm::distance(After(1), caught), 0, 1e-3);
  Do(Edit().DeleteNode("grip"));
  EXPECT_NEAR(After(4).y, 0.5, 0.01) << "it wakes";
}

TEST_F(Joints, AWhippedChainNeverGainsEnergy) {
  std::mt19937 random(5);
  const auto any = [&] { return static_cast<double>(random() % 200) / 100 - 1; };
  Edit edit =
      Stage().SetScene({.clock = ClockMode::kManual, .physics = Physics{.gravity = {0, 0, 0}}});
  for (int i = 0; i < 12; ++i) {
    const std::array<PhysicsJoint, 3> kinds = {PhysicsJoint{BallJoint{}},
                                               PhysicsJoint{HingeJoint{{any(), any(), 1}, -90, 90}},
                                               PhysicsJoint{BallJoint{{1, 0, 0}, 60, 30}}};
    PhysicsJoint joint = kinds.at(i % 3);
    joint.anchor = {-0.1, 0, 0};
    if (i > 0) joint.to = std::to_string(i - 1);
    edit.SetNode(std::to_string(i), Bob({0.2 * i, 9, 0}, joint));
  }
  Do(edit.PushBody({"11", {0, 8, 3}}));
  const auto energy = [&] {
    double sum = 0;
    for (const NodePose& pose : Converted<NodePoses>(Must(scene::GetPoses(*subject, {}))).poses)
      sum += std::pow(glm::length(*pose.velocity), 2) +
             0.001 * std::pow(glm::radians(glm::length(*pose.angular_velocity)), 2);
    return sum;
  };
  const double at_first = energy();
  ForTicks(600, [&] { ASSERT_LT(energy(), at_first); });
}

TEST_F(Joints, BadInputIsRefusedWithItsPlace) {
  Do(Edit().SetNode("group", {}));
  const std::tuple<PhysicsJoint, const char*, const char*> bad[] = {
      {{}, "INVALID_VALUE", "joint.kind"},
      {{.kind = FixedJoint{}, .to = "flor"}, "NODE_NOT_FOUND", "joint.to"},
      {{.kind = FixedJoint{}, .to = "group"}, "MISSING_COMPONENT", "joint.to is \"group\""},
      {{.kind = FixedJoint{}, .to = "bad"}, "INVALID_VALUE", "own body"},
      {{HingeJoint{{0, 0, 0}}}, "INVALID_VALUE", "joint.hinge.axis"},
      {{HingeJoint{.min_degrees = 10, .max_degrees = 5}},
       "OUT_OF_RANGE",
       "joint.hinge.min_degrees"},
      {{SpringJoint{.min_length = 2, .max_length = 1}}, "OUT_OF_RANGE", "joint.spring.min_length"}};
  for (const auto& [joint, reason, cause] : bad)
    EXPECT_FAILS(Commit(Edit().SetNode("bad", Bob({}, joint))), reason, cause);
  EXPECT_FAILS(Commit(Edit().UpdateNode("group", {.joint = PhysicsJoint{FixedJoint{}}})),
               "MISSING_COMPONENT", "has a body");

  limits.max_joints = 1;
  Do(Edit().SetNode("ball", Bob({0, 1, 0}, {.kind = FixedJoint{}, .to = "floor"})));
  EXPECT_FAILS(Commit(Edit().DeleteNode("floor")), "IN_USE", "joint.to of node \"ball\"");
  EXPECT_FAILS(Commit(Edit().UpdateNode("floor", {}, {"collider"})), "MISSING_COMPONENT",
               "node \"ball\"");
  EXPECT_FAILS(Commit(Edit().SetNode("door", Door({}))), "LIMIT_EXCEEDED", "max_joints");
}

}  // namespace
}  // namespace scenecast::test
