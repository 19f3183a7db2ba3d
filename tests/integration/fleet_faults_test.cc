// A fleet that loses servers and its database, and that grows and shrinks behind HAProxy.

#include <future>

#include "tests/support/fleet_test.h"
#include "tests/support/frame_after.h"
#include "tests/support/http.h"
#include "tests/support/proxy.h"

namespace scenecast::test {
namespace {

using FleetFaults = FleetTest;

TEST_F(FleetFaults, WithNoDatabaseCommitsAreUnavailableAndViewsStay) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene scene = Enter(0);
  const Position before = Must(scene.Commit(Link(0, 0))).position;
  std::vector<View> views;
  for (const auto& [place, replica] : {std::pair(0, 0U), {1, 0U}, {1, 1U}})
    views.push_back(Must(Enter(place).OpenView(
        {.shot = {32, 32}, .stream = {.sharpen = false}, .replica = replica})));
  const RemoteScene hasty = Must(
      Must(Client::Connect({.address = fleet->address(0), .reconnect_for = {}})).GetScene("test"));
  ASSERT_OK(hasty.Commit(Edit()));

  fleet->database().Crash();
  const absl::Status refused = hasty.Commit(Link(1, 0)).status();
  EXPECT_TRUE(absl::IsUnavailable(refused));
  EXPECT_FAILS(refused, "STORE_UNAVAILABLE", "PostgreSQL at " + fleet->database().address());
  auto patient = std::async([&] { return scene.Commit(Link(0, 1)); });
  ASSERT_TRUE(Eventually([&] { return Stat(0, "has_lease") + Stat(1, "has_lease") == 0; }));
  EXPECT_FAILS(hasty.Commit(Link(1, 0).Volatile()), "STORE_UNAVAILABLE", "");
  for (View& view : views) {
    const Packet packet = FrameAfter(view, {.shot = Shot{16, 16}});
    EXPECT_EQ(packet.info.position.revision, before.revision);
  }

  ASSERT_OK(fleet->database().Start());
  const Position after = Must(patient.get()).position;
  EXPECT_EQ(std::pair(after.epoch, after.revision), std::pair(before.epoch, uint64_t{2}));
  for (View& view : views) EXPECT_EQ(Await(view, after).info.position.revision, 2);
  EXPECT_EQ(Stat(0, "leases_lost") + Stat(1, "leases_lost") + Stat(0, "scenes_loaded") +
                Stat(1, "scenes_loaded"),
            0);
}

TEST_F(FleetFaults, WithNoLeaseAServerIsAliveButTakesNoNewCalls) {
  ASSERT_OK(fleet->Start(0));
  const auto code = [&](const char* path) {
    return HttpGet(fleet->http_port(0), path).substr(9, 3);
  };
  EXPECT_EQ(code("/health"), "200");
  fleet->database().Crash();
  EXPECT_TRUE(Eventually([&] { return code("/health") == "404"; }));
  EXPECT_EQ(code("/live"), "200");
  ASSERT_OK(fleet->database().Start());
  EXPECT_TRUE(Eventually([&] { return code("/health") == "200"; }));
}

TEST_F(FleetFaults, AnOutageExpiresNoSceneAndOnlyVolatileCommitsSpoilAStop) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene scene = Must(At(0).CreateScene("test", {.expire_after_seconds = 4}));
  fleet->database().Crash();
  // The server sweeps its scenes once a second.
  const auto sweeps_pass = [&](uint64_t count) {
    const uint64_t before = Stat(0, "sweeps");
    return Eventually([&] { return Stat(0, "sweeps") >= before + count; });
  };
  ASSERT_TRUE(sweeps_pass(6));
  ASSERT_OK(fleet->database().Start());
  ASSERT_TRUE(Eventually([&] { return Stat(0, "has_lease") == 1; }));
  ASSERT_TRUE(sweeps_pass(2));
  ASSERT_OK(scene.Commit(Link(0, 0)));

  ASSERT_OK(Enter(1, "other").Commit(Link(0, 0).Volatile()));
  fleet->database().Crash();
  EXPECT_EQ(fleet->server(0).Stop(), 0);
  EXPECT_EQ(fleet->server(1).Stop(), 1);
}

