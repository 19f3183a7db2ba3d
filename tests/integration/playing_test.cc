// Input, seats, and bodies that are watched, held and stored.

#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"
#include "tests/support/test_viewer.h"

namespace scenecast::test {
namespace {

using std::chrono::milliseconds;

class Playing : public LiveServerTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(Edit()
               .SetScene({.clock = ClockMode::kManual, .physics = Physics{.gravity = {0, 0, 0}}})
               .SetNode("ball", {.mesh = Mesh{Box{{1, 1, 0.002}}, "red"},
                                 .collider = Collider{Sphere{}},
                                 .body = Body{}}));
  }

  TestViewer Join(const std::string& name) const {
    return TestViewer({.address = server.address(), .author = name});
  }
  NodePose Ball() const { return Must(scene.GetPoses()).poses.at(0); }

  static std::vector<InputEvent> Take(InputWatch& watch, size_t count) {
    std::vector<InputEvent> events;
    while (events.size() < count)
      std::ranges::copy(Must(watch.Next()).events, std::back_inserter(events));
    return events;
  }
};

TEST_F(Playing, ASubscriberHearsWhoDidWhat) {
  std::optional<TestViewer> ann = Join("ann");
  InputWatch watch = Must(scene.WatchInput());
  InputWatch quiet = Must(scene.WatchInput({.no_moves = true}));
  const std::string viewer = ann->view.viewer();
  ann->Send(PointerPhase::kMove, {100, 50}, 0);
  Must(ann->view.Send({KeyInput{"w", true}}));
  Must(ann->view.Send({GamepadInput{1, "leftx", -0.5}}));
  ann->Press({50, 50}, 7);
  Must(ann->view.Send({KeyInput{}}));
  EXPECT_FAILS(ann->view.Next(), "INVALID_VALUE", "input.key.name");
  ann.reset();
  const std::vector<InputEvent> events = Take(watch, 6);
  EXPECT_EQ(events[0].kind, InputEventKind::kJoined);
  EXPECT_NEAR(glm::distance(*events[1].direction, glm::normalize(glm::dvec3(1, 0, -1))), 0, 1e-9);
  EXPECT_EQ(*events[1].origin, glm::dvec3(0, 0, 5));
  EXPECT_EQ(events[2].input, (Input{KeyInput{"w", true}}));
  EXPECT_EQ(events[3].input, (Input{GamepadInput{1, "leftx", -0.5}}));
  EXPECT_EQ(events[4].touch->pointer, 7);
  EXPECT_EQ(events[4].touch->hit->node, "ball");
  EXPECT_EQ(events[5].kind, InputEventKind::kLeft);
  for (const InputEvent& event : events)
    EXPECT_EQ(std::tie(event.viewer, event.name), std::tuple(viewer, "ann"));
  EXPECT_EQ(Take(quiet, 5)[1], events[2]);
}

TEST_F(Playing, AButtonClaimsThePointerAndIsPressedOnlyIfItEndsThere) {
  Commit(Edit().SetNode(
      "go", {.overlay = Overlay{.anchor = {0.5, 0.5}, .size = {20, 20}, .button = true}}));
  TestViewer hand = Join("ann");
  InputWatch watch = Must(scene.WatchInput());
  for (const double x : {70, 55}) {
    const Touch touch = hand.Press({50, 50});
    EXPECT_EQ(touch.button, "go");
    EXPECT_EQ(touch.held, "");
    hand.Send(PointerPhase::kUp, {x, 50}, 0);
  }
  const std::vector<InputEvent> events = Take(watch, 6);
  EXPECT_EQ(std::ranges::count(events, InputEventKind::kPressed, &InputEvent::kind), 1);
  EXPECT_EQ(events[5].kind, InputEventKind::kPressed);
  EXPECT_EQ(events[5].touch->button, "go");
  EXPECT_EQ(hand.Press({61, 50}).button, "");
}

TEST_F(Playing, ASeatGivesOneViewerACameraAndOverlays) {
  TestViewer ann = Join("ann");
  TestViewer bob = Join("bob");
  Commit(Edit()
             .SetNode(
                 "a seat",
                 {.position = {7, 0, 5}, .camera = Camera{}, .seat = Seat{ann.view.viewer(), true}})
             .SetNode("hud", {.parent = "a seat",
                              .overlay = Overlay{.size = {5, 5}, .background = Rgb(0x00ff00)}}));
  ann.CatchUp();
  bob.CatchUp();
  EXPECT_EQ(ann.frame.info.world_from_camera[3].x, 7);
  EXPECT_EQ(ann.frame.info.seat->capture_pointer, true);
  EXPECT_EQ(ann.frame.data[1], '\xff');
  EXPECT_EQ(bob.frame.info.world_from_camera[3].x, 0);
  EXPECT_EQ(bob.frame.info.seat, std::nullopt);
  EXPECT_EQ(bob.frame.data[1], 0);
  EXPECT_FAILS(scene.Commit(Edit().SetNode("bare", {.seat = Seat{"x"}})), "MISSING_COMPONENT",
               "no camera");
}

