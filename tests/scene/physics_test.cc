// Bodies and colliders, with no server around them.

#include <random>

#include "conversions.h"
#include "server/scene/queries/body_queries.h"
#include "server/scene/queries/particle_queries.h"
#include "server/stream/collider_queries.h"
#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

TEST_F(Bodies, FreeFallFollowsItsClosedForm) {
  Do(Edit().SetNode("ball", Ball({0, 100, 0}, {.velocity = {2, 0, 0}})));
  for (int second = 1; second <= 3; ++second) {
    const glm::dvec3 at = After(1);
    // A tick adds to the velocity and then moves by it, which is half a tick ahead of g t^2 / 2.
    EXPECT_NEAR(at.y, 100 - 9.81 * second * (second + 1.0 / 60) / 2, 1e-9);
    EXPECT_NEAR(at.x, 2 * second, 1e-9);
    EXPECT_NEAR(Pose().velocity->y, -9.81 * second, 1e-9);
  }
  EXPECT_EQ(Read().nodes.at("ball").position->y, 100);
  EXPECT_EQ(subject->position().revision, 2);
}

TEST_F(Bodies, GravityAndDampingAreTheScenesOrTheirOwn) {
  Do(Edit()
         .SetScene({.physics = Physics{.gravity = {0, 0, 1}}})
         .SetNode("ball", Ball({0, 9, 0}))
         .SetNode("own", Ball({9, 9, 0}, {.damping = 2,
                                          .angular_damping = 1,
                                          .gravity = {0, 0, 0},
                                          .velocity = {1, 0, 0},
                                          .angular_velocity = {0, 90, 0}}))
         .Step(1));
  EXPECT_NEAR(Pose().velocity->z, 1, 1e-9);
  EXPECT_NEAR(glm::distance(*Pose("own").velocity, {std::exp(-2), 0, 0}), 0, 1e-9);
  EXPECT_NEAR(Pose("own").angular_velocity->y, 90 * std::exp(-1), 1e-6);
}

TEST_F(Bodies, EachShapeComesToRestOnEachKindOfGround) {
  const std::pair<Node, double> things[] = {
      {{.collider = Collider{Sphere{0.3}}}, 0.3},
      {{.scale = {1, 3, 1}, .collider = Collider{Box{{2, 0.2, 2}}}}, 0.3},
      {{.collider = Collider{.shape = Capsule{0.2, 1}, .rotation = glm::dquat(1, 0, 0, 1)}}, 0.2},
      {{.collider = Collider{.shape = Box{}, .offset = {0, 2, 0}}}, -1.5},
      {{.collider = Collider{Convex{{-1, 1, -1, 1, 1, -1, 0, 1, 1, 0, 2, 0}}}}, -1},
      {{.mesh = Mesh{Cylinder{1, 0.5}}, .collider = Collider{Convex{}}}, 0.25}};
  const Node grounds[] = {{.collider = Collider{HalfSpace{}}},
                          Block({0, -1, 0}, {20, 2, 20}),
                          {.mesh = Mesh{Plane{{20, 30}}}, .collider = Collider{Shell{}}},
                          {.collider = Collider{Shell{{-9, 0, 9, 9, 0, 9, 0, 0, -9}}}}};
  for (const Node& ground : grounds) {
    for (const auto& [thing, height] : things) {
      Do(Stage()
             .DeleteNode("floor")
             .SetNode("ground", ground)
             .SetNode("ball", thing)
             .UpdateNode("ball", {.position = {0, height + 0.5, 0}, .body = Body{}}));
      EXPECT_NEAR(After(12).y, height, 0.01) << &ground - grounds;
      EXPECT_TRUE(Pose().asleep) << &ground - grounds << " " << height;
    }
  }
}