TEST_F(FleetFaults, ACommitWhoseAnswerFromTheDatabaseIsLostAppliesOnce) {
  Proxy network(fleet->database().address());
  ASSERT_OK(fleet->Start(
      0, {"--store", fleet->database().url(network.address()), "--lease-milliseconds", "30000"}));
  const RemoteScene scene = Enter(0);
  Watch watch = Must(scene.OpenWatch());
  const Position first = Must(scene.Commit(Link(0, 0))).position;
  const auto pieces = [&] {
    return Must(fleet->database().Sql("SELECT log_end FROM scenecast.scenes"));
  };
  const std::string before = pieces();
  network.Delay(std::chrono::milliseconds(700));
  auto doubtful = std::async([&] { return scene.Commit(Link(0, 1)); });
  ASSERT_TRUE(Eventually([&] { return pieces() != before; }));
  network.Cut();
  network.Delay({});
  EXPECT_EQ(Must(doubtful.get()).position, (Position{first.epoch, 2, 0}));
  ASSERT_OK(scene.Commit(Link(0, 2)));
  for (uint64_t revision = 0; revision <= 3; ++revision) {
    const WatchEvent event = Must(watch.Next());
    EXPECT_EQ(event.position.revision, revision);
    EXPECT_EQ(event.kind == WatchEventKind::kTransaction, revision > 0);
  }
}

TEST_F(FleetFaults, AServerThatIsCutOffTakesNoCommitAndSendsItsViewersAway) {
  Proxy network(fleet->database().address());
  ASSERT_OK(fleet->Start(0, {"--store", fleet->database().url(network.address())}));
  ASSERT_OK(fleet->Start(1));
  const RemoteScene stale = Must(
      Must(Client::Connect({.address = fleet->address(0), .reconnect_for = {}})).OpenScene("test"));
  const Position first = Must(stale.Commit(Link(0, 0))).position;
  View view = Must(Enter(0).OpenView({.shot = {8, 8}}));
  ASSERT_TRUE(Eventually([&] { return Stat(0, "fleet_servers") == 2; }));
  network.SetDown(true);
  const RemoteScene scene = Enter(1);
  ASSERT_TRUE(Eventually([&] { return fleet->OwnerOf("test") != 0; }));
  EXPECT_FAILS(stale.Commit(Link(1, 0).Volatile()), "STORE_UNAVAILABLE", "");
  EXPECT_FAILS(stale.Read(), "STORE_UNAVAILABLE", "");
  const Position second = Must(scene.Commit(Link(0, 1))).position;
  EXPECT_EQ(std::pair(second.epoch, second.revision), std::pair(first.epoch, uint64_t{2}));
  EXPECT_TRUE(Eventually([&] { return view.reconnecting(); }));
  network.SetDown(false);
  EXPECT_EQ(Await(view, second).info.position.revision, 2);
  EXPECT_EQ(fleet->OwnerOf("test"), 1);
}

TEST_F(FleetFaults, AnOwnerThatThawsShowsNothingStaleAndItsVolatileCommitsCostTheEpoch) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene old = Enter(0);
  ASSERT_OK(old.Commit(Link(0, 0)));
  const Position fed = Must(old.Commit(Link(1, 0).Volatile())).position;
  const Mirror mirror = Must(old.OpenMirror());
  const RemoteScene scene = Enter(1);
  fleet->server(0).Freeze();
  const Position taken = Must(scene.Commit(Link(0, 1))).position;
  EXPECT_NE(taken.epoch, fed.epoch);
  fleet->server(0).Thaw();
  EXPECT_EQ(Must(old.Read()).position, taken);
  EXPECT_EQ(Must(old.Commit(Link(0, 2))).position.revision, taken.revision + 1);
  EXPECT_TRUE(Eventually([&] { return mirror.Read().scene == Must(scene.Read()).scene; }));
  EXPECT_EQ(Stat(0, "leases_lost"), 1);
}