TEST_F(Playing, ADragIsASpringAndAThrowGoesByTheViewersClock) {
  TestViewer hand = Join("ann");
  EXPECT_EQ(hand.Press({52, 50}).held, "ball");
  hand.Send(PointerPhase::kMove, {72, 40}, 1);
  Commit(Edit().Step(1.0 / 60));
  EXPECT_NEAR(glm::length(*Ball().velocity), 15, 1e-6);
  Commit(Edit().Step(1));
  EXPECT_NEAR(glm::distance(*Ball().position, {2, 1, 0}), 0, 0.01);
  // They arrive together, as over a slow link.
  for (int i = 1; i <= 10; ++i)
    hand.Send(i < 10 ? PointerPhase::kMove : PointerPhase::kUp, {72 - i, 40}, 2 + 0.02 * i);
  EXPECT_NEAR(glm::distance(*Ball().velocity, {-5, 0, 0}), 0, 0.05);
  EXPECT_EQ(Ball().held_by, "");
}

TEST_F(Playing, AHoldOutlastsANewColliderButNotALockOrABan) {
  TestViewer hand = Join("ann");
  hand.Press({50, 50});
  hand.Send(PointerPhase::kMove, {70, 50}, 1);
  Commit(Edit().UpdateNode("ball", {.collider = Collider{Sphere{0.7}}}).Step(1));
  EXPECT_NEAR(Ball().position->x, 2, 0.01);
  for (const Edit& ban :
       {Edit().UpdateNode("ball", {.body = Body{.grabbable = false}}),
        Edit().SetScene({.physics = Physics{.grab = Grabbing{.mode = DragMode::kNone}}}),
        Edit().LockNode("ball", 60)}) {
    Commit(Edit()
               .UpdateNode("ball", {.body = Body{.grabbable = true}})
               .SetScene({.physics = Physics{.grab = Grabbing{.mode = DragMode::kCamera}}}));
    hand.CatchUp();
    EXPECT_EQ(hand.Press({70, 50}).held, "ball");
    Commit(ban);
    EXPECT_EQ(Ball().held_by, "");
  }
}

TEST_F(Playing, AFloorDragKeepsItsHeightAndATapPopsItUp) {
  Commit(Edit()
             .SetScene({.physics = Physics{.gravity = {0, -9.81, 0}}})
             .UpdateNode("ball", {.position = {0, -2, 0}}));
  TestViewer hand = Join("ann");
  hand.Press({50, 70});
  hand.Send(PointerPhase::kUp, {50, 70}, 0.1);
  EXPECT_EQ(*Ball().velocity, glm::dvec3(0, 5, 0));
  hand.Press({50, 70});
  hand.Send(PointerPhase::kMove, {50, 60}, 1);
  Commit(Edit().Step(2));
  EXPECT_NEAR(glm::distance(*Ball().position, {0, -1.7, -5}), 0, 0.01);
  hand.Send(PointerPhase::kUp, {50, 60}, 3);
  EXPECT_NEAR(glm::length(*Ball().velocity), 0, 1e-9);
}

TEST_F(Playing, OneOfTwoHoldsABodyUntilItsConnectionIsLost) {
  Proxy network(server.address());
  TestViewer ann({.address = network.address()});
  TestViewer bob = Join("bob");
  EXPECT_EQ(ann.Press({50, 50}).held, "ball");
  const Touch refused = bob.Press({50, 50});
  EXPECT_EQ(refused.hit->node, "ball");
  EXPECT_EQ(refused.held, "");
  bob.Send(PointerPhase::kMove, {10, 50}, 1);
  ann.Send(PointerPhase::kMove, {80, 50}, 1);
  bob.Send(PointerPhase::kUp, {10, 50}, 2);
  Commit(Edit().Step(2));
  EXPECT_NEAR(Ball().position->x, 3, 0.01);
  EXPECT_EQ(Ball().held_by, ann.view.viewer());
  network.SetDown(true);
  EXPECT_TRUE(Eventually([&] { return Ball().held_by.empty(); }));
  bob.CatchUp();
  EXPECT_EQ(bob.Press({80, 50}).held, "ball");
  Commit(Edit().UpdateNode("ball", {.position = {3, 0, 0}}));
  EXPECT_EQ(Ball().held_by, "") << "a teleport ends the grip";
}

TEST_F(Playing, LocksAndSettingsKeepPointersOff) {
  TestViewer hand = Join("ann");
  const std::pair<Edit, Edit> bars[] = {
      {Edit().LockNode("ball", 100), Edit().UnlockNode("ball")},
      {Edit().UpdateNode("ball", {.body = Body{.grabbable = false}}),
       Edit().UpdateNode("ball", {}, {"body.grabbable"})},
      {Edit().SetScene({.physics = Physics{.grab = Grabbing{DragMode::kNone}}}),
       Edit().SetScene({}, {"physics.grab"})}};
  for (const auto& [bar, lift] : bars) {
    Commit(bar);
    EXPECT_EQ(hand.Press({50, 50}).held, "");
    Commit(lift);
    EXPECT_EQ(hand.Press({50, 50}).held, "ball");
  }
}