TEST_F(Bodies, ABounceKeepsItsShareOfTheSpeedAndFrictionStopsASlide) {
  Do(Edit()
         .SetScene({.physics = Physics{.gravity = {0, 0, 0}}})
         .SetNode("ball", Ball({0, 1, 0}, {.velocity = {0, -4, 0}}))
         .UpdateNode("ball", {.collider = Collider{.bounciness = 0.5}})
         .Step(1));
  EXPECT_NEAR(Pose().velocity->y, 2, 0.06);
  Do(Stage().SetNode("ball", {.position = {0, 0.1, 0},
                              .collider = Collider{.shape = Box{{1, 0.2, 1}}, .friction = 0.125},
                              .body = Body{.velocity = {4, 0, 0}}}));
  // v^2 / (2 mu g), where mu is the geometric mean of that and 0.5.
  EXPECT_NEAR(After(3).x, 16 / (2 * 0.25 * 9.81), 0.15);
}

TEST_F(Bodies, WhatIsSmallAndFastBouncesLikeAnyOther) {
  const Node grounds[] = {{.collider = Collider{HalfSpace{}}},
                          Block({0, -0.005, 0}, {9, 0.01, 9}),
                          {.collider = Collider{Shell{{-9, 0, 9, 9, 0, 9, 0, 0, -9}}}}};
  for (const Node& ground : grounds) {
    for (const double speed : {3, 7, 40, 300}) {
      Do(Stage()
             .SetScene({.physics = Physics{.gravity = {0, 0, 0}}})
             .DeleteNode("floor")
             .SetNode("ground", ground)
             .SetNode("ball", {.position = {0, 1, 0},
                               .collider = Collider{.shape = Sphere{0.02}, .bounciness = 0.8},
                               .body = Body{.velocity = {0, -speed, 0}}})
             .Step(1));
      EXPECT_NEAR(Pose().velocity->y / speed, 0.8, 0.03) << &ground - grounds << " " << speed;
    }
  }
}

TEST_F(Bodies, FastOnesMeetHeadOnAndNotWhenTheyFlyTogether) {
  const auto shot = [](double x, double z, double speed) {
    return Node{.position = {x, 9, z},
                .collider = Collider{.shape = Sphere{0.05}, .bounciness = 1},
                .body = Body{.gravity = {0, 0, 0}, .velocity = {speed, 0, 0}}};
  };
  Do(Edit()
         .SetNode("left", shot(-5, 0, 70))
         .SetNode("right", shot(5, 0, -70))
         .SetNode("first", shot(0.3, 5, 70))
         .SetNode("second", shot(0, 5, 70)));
  EXPECT_NEAR(After(1, "first").x, 70.3, 1e-9);
  EXPECT_NEAR(At("second").x, 70, 1e-9);
  EXPECT_NEAR(Pose("left").velocity->x, -70, 1);
}

TEST_F(Bodies, SmallBoxesRestOnAPlaneWhereverThatGoes) {
  for (const double size : {0.003, 0.01, 0.02, 0.03, 0.1}) {
    Do(Stage().SetNode("ball", {.position = {0, 1, 0},
                                .rotation = glm::normalize(glm::dquat(3, 1, 0, 2)),
                                .collider = Collider{Box{glm::dvec3(size)}},
                                .body = Body{}}));
    EXPECT_NEAR(After(8).y, size / 2, 0.003) << size;
    EXPECT_TRUE(Pose().asleep) << size;
  }
  Do(Edit().UpdateNode("floor", {.position = {0, 2, 0}}));
  EXPECT_NEAR(After(4).y, 2.05, 0.005);
}

TEST_F(Bodies, AColliderTakesTheSizeThatAGlideEndsAt) {
  Do(Edit().SetNode("ball", Ball({0, 5, 0})).SetNode("block", Block({0, 0, 0}, {9, 1, 9})));
  Do(Edit().MoveNodes({.ids = {"block"}, .scales = {1, 4, 1}, .in_seconds = 0.5}));
  EXPECT_NEAR(After(4).y, 2.5, 0.01);
}

TEST_F(Bodies, ATriggerNoticesAKinematicBodyThatWasThereFirst) {
  Do(Edit().SetNode("ball", Ball({0, 5, 0}, {BodyType::kKinematic})).Step(1));
  const auto events = Must(scene::WatchContacts(*subject, {}));
  Do(Edit()
         .SetNode("zone",
                  {.position = {0, 5, 0}, .collider = Collider{.shape = Box{}, .trigger = true}})
         .Step(1));
  EXPECT_EQ(events->Take().events_size(), 1);
}