// One scene's clients. Each has connections of its own.
class SceneClients {
 public:
  SceneClients(const ClientOptions& options, const std::string& name, uint32_t replica)
      : editor_(Must(Must(Client::Connect(options)).CreateScene(name))),
        audience_(Must(Must(Client::Connect(options)).GetScene(name))),
        epoch_(Must(editor_.Info()).position.epoch),
        mirror_(Must(audience_.OpenMirror())),
        watch_(Must(audience_.OpenWatch())),
        view_(Must(audience_.OpenView(
            {.shot = {32, 32}, .stream = {.max_fps = 3, .sharpen = false}, .replica = replica}))) {}

  // Whether each of its clients has got further since this last said so.
  bool Progressed() {
    if (answered_ <= mark_ + 2 ||
        std::min<uint64_t>({shown_, watched_, mirror_.position().revision}) <= mark_ + 2)
      return false;
    Mark();
    return true;
  }
  void Mark() { mark_ = answered_; }

  // Returns what its mirror ends with.
  Snapshot Finish() {
    writer_ = {};
    EXPECT_OK(mirror_.WaitFor({epoch_, answered_}));
    EXPECT_TRUE(Eventually([&] {
      return (shown_ == answered_ && watched_ == answered_) || testing::Test::HasFailure();
    }));
    EXPECT_EQ(mirror_.position().revision, answered_);
    return mirror_.Read();
  }

 private:
  static bool Going(const std::stop_token& stop) {
    return !stop.stop_requested() && !testing::Test::HasFailure();
  }

  // Every third commit waits for its answer, and the others are pipelined. The view sets the pace.
  void Write(const std::stop_token& stop) {
    const auto count = [&](const absl::StatusOr<CommitResponse>& answer) {
      ASSERT_OK(answer) << editor_.name();
      EXPECT_EQ(std::pair(answer->position.epoch, answer->position.revision),
                std::pair(epoch_, ++answered_));
    };
    Pipeline pipeline = Must(editor_.OpenPipeline());
    for (uint64_t n = 0; Going(stop); n += 3) {
      count(editor_.Commit(Link(0, n)));
      for (const uint64_t next : {n + 1, n + 2})
        EXPECT_OK(pipeline.Send(Link(0, next), {.on_answer = count}));
      EXPECT_OK(pipeline.Flush());
      Eventually([&] { return shown_ >= answered_ || !Going(stop); });
    }
  }

  void Read(const std::stop_token& stop) {
    EXPECT_EQ(Must(watch_.Next()).kind, WatchEventKind::kSnapshot);
    while (Going(stop)) {
      const absl::StatusOr<WatchEvent> event = watch_.Next(std::chrono::milliseconds(200));
      if (absl::IsDeadlineExceeded(event.status())) continue;
      ASSERT_OK(event) << editor_.name();
      EXPECT_EQ(event->kind, WatchEventKind::kTransaction) << editor_.name();
      EXPECT_EQ(event->position.revision, ++watched_) << editor_.name();
    }
  }

  void Look(const std::stop_token& stop) {
    while (Going(stop)) {
      const absl::StatusOr<Packet> packet = view_.Next(std::chrono::milliseconds(200));
      if (absl::IsDeadlineExceeded(packet.status())) continue;
      ASSERT_OK(packet) << editor_.name();
      EXPECT_EQ(packet->info.position.epoch, epoch_);
      EXPECT_LE(shown_.exchange(packet->info.position.revision), packet->info.position.revision);
    }
  }

  const RemoteScene editor_;
  const RemoteScene audience_;
  const uint64_t epoch_;
  const Mirror mirror_;
  Watch watch_;
  View view_;
  std::atomic<uint64_t> answered_ = 0;
  std::atomic<uint64_t> watched_ = 0;
  std::atomic<uint64_t> shown_ = 0;
  uint64_t mark_ = 0;
  std::jthread reader_{[this](const std::stop_token& stop) { Read(stop); }};
  std::jthread viewer_{[this](const std::stop_token& stop) { Look(stop); }};
  std::jthread writer_{[this](const std::stop_token& stop) { Write(stop); }};
};

class FleetBehindProxy : public FleetTest {
 protected:
  // Snapshots are frequent, so that some fall on a fault.
  FleetBehindProxy() : FleetTest(3, {"--snapshot-after-bytes", "4000"}) {}