TEST_F(Playing, AWorldAtRestSendsNoFramesUntilItIsTouched) {
  Commit(
      Edit()
          .SetScene({.clock = ClockMode::kRealtime, .physics = Physics{.gravity = {0, -9.81, 0}}})
          .SetNode("floor", {.position = {0, -1.5, 0}, .collider = Collider{HalfSpace{}}}));
  ContactWatch contacts = Must(scene.WatchContacts());
  TestViewer hand = Join("ann");
  EXPECT_EQ(Must(contacts.Next()).events.at(0).other, "floor");
  int frames = 0;
  EXPECT_TRUE(Eventually([&] {
    for (absl::StatusOr<Packet> next; (next = hand.view.Next(milliseconds(0))).ok(); ++frames)
      hand.frame = *next;
    return Ball().asleep;
  }));
  EXPECT_GT(frames, 1);
  EXPECT_TRUE(GoesQuiet(hand.view));
  hand.frame.number = 0;
  EXPECT_EQ(hand.Press({50, 60}).held, "ball");
  EXPECT_OK(hand.view.Next());
  EXPECT_TRUE(Eventually([&] { return Ball().position->y > -0.8; }));
}

TEST_F(Playing, TheBallOfTheSharedSampleComesToRestOnTheFloor) {
  const std::filesystem::path sample = SourcePath("../shared/scenes/drop.json");
  if (!std::filesystem::exists(sample)) GTEST_SKIP() << sample << " is not there";
  Commit(Edit().ClearScene());
  Load(sample);
  Commit(Edit().Step(1.2));
  EXPECT_GT(Ball().velocity->y, 0) << "it bounces";
  Commit(Edit().Step(8));
  EXPECT_NEAR(glm::distance(*Ball().position, {0, 0.5, 0}), 0, 0.005);
  EXPECT_TRUE(Ball().asleep);
  const Still still = Must(scene.Render({.shot = {100, 100}, .ids = true}));
  EXPECT_EQ(still.NodeAt(50, 73), "ball");
}

using StoredBodies = RestartableServerTest;

TEST_F(StoredBodies, GoOnFromWhereAStepLeftThemEvenAfterACrash) {
  const RemoteScene scene = Enter();
  const Node ball{.position = {0, 900, 0}, .collider = Collider{Sphere{}}, .body = Body{}};
  Must(scene.Commit(Edit()
                        .SetScene({.clock = ClockMode::kManual})
                        .SetNode("falling", ball)
                        .SetNode("put back", ball)
                        .UpdateNode("put back", {.position = {5, 900, 0}})
                        .Step(1)));
  Must(scene.Commit(Edit().UpdateNode("put back", {.position = {9, 9, 9}})));
  const NodePoses before = Must(scene.GetPoses());
  Restart(SIGKILL);
  EXPECT_EQ(Must(scene.GetPoses()), before);
  Must(scene.Commit(Edit().Step(1)));
  EXPECT_NEAR(Must(scene.GetPoses()).poses.at(0).position->y, 900 - 9.81 * 2 * (2 + 1.0 / 60) / 2,
              1e-9);
}

TEST_F(StoredBodies, StayWhereTheyFellASecondTimeAndKeepAWalkersPace) {
  const RemoteScene scene = Enter();
  const Node ball{.position = {0, 900, 0}, .collider = Collider{Sphere{}}, .body = Body{}};
  Must(scene.Commit(
      Edit()
          .SetScene({.clock = ClockMode::kManual})
          .SetNode("ball", ball)
          .SetNode("walker", {.position = {5, 900, 0},
                              .collider = Collider{Capsule{}},
                              .body = Body{.type = BodyType::kCharacter, .walk = {2, 0}}})
          .Step(1)));
  Must(scene.Commit(Edit().SetNode("ball", ball).Step(1)));
  const NodePoses before = Must(scene.GetPoses());
  Restart(SIGKILL);
  EXPECT_EQ(Must(scene.GetPoses()), before);
  Must(scene.Commit(Edit().Step(1)));
  EXPECT_NEAR(Must(scene.GetPoses({"walker"})).poses.at(0).position->x, 11, 1e-6);
}

TEST_F(StoredBodies, KeepTheirRealtimePosesThroughARestart) {
  const RemoteScene scene = Enter();
  Must(scene.Commit(Edit().SetNode(
      "ball", {.position = {0, 900, 0}, .collider = Collider{Sphere{}}, .body = Body{}})));
  {
    const View view = Must(scene.OpenView({.shot = {8, 8}}));
    EXPECT_TRUE(Eventually([&] { return Must(scene.GetPoses()).poses.at(0).position->y < 899; }));
  }
  EXPECT_TRUE(Eventually([&] { return Must(scene.Info()).open_views == 0; }));
  // A query of the colliders waits for any tick that is under way.
  Must(scene.FindOverlaps({Sphere{}}));
  const NodePoses before = Must(scene.GetPoses());
  EXPECT_EQ(Restart(SIGTERM), 0);
  EXPECT_EQ(Must(scene.GetPoses()).poses, before.poses);
}

}  // namespace

}  // namespace scenecast::test