TEST_F(Bodies, PushesGoByMassAndLeverage) {
  Do(Edit()
         .SetScene({.physics = Physics{.gravity = {0, 0, 0}}})
         .SetNode("ball", Ball({0, 9, 0}, {.mass = 4}))
         .SetNode("stiff", Ball({9, 9, 0}, {.freeze_rotation = true}))
         .Step(3));
  ASSERT_TRUE(Pose().asleep);
  Do(Edit()
         .PushBody({.id = "ball", .impulse = {2, 0, 0}, .at = {0, 9.5, 0}})
         .PushBody({.id = "stiff", .angular_impulse = {0, 1, 0}}));
  EXPECT_FALSE(Pose().asleep);
  EXPECT_NEAR(Pose().velocity->x, 0.5, 1e-9);
  EXPECT_NEAR(Pose().angular_velocity->z, glm::degrees(-1 / (0.4 * 4 * 0.25)), 1e-6);
  EXPECT_EQ(*Pose("stiff").angular_velocity, glm::dvec3(0));
}

TEST_F(Bodies, WritingAPoseTeleportsAndOtherEditsLeaveItBe) {
  Do(Edit()
         .SetNode("group", {.position = {10, 0, 0}, .scale = {2, 2, 2}})
         .SetNode("ball", Ball({1, 20, 0}))
         .UpdateNode("ball", {.parent = "group"})
         .SetNode("rider", {.parent = "ball", .position = {0, 1, 0}}));
  Must(subject->checkpoints().Create("start"));
  const glm::dvec3 fallen = After(1);
  EXPECT_EQ(fallen.x, 12);
  EXPECT_NEAR(At("rider").y, fallen.y + 2, 1e-9);
  Do(Edit()
         .UpdateNode("ball",
                     {.rotation = glm::dquat(0, 1, 0, 0), .tint = Rgb(0), .body = Body{.mass = 5}})
         .UpdateNode("group", {.position = {0, 0, 0}}));
  EXPECT_EQ(At(), fallen);
  EXPECT_NEAR(At("rider").y, fallen.y - 2, 1e-9);
  EXPECT_NEAR(Pose().velocity->y, -9.81, 1e-9);
  Do(Edit().UpdateNode("ball", {.position = {0, 3, 0}}));
  EXPECT_EQ(At(), glm::dvec3(0, 6, 0));
  EXPECT_EQ(*Pose().velocity, glm::dvec3(0));
  EXPECT_NEAR(After(4).y, 1, 0.01);
  Do(Edit().UpdateNode("ball", {}, {"body"}));
  EXPECT_EQ(At().y, 6);
  Do(Edit().RestoreCheckpoint("start").Step(1));
  Do(Edit().RestoreCheckpoint("start"));
  EXPECT_EQ(At(), glm::dvec3(12, 40, 0));
}

TEST_F(Bodies, ASleeperWakesWhenItsSupportGoesOrGravityChanges) {
  Do(Edit().SetNode("shelf", Block({0, 2, 0}, {3, 1, 3})).SetNode("ball", Ball({0, 3, 0})).Step(3));
  ASSERT_TRUE(Pose().asleep);
  Do(Edit().DeleteNode("shelf"));
  EXPECT_NEAR(After(4).y, 0.5, 0.01);
  Do(Edit().SetScene({.physics = Physics{.gravity = {0, 9, 0}, .max_fall = 20}}));
  EXPECT_THAT(After(20).y, testing::AllOf(testing::Gt(23), testing::Lt(36)));
  EXPECT_TRUE(Pose().asleep);
}

TEST_F(Bodies, LayersDecideWhatMeetsAndNothingFastPassesThrough) {
  Do(Edit()
         .SetNode("group", {.layers = 4})
         .SetNode(
             "shelf",
             {.parent = "group", .position = {0, 2, 0}, .collider = Collider{Box{{30, 0.02, 30}}}})
         .SetNode("ball", Ball({0, 50, 0}, {.velocity = {0, -400, 0}}))
         .SetNode("ghost", Ball({5, 4, 0}))
         .UpdateNode("ghost", {.collider = Collider{.layer_mask = 1}}));
  EXPECT_NEAR(After(5).y, 2.51, 0.02);
  EXPECT_NEAR(At("ghost").y, 0.5, 0.02);
}