  static std::string Name(size_t i) { return "scene-" + std::to_string(i); }
  Client Connect() const { return Must(Client::Connect(fleet->ThroughProxy())); }
};

TEST_F(FleetBehindProxy, TwentyScenesLoseNothingThroughAKillAFreezeAnOutageAndARollingRestart) {
  ASSERT_OK(fleet->StartAll());
  ASSERT_OK(fleet->StartProxy());
  std::deque<SceneClients> groups;
  for (uint32_t i = 0; i < 20; ++i) groups.emplace_back(fleet->ThroughProxy(), Name(i), i % 2 * i);
  const auto all_go_on = [&] {
    for (SceneClients& group : groups) group.Mark();
    return std::ranges::all_of(
               groups,
               [](SceneClients& group) {
                 return Eventually([&] { return HasFailure() || group.Progressed(); });
               }) &&
           !HasFailure();
  };
  ASSERT_TRUE(all_go_on());
  for (size_t place = 0; place < 3; ++place) ASSERT_GT(Stat(place, "scenes"), 0);

  fleet->server(0).Stop(SIGKILL);
  ASSERT_TRUE(all_go_on()) << "after a kill";
  ASSERT_OK(fleet->Start(0));
  ASSERT_TRUE(Eventually([&] { return Stat(0, "scenes") > 0; }));

  fleet->server(1).Freeze();
  const bool went_on = all_go_on();
  fleet->server(1).Thaw();
  ASSERT_TRUE(went_on) << "during a freeze";
  ASSERT_TRUE(
      Eventually([&] { return Stat(1, "leases_lost") > 0 && Stat(1, "scenes_loaded") > 0; }));
  ASSERT_TRUE(all_go_on()) << "after a thaw";

  fleet->database().Crash();
  ASSERT_OK(fleet->AwaitProxy(0));
  ASSERT_OK(fleet->database().Start());
  ASSERT_TRUE(all_go_on()) << "after an outage";

  for (size_t place = 0; place < 3; ++place) {
    EXPECT_EQ(fleet->server(place).Stop(), 0);
    ASSERT_OK(fleet->Start(place));
    ASSERT_OK(fleet->AwaitProxy(3));
    ASSERT_TRUE(all_go_on()) << "after restarting server " << place;
  }

  std::vector<Snapshot> mirrored(groups.size());
  std::ranges::transform(groups, mirrored.begin(), &SceneClients::Finish);
  // With no chance to save anything, so what follows is what the database had.
  for (size_t place = 0; place < 3; ++place) fleet->server(place).Stop(SIGKILL);
  groups.clear();
  ASSERT_OK(fleet->Start(0));
  uint64_t commits = 0;
  for (size_t i = 0; i < mirrored.size(); ++i) {
    const Snapshot stored = Must(Enter(0, Name(i)).Read());
    EXPECT_EQ(stored.scene, mirrored[i].scene);
    EXPECT_EQ(std::pair(stored.position.epoch, stored.position.revision),
              std::pair(mirrored[i].position.epoch, mirrored[i].position.revision));
    commits += stored.position.revision;
  }
  std::cout << commits << " commits\n";
}

