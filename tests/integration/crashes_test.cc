// What a server that is killed, stopped or out of disk keeps.

#include <future>
#include <random>

#include <sys/resource.h>

#include "client-sdk/src/transport.h"
#include "tests/fuzz/random_message.h"
#include "tests/support/child_processes.h"
#include "tests/support/heavy_loads.h"
#include "tests/support/links.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

using Crashes = RestartableServerTest;
using Stopping = RestartableServerTest;

// Of each kind of crash.
int CrashRounds() {
  const char* asked = std::getenv("SCENECAST_CRASHES");
  return asked == nullptr ? 20 : std::stoi(asked);
}

TEST_F(Crashes, LoseNoAnsweredCommitAndApplyNoneTwice) {
  const int rounds = CrashRounds();
  const RemoteScene scene = Enter();
  const uint64_t epoch = Must(scene.Info()).position.epoch;
  std::array<std::atomic<uint64_t>, 3> answered{};
  std::vector<std::jthread> writers;
  writers.reserve(3);
  for (int i = 0; i < 3; ++i) {
    writers.emplace_back([&answered, i, mine = Enter()](const std::stop_token& stop) {
      const auto count = [&](const absl::StatusOr<CommitResponse>& answer) {
        EXPECT_OK(answer);
        ++answered.at(i);
      };
      Pipeline pipeline = Must(mine.OpenPipeline());
      for (uint64_t n = 0; !stop.stop_requested() && !HasFailure(); ++n) {
        if (i == 0) count(mine.Commit(Link(i, n)));
        // The last has few on their way, so that its groups are small.
        EXPECT_OK(i == 0 ? absl::OkStatus() : pipeline.Send(Link(i, n), {.on_answer = count}));
        EXPECT_OK(i == 2 && n % 5 == 0 ? pipeline.Flush().status() : absl::OkStatus());
      }
    });
  }
  std::mt19937 random(20);
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    for (const std::atomic<uint64_t>& count : answered) {
      ASSERT_TRUE(
          Eventually([&, before = count.load()] { return count > before || HasFailure(); }));
    }
    // The first snapshot is written a second after the start.
    std::this_thread::sleep_for(
        std::chrono::microseconds(random() % (round % 5 == 4 ? 1'200'000 : 50'000)));
    ASSERT_EQ(Restart(SIGKILL), 128 + SIGKILL);
  }
  writers.clear();
  const Snapshot last = Must(scene.Read());
  EXPECT_EQ(last.position, (Position{epoch, answered[0] + answered[1] + answered[2]}));
  EXPECT_EQ(last.scene.nodes.size(), 3);
  std::cout << last.position.revision << " commits through " << rounds << " crashes\n";
}

TEST_F(Crashes, OfWorkersCostNoCommitNoStillAndNoConnection) {
  const RemoteScene scene = EnterDirectly();
  View view = Must(scene.OpenView({.shot = {32, 32}}));
  std::mt19937 random(21);
  uint64_t links = 0;
  uint64_t frames = 0;
  for (int round = 0; round < CrashRounds() / 2 && !HasFailure(); ++round) {
    std::future<void> killer = std::async(std::launch::async, [&, delay = random() % 30'000] {
      std::this_thread::sleep_for(std::chrono::microseconds(delay));
      for (const int worker : WorkersOf(server.pid())) kill(worker, SIGKILL);
    });
    for (bool killed = false; !killed;) {
      killed = killer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      const Position position =
          Must(scene.Render({.shot = {16, 16}, .edit = Link(0, links++)})).info.position;
      ASSERT_OK(view.WaitFor({position.epoch, position.revision}, [&](const Packet& packet) {
        EXPECT_EQ(packet.number, ++frames);
        return absl::OkStatus();
      }));
    }
  }
  EXPECT_EQ(Must(scene.Info()).position.revision, links);
}

TEST_F(Crashes, DuringAStepLeaveAllOfItOrNone) {
  Must(Enter().Commit(RestlessBodies(160)));
  std::mt19937 random(22);
  for (int round = 0; round < CrashRounds() / 2 && !HasFailure(); ++round) {
    const Client hasty = Must(Client::Connect({.address = server.address(), .reconnect_for = {}}));
    const RemoteScene scene = Must(hasty.GetScene("test"));
    const uint64_t start = Must(scene.Commit(RestlessBodies(160))).position.tick;
    const auto step =
        std::async(std::launch::async, [&] { scene.Commit(Edit().Step(30)).IgnoreError(); });
    step.wait_for(std::chrono::milliseconds(random() % 600));
    Restart(SIGKILL);
    const NodePoses after = Must(Enter().GetPoses({"ball0"}));
    EXPECT_THAT(after.position.tick - start, testing::AnyOf(0, 1800));
    EXPECT_EQ(after.poses.at(0).position->x == 0, after.position.tick == start)
        << "at tick " << after.position.tick;
  }
}

TEST_F(Crashes, AfterEachRandomCommitLeaveASceneThatOpensWholeAndDraws) {
  const RemoteScene scene = Enter();
  Must(scene.Commit(Edit()
                        .SetScene({.clock = ClockMode::kManual})
                        .SetMaterial("a", {})
                        .SetNode("a", {.mesh = Mesh{Box{}, "a"}})
                        .SetNode("b", {.parent = "a", .emitter = Emitter{.rate = 20}})
                        .SetNode("c", {.collider = Collider{Sphere{}}, .body = Body{}})));
  const Transport transport({.address = network.address()});
  v1::ConnectRequest connect;
  connect.set_scene("test");
  v1::CommitRequest request;
  request.set_scene("test");
  request.set_token(Must(transport.Call(&Stub::Connect, "test", connect)).token());
  std::mt19937 random(23);
  for (int round = 0; round < CrashRounds() && !HasFailure();) {
    std::string bytes(200, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    std::string_view rest = bytes;
    request.clear_operations();
    fuzz::FillRandomly(rest, *request.add_operations());
    request.set_sequence(request.sequence() + 1);
    if (!transport.Call(&Stub::Commit, "test", request).ok()) continue;
    ++round;
    const Scene before = Must(scene.Read()).scene;
    Restart(SIGKILL);
    EXPECT_TRUE(Must(scene.Read()).scene == before) << request.DebugString();
    EXPECT_OK(scene.Render({.shot = {32, 24}, .depth = true, .ids = true}))
        << request.DebugString();
  }
}

TEST_F(Stopping, SigtermSavesVolatileCommitsAndEveryStreamGoesOn) {
  const RemoteScene scene = Enter();
  Presence presence = Must(scene.Join());
  const Mirror mirror = Must(scene.OpenMirror());
  Watch watch = Must(scene.OpenWatch());
  View view = Must(scene.OpenView({.shot = {32, 32}}));
  Pipeline pipeline = Must(scene.OpenPipeline());
  ASSERT_OK(pipeline.Send(Edit().SetNode("mine", {}).OwnNode("mine")));
  for (int i = 0; i < 5; ++i) ASSERT_OK(pipeline.Send(Link(0, i).Volatile()));
  const Position before = Must(pipeline.Flush()).position;
  for (uint64_t revision = 0; revision <= 6; ++revision)
    EXPECT_EQ(Must(watch.Next()).position.revision, revision);
  EXPECT_EQ(Restart(SIGTERM), 0);

  ASSERT_OK(pipeline.Send(Link(0, 5)));
  const Position after = Must(pipeline.Flush()).position;
  EXPECT_EQ(std::pair(after.epoch, after.revision), std::pair(before.epoch, uint64_t{7}));
  EXPECT_EQ(Must(watch.Next()).kind, WatchEventKind::kTransaction);
  ASSERT_OK(mirror.WaitFor(after));
  EXPECT_EQ(mirror.Read().scene, (Scene{.nodes = {{"0-5", {}}, {"mine", {}}}}));
  EXPECT_OK(view.WaitFor(after, [](const Packet&) { return absl::OkStatus(); }));
  EXPECT_TRUE(Eventually([&] { return Must(scene.GetRoster()).members.at(0).attending; }));
}

TEST_F(Stopping, ASecondServerOnTheDirectoryIsRefused) {
  EXPECT_FAILS(StartProcess({"--data-dir", folder.path() / "data"}), "",
               "in use by another server");
}

TEST_F(Stopping, AFullDiskFailsTheCommitAndLosesNothingEarlier) {
  const RemoteScene scene = Enter();
  const Mirror mirror = Must(scene.OpenMirror());
  ASSERT_OK(scene.Commit(Edit()
                             .SetScene({.clock = ClockMode::kManual})
                             .SetNode("early", {})
                             .SetNode("child", {.parent = "early"})));
  const Snapshot before = Must(scene.Read());
  const auto allow = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  Pipeline pipeline = Must(scene.OpenPipeline());
  ASSERT_OK(pipeline.Send(Edit()));
  ASSERT_OK(pipeline.Flush());
  allow(1000);
  EXPECT_FAILS(
      scene.Commit(
          Edit().DeleteSubtree("early").SetNode("fire", {.effect = PlayEffect{"fire"}}).Step(1)),
      "STORAGE_FAILED", "scenes.db");
  for (int i = 0; i < 20; ++i) ASSERT_OK(pipeline.Send(Link(0, i)));
  EXPECT_FAILS(pipeline.Flush(), "STORAGE_FAILED", "");
  EXPECT_FAILS(scene.Upload(std::string(5000, 'x')), "STORAGE_FAILED", "blobs");
  EXPECT_FAILS(scene.CreateCheckpoint("c"), "STORAGE_FAILED", "");
  EXPECT_EQ(Must(scene.Read()).position, before.position);
  EXPECT_EQ(Must(scene.CountParticles()).alive, 0);
  EXPECT_OK(scene.Render({.shot = {8, 8}}));

  allow(RLIM_INFINITY);
  EXPECT_FAILS(scene.Commit(Edit().DeleteNode("early")), "HAS_CHILDREN", "");
  const Position later = Must(scene.Commit(Edit().SetNode("late", {}))).position;
  EXPECT_EQ(later, (Position{before.position.epoch, 2, 0}));
  ASSERT_OK(mirror.WaitFor(later));
  EXPECT_EQ(mirror.Read().scene.nodes.size(), 3);
  Restart(SIGKILL);
  EXPECT_EQ(Must(scene.Read()).scene, mirror.Read().scene);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path() / "data/blobs"));
}

}  // namespace

}  // namespace scenecast::test