TEST_F(Bodies, WhatGlidesOrIsKinematicPushesAndCarries) {
  Do(Edit()
         .SetNode("lift", Block({0, 0.5, 0}, {4, 1, 4}))
         .SetNode("ball", {.position = {0, 1.5, 0}, .collider = Collider{Box{}}, .body = Body{}})
         .Step(3));
  Do(Edit().MoveNodes({.ids = {"lift"}, .positions = {3, 2.5, 0}, .in_seconds = 4}));
  EXPECT_NEAR(glm::distance(After(8), {3, 3.5, 0}), 0, 0.1);
  EXPECT_TRUE(Pose().asleep);
  Do(Edit().UpdateNode("lift", {.body = Body{BodyType::kKinematic}}).Step(3));
  Do(Edit().UpdateNode("lift", {.position = {3, 2.55, 0}}).Step(2.0 / 60));
  EXPECT_GT(Pose().velocity->y, 2);
}

TEST_F(Bodies, ContactsAndTriggersBeginAndEnd) {
  Do(Edit()
         .SetNode("ball", Ball({0, 5, 0}, {.mass = 2}))
         .SetNode("zone",
                  {.position = {0, 3, 0}, .collider = Collider{.shape = Box{}, .trigger = true}}));
  const auto all = Must(scene::WatchContacts(*subject, {}));
  const auto of_floor =
      Must(scene::WatchContacts(*subject, Converted<v1::ContactFilter>(ContactFilter{{"floor"}})));
  const auto triggers = Must(scene::WatchContacts(
      *subject, Converted<v1::ContactFilter>(ContactFilter{.triggers_only = true})));
  Do(Edit().Step(5));
  Do(Edit().DeleteNode("ball").Step(1));
  const std::vector<ContactEvent> events = Converted<ContactEvents>(all->Take()).events;
  std::vector<std::string> story;
  story.reserve(events.size());
  for (const ContactEvent& event : events)
    story.push_back(event.node + (event.ended ? " left " : " met ") + event.other);
  ASSERT_THAT(story,
              ElementsAre("zone met ball", "zone left ball", "ball met floor", "ball left floor"));
  EXPECT_NEAR(events[0].tick, 60 * std::sqrt(2 * 1 / 9.81), 2);
  EXPECT_TRUE(events[0].trigger);
  EXPECT_NEAR(events[2].normal->y, 1, 1e-9);
  EXPECT_NEAR(glm::length(*events[2].point), 0, 0.2);
  EXPECT_THAT(events[2].depth, testing::AllOf(testing::Gt(0), testing::Lt(0.17)));
  EXPECT_NEAR(events[2].impulse, 2 * std::sqrt(2 * 9.81 * 4.5), 2);
  EXPECT_EQ(of_floor->Take().events_size(), 2);
  EXPECT_EQ(triggers->Take().events_size(), 2);
}

TEST_F(Bodies, WhatHangsOnABodyGoesWithItAtEveryTick) {
  Do(Edit()
         .SetNode("ball", Ball({0, 20, 0}, {.velocity = {3, 0, 0}}))
         .SetNode("aura", {.parent = "ball",
                           .trail = Trail{},
                           .emitter = Emitter{.rate = 60, .lifespan = 5, .speed = 0},
                           .collider = Collider{Sphere{0.6}}}));
  const auto births = Must(scene::WatchParticles(*subject, {}));
  EXPECT_NEAR(After(0.5).x, 1.5, 1e-9) << "it does not meet what it carries";
  const auto on_the_arc = [](const glm::dvec3& point) {
    return std::abs(point.y - (20 - 9.81 * point.x * (point.x + 0.05) / 18)) < 0.01;
  };
  const ParticleEvents born = Converted<ParticleEvents>(births->Take());
  EXPECT_GT(born.events.back().position->x, 1.4);
  for (const ParticleEvent& event : born.events) EXPECT_TRUE(on_the_arc(*event.position));
  const sim::TrailPath path = subject->Follow()().trails.at("aura");
  EXPECT_EQ(path.points().size(), 31);
  for (const auto& point : path.points()) EXPECT_TRUE(on_the_arc(point.position));
}