TEST_F(FleetBehindProxy, ANewServerGetsItsShareAndADrainedOneLosesNothingVolatile) {
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->Start(1));
  ASSERT_OK(fleet->StartProxy());
  const Client client = Connect();
  std::vector<RemoteScene> scenes;
  std::vector<SceneInfo> before;
  for (size_t i = 0; i < 30; ++i) {
    ASSERT_OK(scenes.emplace_back(Must(client.CreateScene(Name(i)))).Commit(Link(0, 0).Volatile()));
    before.push_back(Must(scenes[i].Info()));
  }
  EXPECT_EQ(Stat(0, "calls_forwarded") + Stat(1, "calls_forwarded"), 0);

  ASSERT_OK(fleet->Start(2));
  ASSERT_OK(fleet->AwaitProxy(3));
  ASSERT_TRUE(Eventually([&] {
    const uint64_t forwarded = Stat(2, "calls_forwarded");
    for (const RemoteScene& scene : scenes) Must(scene.Info());
    return Stat(2, "calls_forwarded") == forwarded;
  }));
  int moved = 0;
  for (size_t i = 0; i < scenes.size(); ++i) {
    const std::string server = Must(scenes[i].Info()).server;
    EXPECT_THAT(server, testing::AnyOf(before[i].server, fleet->address(2)));
    moved += server == fleet->address(2) ? 1 : 0;
    ASSERT_OK(scenes[i].Commit(Link(0, 1).Volatile()));
  }
  EXPECT_THAT(moved, testing::AllOf(testing::Gt(3), testing::Lt(18)));

  EXPECT_EQ(fleet->server(0).Stop(), 0);
  EXPECT_EQ(Must(fleet->database().Sql("SELECT count(*) FROM scenecast.servers")), "2");
  for (size_t i = 0; i < scenes.size(); ++i)
    EXPECT_EQ(Must(scenes[i].Commit(Link(0, 2))).position,
              (Position{before[i].position.epoch, 3, 0}));
}

TEST_F(FleetBehindProxy, ReplicasSpreadOneScenesViewsAndLeaveItWhereItIs) {
  ASSERT_OK(fleet->StartAll());
  ASSERT_OK(fleet->StartProxy());
  const RemoteScene scene = Must(Connect().CreateScene("test"));
  std::vector<View> views;
  for (uint32_t replica = 1; replica <= 18; ++replica)
    views.push_back(Must(scene.OpenView({.shot = {16, 16}, .replica = replica})));
  const Position last = Must(scene.Commit(Link(0, 0))).position;
  for (View& view : views) EXPECT_EQ(Await(view, last).info.position.revision, 1);
  for (size_t place = 0; place < 3; ++place) {
    EXPECT_GT(Stat(place, "open_views"), 0);
    EXPECT_EQ(Stat(place, "calls_forwarded") + Stat(place, "scenes_loaded"), 0);
  }
}

TEST_F(FleetBehindProxy, ASceneGoesToTheServerThatWantedItWhoeverAsksFirst) {
  ASSERT_OK(fleet->StartAll());
  ASSERT_OK(fleet->StartProxy());
  const Client client = Connect();
  ASSERT_OK(client.CreateScene("test"));
  const size_t home = fleet->OwnerOf("test").value_or(0);
  const size_t away = (home + 1) % 3;
  ASSERT_OK(client.DeleteScene("test"));
  const RemoteScene scene = Enter(away);
  ASSERT_OK(client.GetScene("test"));
  ASSERT_TRUE(Eventually([&] { return Stat(away, "scenes_handed_over") == 1; }));
  View view = Must(scene.OpenView({.shot = {16, 16}, .replica = 1}));
  ASSERT_OK(view.Next());
  EXPECT_EQ(fleet->OwnerOf("test"), home);
  EXPECT_EQ(Stat(away, "followed_scenes"), 1);
}

TEST_F(FleetBehindProxy, WithNoServerReadyTheProxySaysSo) {
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->StartProxy());
  ClientOptions options = fleet->ThroughProxy();
  options.reconnect_for = {};
  const Client client = Must(Client::Connect(options));
  fleet->database().Crash();
  ASSERT_OK(fleet->AwaitProxy(0));
  const absl::Status refused = client.GetScene("test").status();
  EXPECT_TRUE(absl::IsUnavailable(refused));
  EXPECT_FAILS(refused, "", "unable to reach their database");
}

TEST_F(FleetBehindProxy, AWatchThatIsNotReadHoldsUpNoOtherCall) {
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->StartProxy());
  const RemoteScene scene = Must(Connect().CreateScene("test", {.ephemeral = true}));
  const Watch unread = Must(scene.OpenWatch());
  for (int i = 0; i < 400; ++i) {
    Edit edit;
    for (int n = 0; n < 200; ++n)
      edit.SetNode(std::string(200, 'n') + std::to_string(n), {.position = {i, 0, 0}});
    ASSERT_OK(scene.Commit(edit));
  }
}

}  // namespace
}  // namespace scenecast::test
