// History, backups and epochs in a fleet, and its database's migration.

#include <future>

#include "tests/support/fleet_test.h"

namespace scenecast::test {
namespace {

class FleetHistory : public FleetTest {
 protected:
  FleetHistory()
      : FleetTest(2, {"--snapshot-after-bytes", "1000", "--lease-milliseconds", "1000"}) {}

  static Edit MoveTo(int x) { return Edit().SetNode("a", {.position = {x, 0, 0}}); }
  static double PlaceIn(const RemoteScene& scene, const std::optional<Moment>& moment = {}) {
    return Must(scene.Read({}, moment)).scene.nodes.at("a").position->x;
  }
};

TEST_F(FleetHistory, HistoryUndoAndAWatchsPlaceSurviveAHandover) {
  ASSERT_OK(fleet->StartAll());
  Enter(0);
  const RemoteScene scene = Enter(1);
  for (int x = 1; x <= 40; ++x) ASSERT_OK(scene.Commit(MoveTo(x)));
  ASSERT_TRUE(Eventually([&] {
    return Must(fleet->database().Sql("SELECT count(*) FROM scenecast.segments")) != "0";
  }));
  const Moment third{.revision = 3};
  EXPECT_EQ(PlaceIn(Must(At(1).CreateScene("copy", {.copy_of = "test", .moment = third}))), 3);
  View view = Must(scene.OpenView({.shot = {16, 16}, .replica = 1, .moment = third}));
  EXPECT_EQ(Must(view.Next()).info.position.revision, 3);
  fleet->server(0).Stop(SIGKILL);
  ASSERT_OK(scene.Commit(Edit().Undo()));
  EXPECT_EQ(PlaceIn(scene), 39);
  EXPECT_EQ(PlaceIn(scene, third), 3);
  Watch watch = Must(scene.OpenWatch({.resume_from = {Must(scene.Info()).position.epoch, 2}}));
  EXPECT_EQ(Must(watch.Next()).kind, WatchEventKind::kResumed);
  EXPECT_EQ(Must(watch.Next()).changes.at(0).node->position->x, 3);
  ASSERT_OK(At(1).DeleteScene("test"));
  EXPECT_EQ(Must(fleet->database().Sql("SELECT count(*) FROM scenecast.segments")), "0");
}

TEST_F(FleetHistory, FailingOverToAStandbyThatIsBehindChangesTheEpoch) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene loaded = Enter(0, "loaded");
  const RemoteScene unloaded = Enter(1, "unloaded");
  for (const RemoteScene& scene : {loaded, unloaded}) ASSERT_OK(scene.Commit(MoveTo(1)));
  ASSERT_OK(fleet->database().MakeStandby());
  const Position lost = Must(loaded.Commit(MoveTo(2))).position;
  const Position also_lost = Must(unloaded.Commit(MoveTo(2))).position;
  Mirror mirror = Must(loaded.OpenMirror());
  EXPECT_EQ(fleet->server(1).Stop(), 0);
  ASSERT_OK(fleet->database().FailOver());

  // With no write to show it up, the server still finds that it is ahead of its database.
  ASSERT_TRUE(Eventually([&] { return mirror.position().epoch != lost.epoch; }));
  EXPECT_EQ(mirror.FindNode("a")->position->x, 1);
  for (const auto& [name, before] : {std::pair("loaded", lost), std::pair("unloaded", also_lost)}) {
    const RemoteScene scene = Enter(0, name);
    const Position after = Must(scene.Commit(MoveTo(3))).position;
    EXPECT_EQ(after.revision, before.revision);
    EXPECT_NE(after.epoch, before.epoch);
    EXPECT_FAILS(scene.Read({}, Moment{before.epoch, before.revision}), "REVISION_GONE", "epoch");
  }
  const Position settled = Must(loaded.Info()).position;
  ASSERT_OK(fleet->Start(0));
  EXPECT_EQ(Must(loaded.Info()).position, settled) << "the epoch changes only once";
}

TEST_F(FleetHistory, TheFirstSchemaMigratesAndACrashInTheMiddleLosesNothing) {
  Postgres& database = fleet->database();
  const Scratch released;
  std::filesystem::copy(SourcePath("tests/stored/1/data"), released.path(),
                        std::filesystem::copy_options::recursive);
  // The copy keeps the pieces as that release wrote them, and schema 2 only adds these.
  ASSERT_EQ(test::Run({{Program("scenecast-server"), "--copy", "--data-dir", released.path(),
                        "--store", database.url()}})
                .exit_code,
            0);
  ASSERT_OK(database.Sql(
      "DROP TABLE scenecast.segments, scenecast.first_instance; DROP FUNCTION scenecast.lineage, "
      "scenecast.instance; UPDATE scenecast.fleet SET version = 1"));
  const auto waits_for = [&](const std::string& kind) {
    return Eventually([&] {
      return Must(database.Sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = '" + kind +
                               "'")) == "1";
    });
  };
  // The migration's last statement waits for this lock.
  auto holder = std::async(std::launch::async, [&] {
    return database.Sql("SELECT FROM scenecast.fleet FOR UPDATE; SELECT pg_sleep(600)");
  });
  ASSERT_TRUE(waits_for("PgSleep"));
  Process migrating(
      {{Program("scenecast-server"), "--listen", "127.0.0.1:0", "--store", database.url()}});
  EXPECT_TRUE(waits_for("transactionid"));
  migrating.Signal(SIGKILL);
  database.Crash();
  ASSERT_OK(database.Start());
  EXPECT_EQ(Must(database.Sql("SELECT version FROM scenecast.fleet")), "1");

  ASSERT_OK(fleet->Start(0));
  const RemoteScene scene = Must(At(0).GetScene("room"));
  const Snapshot before = Must(scene.Read());
  EXPECT_GT(before.scene.nodes.size(), 10);
  EXPECT_EQ(Must(scene.ListCheckpoints()).size(), 1);
  ASSERT_OK(scene.Commit(Edit().ClearScene()));
  EXPECT_EQ(Must(scene.Read({}, Moment{before.position.epoch, 2})).scene, before.scene);
  EXPECT_OK(scene.Render({.shot = {32, 32}, .moment = Moment{.revision = 2}}));
  EXPECT_EQ(Must(database.Sql("SELECT version FROM scenecast.fleet")), "2");
}

}  // namespace
}  // namespace scenecast::test
