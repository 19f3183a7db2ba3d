// Views on a server that follows another's scene.

#include <random>

#include "tests/support/busy_scene.h"
#include "tests/support/fleet_test.h"
#include "tests/support/frame_after.h"
#include "tests/support/live_server.h"
#include "tests/support/test_viewer.h"

namespace scenecast::test {
namespace {

class FleetFollowers : public FleetTest {
 protected:
  void SetUp() override {
    ASSERT_OK(fleet->StartAll());
    scene = Enter(0);
  }

  // At the owner with 0.
  View Open(uint32_t replica,
            const StreamSettings& stream = {.codecs = {Codec::kRaw}, .max_fps = 1000}) const {
    return Must(Enter(replica).OpenView({.shot = {96, 64}, .stream = stream, .replica = replica}));
  }
  View OpenOnRequest(uint32_t replica) const {
    return Open(replica, {.codecs = {Codec::kRaw}, .max_fps = 1000, .on_request = true});
  }

  static std::string PictureAt(View& view, const Position& position) {
    const Packet packet = FrameAfter(view, {.min_position = position});
    EXPECT_EQ(packet.info.position, position);
    return packet.data;
  }

  Position Commit(const Edit& edit) const { return Must(scene->Commit(edit)).position; }

  std::optional<RemoteScene> scene;
};

TEST_F(FleetFollowers, RepeatTimestampsAndServeStillsOfScenesThatOthersOwn) {
  const auto at = [](int seconds) {
    return std::chrono::system_clock::time_point(std::chrono::seconds(seconds));
  };
  Commit(Edit().SetNode("box", {.mesh = Mesh{Box{}}}).Timestamp(at(1)));
  View follower = OpenOnRequest(1);
  EXPECT_EQ(Must(follower.Next()).info.timestamp, at(1));
  const Position moved = Commit(Edit().SetNode("box", {.position = {0, 0, -3}}).Timestamp(at(2)));
  EXPECT_EQ(FrameAfter(follower, {.min_position = moved}).info.timestamp, at(2));

  const Client other = At(1);
  const RenderManyOptions options{.shots = {{8, 8}, {700, 700}},
                                  .edit = Edit().SetNode("ball", {.mesh = Mesh{Sphere{}}}),
                                  .channels = {.ids = true}};
  const std::vector<SceneStills> scenes = {{Must(other.OpenScene("test")), options},
                                           {Must(other.OpenScene("own")), options}};
  const auto stills = Must(RemoteScene::RenderMany(scenes));
  EXPECT_EQ(stills[0][1].info.timestamp, at(2));
  EXPECT_EQ(stills[0][1].channels.objects.size(), 2);
  EXPECT_EQ(stills[1][1].channels.objects.size(), 1);
  EXPECT_FLOAT_EQ(
      Must(scenes[0].scene.TraceRays({.origins = {{0, 0, -9}}, .directions = {{0, 0, 1}}}))
          .distances.at(0),
      5.5);
}

TEST_F(FleetFollowers, ShowWhatTheOwnerShowsThroughEveryKindOfEdit) {
  const Asset model = Must(scene->Upload(RiggedGltf().Glb()));
  Commit(Edit()
             .SetScene({.clock = ClockMode::kManual})
             .SetNode("camera", {.position = {0, 1, 7}, .camera = Camera{}}));
  ASSERT_OK(scene->CreateCheckpoint("bare"));
  View owner = OpenOnRequest(0);
  View follower = OpenOnRequest(1);
  std::mt19937 random(11);
  const auto place = [&] {
    return glm::dvec3(random() % 9, random() % 9, random() % 3) / 2.0 - 2.0;
  };
  const auto id = [&](const char* kind) { return kind + std::to_string(random() % 3); };
  const std::function<Edit()> kinds[] = {
      [&] { return Edit().SetNode(id("box"), {.position = place(), .mesh = Mesh{Box{}}}); },
      [&] {
        return Edit().SetNode(id("box"), {.position = place(), .mesh = Mesh{Sphere{}}}).Volatile();
      },
      [&] {
        return Edit()
            .SetMaterial("paint", {.base_color = Rgb(random() % 0xffffff)})
            .SetNode(id("box"), {.mesh = Mesh{Box{}, "paint"}});
      },
      [&] {
        return Edit()
            .SetNode(id("ball"), {.position = place(),
                                  .mesh = Mesh{Sphere{}},
                                  .collider = Collider{Sphere{}},
                                  .body = Body{}})
            .Step(0.1);
      },
      [&] { return Edit().SetNode(id("model"), {.position = place(), .model = Model{model}}); },
      [&] {
        return Edit()
            .SetNode(id("fire"), {.position = place(), .effect = PlayEffect{"fire"}})
            .Step(0.2);
      },
      [&] { return Edit().SpawnEffect({.effect = "explosion", .position = place()}).Step(0.1); },
      [&] { return Edit().StopParticles(id("fire")).Step(0.1); },
      [&] { return Edit().BurstParticles(id("fire"), 20).Step(1.0 / 60); },
      [&] { return Edit().DeleteNode(id(random() % 2 == 0 ? "ball" : "fire")); },
      [&] { return Edit().Step(0.15); },
      [&] { return Edit().Undo(); },
      [&] { return random() % 4 == 0 ? Edit().RestoreCheckpoint("bare") : Edit().Redo(); }};
  std::set<std::string> pictures;
  for (int step = 0; step < 120; ++step) {
    const size_t kind = random() % std::size(kinds);
    const absl::StatusOr<CommitResponse> made = scene->Commit(kinds[kind]());
    if (!made.ok()) continue;
    const std::string expected = PictureAt(owner, made->position);
    ASSERT_TRUE(PictureAt(follower, made->position) == expected)
        << "step " << step << ", of kind " << kind;
    pictures.insert(expected);
  }
  EXPECT_GT(pictures.size(), 50);
  EXPECT_EQ(Stat(1, "followed_scenes"), 1);
  EXPECT_GT(Stat(1, "frames_rendered"), 50);
}

TEST_F(FleetFollowers, ShowTheSameLiveStateWhenTheyJoinLateAndWhenTheyTakeOver) {
  Commit(BusyScene());
  Position position = Commit(BusyStart());
  View owner = OpenOnRequest(0);
  View follower = OpenOnRequest(1);
  for (int i = 0; i < 3; ++i, position = Commit(Edit().Step(0.2)))
    EXPECT_TRUE(PictureAt(follower, position) == PictureAt(owner, position)) << i;
  const std::string before = Must(scene->Render({.shot = {200, 200}})).data;
  fleet->server(0).Stop(SIGKILL);
  EXPECT_TRUE(Must(Enter(1).Render({.shot = {200, 200}})).data == before);
}

TEST_F(FleetFollowers, OpenOnAllThatWasCommittedAndWaitForAMinimum) {
  View first = Open(1);
  Pipeline pipeline = Must(scene->OpenPipeline());
  for (int i = 0; i < 200; ++i) {
    ASSERT_OK(pipeline.Send(Link(0, i).Volatile()));
    if (i % 40 != 39) continue;
    const Position last = Must(pipeline.Flush()).position;
    EXPECT_EQ(Must(Open(1).Next()).info.position.revision, last.revision);
  }
  View waiting = Must(Enter(1).OpenView({.shot = {8, 8}, .min_position = {0, 202}, .replica = 1}));
  Commit(Link(0, 200));
  EXPECT_TRUE(absl::IsDeadlineExceeded(waiting.Next(std::chrono::milliseconds(200)).status()));
  const Position wanted = Commit(Link(0, 201));
  const Position shown = Must(waiting.Next()).info.position;
  EXPECT_EQ(std::pair(shown.epoch, shown.revision), std::pair(wanted.epoch, wanted.revision));
  EXPECT_FAILS(
      Enter(1).OpenView({.shot = {8, 8}, .min_position = {wanted.epoch + 1}, .replica = 1}),
      "EPOCH_CHANGED", "");
}

TEST_F(FleetFollowers, KeepARealtimeSceneRunningAndRestWithIt) {
  Commit(Edit()
             .SetNode("floor", {.position = {0, -1, 0},
                                .mesh = Mesh{Box{{9, 1, 9}}},
                                .collider = Collider{Box{{9, 1, 9}}}})
             .SetNode("box", {.position = {0, 2, 0},
                              .mesh = Mesh{Box{}},
                              .collider = Collider{Box{}},
                              .body = Body{}}));
  std::optional<View> view = Open(1);
  std::set<std::string> pictures;
  while (pictures.size() < 3) pictures.insert(Must(view->Next()).data);
  ASSERT_TRUE(Eventually([&] { return Must(scene->GetPoses()).poses.at(0).asleep; }));
  EXPECT_TRUE(Eventually([&] { return GoesQuiet(*view); }));
  const Position later{0, 0, Must(scene->Info()).position.tick + 10};
  ASSERT_OK(view->Update({.min_position = later}));
  EXPECT_GE(Await(*view, later).info.position.tick, later.tick);
  view.reset();
  EXPECT_TRUE(Eventually(
      [&] { return Stat(1, "followed_scenes") == 0 && Must(scene->Info()).open_views == 0; }));
}

TEST_F(FleetFollowers, PassInputAndGrabsToTheOwner) {
  Commit(Edit()
             .SetScene({.clock = ClockMode::kManual, .physics = Physics{.gravity = {0, 0, 0}}})
             .SetNode("camera", {.position = {0, 0, 5}, .camera = Camera{.fov_degrees = 90}})
             .SetNode("ball", {.mesh = Mesh{Box{{1, 1, 0.002}}},
                               .collider = Collider{Sphere{}},
                               .body = Body{}}));
  InputWatch watch = Must(scene->WatchInput());
  TestViewer hand({.address = fleet->address(1), .author = "ann", .reconnect_for = {}},
                  /*replica=*/1);
  EXPECT_EQ(Must(watch.Next()).events.at(0).name, "ann");
  EXPECT_EQ(hand.Press({50, 50}).held, "ball");
  EXPECT_EQ(Must(watch.Next()).events.at(0).touch->hit->node, "ball");
  EXPECT_EQ(TestViewer({.address = fleet->address(0)}).Press({50, 50}).held, "");
  hand.Send(PointerPhase::kMove, {70, 50}, 1);
  const auto ball = [&] { return Must(scene->GetPoses()).poses.at(0); };
  EXPECT_TRUE(Eventually([&] {
    Commit(Edit().Step(0.5));
    return std::abs(ball().position->x - 2) < 0.01;
  }));
  hand.CatchUp();
  EXPECT_EQ(Must(hand.view.Pick(0, {70, 50})).node, "ball");

  fleet->server(1).Stop(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return ball().held_by.empty(); }));
  const auto leaves = [&](const InputEvent& event) {
    return event.kind == InputEventKind::kLeft && event.name == "ann";
  };
  EXPECT_TRUE(Eventually([&] { return std::ranges::any_of(Must(watch.Next()).events, leaves); }));
}

TEST_F(FleetFollowers, GoOnWhenTheOwnerDiesAndEndWithTheScene) {
  const Position before = Commit(Link(0, 0));
  View view = Open(1);
  fleet->server(0).Stop(SIGKILL);
  const Position after = Must(Enter(1).Commit(Link(0, 1))).position;
  EXPECT_EQ(Await(view, after).info.position.epoch, before.epoch);
  ASSERT_OK(fleet->Start(0));
  const View other = Must(Enter(0).OpenView({.shot = {8, 8}, .replica = 7}));
  EXPECT_EQ(Stat(0, "followed_scenes"), 1);
  ASSERT_OK(At(0).DeleteScene("test"));
  EXPECT_TRUE(Eventually([&] { return absl::IsNotFound(other.status()); }));
}

}  // namespace
}  // namespace scenecast::test