TEST_F(Bodies, TwinRunsAreEqualHoweverTheyAreStepped) {
  const auto run = [&](int pieces) {
    subject = std::make_shared<scene::Scene>("twin", 0, services);
    token = Must(subject->connections().Open("tester"));
    std::mt19937 random(3);
    const auto near = [&] { return static_cast<double>(random() % 400) / 100; };
    Edit edit = Stage();
    const std::array<Collider, 3> shapes = {Collider{Box{}}, Collider{Sphere{}},
                                            Collider{Capsule{0.3}}};
    for (int i = 0; i < 150; ++i)
      edit.SetNode(std::to_string(i), {.position = {near(), 1 + 0.2 * i, near()},
                                       .collider = shapes.at(i % 3),
                                       .body = Body{}});
    Do(edit);
    // The other run's memory lies elsewhere, and it is asked questions.
    std::vector<std::string> clutter;
    for (int i = 0; i < pieces; ++i) {
      clutter.emplace_back(random() % 500, ' ');
      Do(Edit().Step(4.0 / pieces));
      v1::FindOverlapsRequest request;
      request.mutable_volume()->mutable_sphere()->set_radius(3);
      Must(stream::FindOverlaps(*subject, request));
    }
    return Converted<NodePoses>(Must(scene::GetPoses(*subject, {}))).poses;
  };
  const std::vector<NodePose> first = run(1);
  EXPECT_EQ(first.size(), 150);
  EXPECT_TRUE(first == run(80));
}

TEST_F(Bodies, RaysAndVolumesFindColliders) {
  Do(Edit()
         .SetNode("ball", Ball({0, 3, 0}))
         .UpdateNode("ball", {.layers = 2})
         .SetNode("zone",
                  {.position = {0, 5, 0}, .collider = Collider{.shape = Box{}, .trigger = true}})
         .Step(2));
  const auto cast = [&](const RayCast& ray) {
    return Converted<Hit>(
        Must(stream::CastAtColliders(
                 *subject, Converted<v1::CastRaysRequest>(CastRaysRequest{.rays = {ray}})))
            .hits(0));
  };
  const Hit hit = cast({{0.3, 9, 0}, {0, -2, 0}});
  EXPECT_EQ(hit.node, "ball");
  EXPECT_NEAR(hit.distance, 8.1, 0.005);
  EXPECT_NEAR(glm::distance(*hit.normal, {0.6, 0.8, 0}), 0, 0.01);
  EXPECT_EQ(cast({.origin = {0, 9, 0}, .direction = {0, -1, 0}, .layer_mask = 1}).node, "floor");
  EXPECT_EQ(cast({{0, 9, 0}, {0, -1, 0}, 7.9}).node, "");
  const auto inside = [&](const Volume& volume) {
    v1::FindOverlapsRequest request;
    Convert(volume, *request.mutable_volume());
    return Converted<Overlaps>(Must(stream::FindOverlaps(*subject, request))).nodes;
  };
  EXPECT_THAT(inside({Capsule{0.1, 4}, {0, 2.6, 0}}), ElementsAre("ball", "zone"));
  EXPECT_THAT(inside({Sphere{0.2}, {0.55, 1.05, 0}}), ElementsAre());
  EXPECT_THAT(inside({.shape = Box{{20, 20, 20}}, .layer_mask = 1}), ElementsAre("floor", "zone"));
}

TEST_F(Bodies, BadInputIsRefusedWithItsCause) {
  const std::tuple<Node, const char*, const char*> bad[] = {
      {Ball({}, {.mass = -1}), "OUT_OF_RANGE", "body.mass"},
      {{.body = Body{}}, "MISSING_COMPONENT", "has no collider"},
      {{.collider = Collider{}}, "INVALID_VALUE", "collider.shape"},
      {{.collider = Collider{Sphere{0}}}, "OUT_OF_RANGE", "radius"},
      {{.scale = {1, 0, 1}, .collider = Collider{Box{}}}, "OUT_OF_RANGE", "is 1 by 0 by 1 metres"},
      {{.collider = Collider{Convex{{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}}}},
       "INVALID_VALUE",
       "has no volume"},
      {{.mesh = Mesh{Plane{}}, .collider = Collider{Convex{}}}, "INVALID_VALUE", "has no volume"},
      {{.collider = Collider{Convex{}}}, "MISSING_COMPONENT", "no mesh or model"},
      {{.collider = Collider{Shell{{0, 0, 0, 1, 1, 1, 2, 2, 2}}}},
       "INVALID_VALUE",
       "no triangle with an area"},
      {{.collider = Collider{Shell{.indices = {0, 1, 2}}}}, "OUT_OF_RANGE", "mesh.indices"},
      {{.collider = Collider{HalfSpace{}}, .body = Body{}},
       "INVALID_VALUE",
       "a dynamic body needs"},
      {{.spin = Spin{}, .collider = Collider{Box{}}, .body = Body{}},
       "INVALID_VALUE",
       "a spin or tracks"},
      {Ball({}, {.type = BodyType::kKinematic, .angular_velocity = {0, 9, 0}}), "INVALID_VALUE",
       "not dynamic"},
      {Ball({}, {.walk = {1, 0}}), "INVALID_VALUE", "for a character"}};
  for (const auto& [node, reason, cause] : bad)
    EXPECT_FAILS(Commit(Edit().SetNode("bad", node)), reason, cause);
  EXPECT_FAILS(Commit(Edit().PushBody({"floor"})), "MISSING_COMPONENT", "body");
  Do(Edit()
         .SetNode("group", {})
         .UpdateNode("floor", {.parent = "group", .collider = Collider{Box{}}}));
  EXPECT_FAILS(Commit(Edit().UpdateNode("group", {.scale = {1e6, 1, 1}})), "OUT_OF_RANGE",
               "node \"floor\"");
  limits.max_bodies = 1;
  limits.max_physics_work = 120;
  Do(Edit().SetNode("ball", Ball({})).Step(1));
  EXPECT_FAILS(Commit(Edit().SetNode("more", Ball({}))), "LIMIT_EXCEEDED", "max_bodies");
  EXPECT_FAILS(Commit(Edit().Step(2)), "LIMIT_EXCEEDED", "max_physics_work");
}

TEST_F(Bodies, NoViolenceBringsANan) {
  std::mt19937 random(1);
  const auto power = [&](int low, int high) {
    return std::pow(10.0, low + static_cast<int>(random() % (high - low + 1)));
  };
  for (int round = 0; round < 150; ++round) {
    const std::string id = std::to_string(random() % 12);
    const double size = power(-3, 4);
    const std::array<Collider, 3> shapes = {Collider{Box{{size, power(-3, 4), 1}}},
                                            Collider{Sphere{size}}, Collider{Capsule{size, 1}}};
    Do(Edit()
           .SetNode(id, {.position = {0, round % 2, 0},
                         .collider = shapes.at(round % 3),
                         .body = Body{round % 7 == 0 ? BodyType::kCharacter : BodyType::kDynamic,
                                      power(-6, 9)}})
           .PushBody({id,
                      {1.7e308, -power(0, 308), 0},
                      {power(0, 12), 0, 1},
                      {0, power(0, 308), 1.7e308}}));
    EXPECT_LE(glm::length(*Pose(id).velocity), 1000.001);
    Do(Edit().Step(0.05));
    for (const NodePose& pose : Converted<NodePoses>(Must(scene::GetPoses(*subject, {}))).poses) {
      ASSERT_TRUE(std::isfinite(glm::length(*pose.position) + glm::length(*pose.rotation) +
                                glm::length(*pose.angular_velocity)));
      ASSERT_LE(glm::length(*pose.velocity), 1000.001);
    }
  }
}

}  // namespace

}  // namespace scenecast::test
