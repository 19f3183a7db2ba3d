// A scene's history and backups, through the SDK and the command line.

#include <thread>

#include <nlohmann/json.hpp>
#include <scenecast/decoder.h>

#include "tests/support/busy_scene.h"
#include "tests/support/command_line.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

class PastRevisions : public RestartableServerTest {
 protected:
  // Revision 1 is a red box, 2 makes it green, and 3 deletes it.
  PastRevisions() {
    Must(scene.Commit(Edit()
                          .SetScene({.clock = ClockMode::kManual})
                          .SetMaterial("m", {.base_color = Color{1, 0, 0}, .unlit = true})
                          .SetNode("camera", {.position = {0, 0, 3}, .camera = Camera{}})
                          .SetNode("box", {.mesh = Mesh{Box{}, "m"}})));
    Must(scene.Commit(Edit().SetMaterial("m", {.base_color = Color{0, 1, 0}})));
    Must(scene.Commit(Edit().DeleteNode("box")));
  }

  std::string Cli(const std::vector<std::string>& words) const {
    return RunCli(server.address(), words, folder.path());
  }
  Outcome Try(const std::vector<std::string>& words) const {
    return TryCli(server.address(), words, folder.path());
  }
  glm::u8vec4 PixelOf(const std::string& file, uint32_t x, uint32_t y) const {
    return Must(LoadImage(folder.path() / file)).image.At(x, y);
  }

  static constexpr glm::u8vec4 kRed{255, 0, 0, 255};
  static constexpr glm::u8vec4 kGreen{0, 255, 0, 255};
  const RemoteScene scene = Enter("ada");
};

TEST_F(PastRevisions, TheCommandLineRendersReadsExportsCopiesAndRestoresThem) {
  Cli({"render", "test", "--revision", "1", "--size", "32x32", "-o", "first.png"});
  EXPECT_EQ(PixelOf("first.png", 16, 16), kRed);
  const std::string second = Cli({"get", "test", "--revision", "2"});
  EXPECT_THAT(second, HasSubstr("box"));
  Cli({"export", "test", "--revision", "2", "-o", "second.scenecast"});
  Cli({"import", "imported", "second.scenecast"});
  Cli({"create", "copied", "--copy-of", "test", "--revision", "2"});
  EXPECT_EQ(Cli({"restore", "test", "--revision", "2"}), "test is at revision 4\n");
  for (const char* name : {"imported", "copied", "test"}) EXPECT_EQ(Cli({"get", name}), second);
  EXPECT_THAT(Cli({"log", "test", "--count", "1"}), HasSubstr("(restore)"));
  EXPECT_EQ(Try({"restore", "test"}).exit_code, 2);
  EXPECT_EQ(Try({"get", "test", "--revision", "-1"}).exit_code, 2);
  EXPECT_THAT(Cli({"purge", "test"}), HasSubstr("before revision 4"));
  EXPECT_THAT(Try({"get", "test", "--revision", "2"}).err,
              HasSubstr("the oldest revision left is 4"));
}

TEST_F(PastRevisions, LogAndDiffSayWhatChanged) {
  EXPECT_THAT(Cli({"log", "test", "--count", "2"}),
              testing::MatchesRegex("revision 3  20.*Z  \"ada\"\n  deleted node \"box\"\n"
                                    "revision 2  .*\n  changed material \"m\": baseColor\n"));
  EXPECT_EQ(nlohmann::json::parse(Cli({"log", "test", "--json", "--to", "1", "--node", "box"}))
                .at("change_count"),
            1);
  EXPECT_THAT(Cli({"diff", "test", "1", "2", "--size", "32x32", "-o", "diff.png"}),
              testing::MatchesRegex("changed material \"m\"\n  baseColor.*: .* -> .*\n"));
  EXPECT_EQ(PixelOf("diff.png", 16, 16), kRed);
  EXPECT_EQ(PixelOf("diff.png", 48, 16), kGreen);
  EXPECT_NE(PixelOf("diff.png", 80, 16), PixelOf("diff.png", 64, 0));
  EXPECT_THAT(Cli({"diff", "test", "2"}), testing::StartsWith("deleted node \"box\"\n"));
  EXPECT_EQ(Cli({"diff", "test", "3", "3"}), "");
}

TEST_F(PastRevisions, RecordReplaysASpanAndLeavesTheSceneAlone) {
  const Position before = Must(scene.Info()).position;
  Cli({"record", "test", "--from", "1", "--to", "2", "--fps", "4", "--size", "32x32", "-o",
       "a.mp4"});
  const std::string pixels =
      test::Run({{"ffmpeg", "-v", "error", "-i", folder.path() / "a.mp4", "-vf", "crop=2:2", "-f",
                  "rawvideo", "-pix_fmt", "rgb24", "-"}})
          .out;
  std::string colors;
  for (size_t i = 0; i < pixels.size(); i += 12)
    colors += static_cast<uint8_t>(pixels[i]) > static_cast<uint8_t>(pixels[i + 1]) ? 'r' : 'g';
  EXPECT_EQ(colors, "rrgg");
  EXPECT_EQ(Must(scene.Info()).position, before);
}

TEST_F(PastRevisions, AViewGoesThroughMomentsWithThePicturesThatWereSeenThen) {
  const Shot shot{96, 96};
  std::vector<Still> seen;
  for (const Edit& edit : {BusyScene(), BusyStart(), Edit().Step(0.2), Edit().DeleteNode("sparks"),
                           Edit().Step(0.3), Edit().ClearScene()})
    seen.push_back(Must(scene.Render({.shot = shot, .codec = Codec::kRaw, .edit = edit})));
  const auto moment_of = [](const Still& still) {
    const Position& position = still.info.position;
    return Moment{position.epoch, position.revision, position.tick};
  };
  View view = Must(scene.OpenView({.shot = shot,
                                   .stream = {.codecs = {Codec::kRaw}, .on_request = true},
                                   .moment = Moment{.revision = 1}}));
  EXPECT_EQ(Must(view.Next()).info.position.revision, 1);
  EXPECT_EQ(Must(view.Pick(0, {48, 48})).node, "box");
  for (const Still& still : seen) {
    ASSERT_OK(view.Update({.moment = moment_of(still)}));
    const Packet packet = Must(view.Next());
    EXPECT_EQ(packet.info.position, still.info.position);
    EXPECT_TRUE(packet.data == still.data) << still.info.position.revision;
  }
  ASSERT_OK(view.Update({.moment = Moment{.revision = 1}}));
  EXPECT_FAILS(view.Next(), "OUT_OF_RANGE", "open another view");
  ASSERT_OK(Must(Client::Connect({server.address()})).DeleteScene("test"));
  EXPECT_TRUE(absl::IsNotFound(view.Next().status()));
}

TEST_F(PastRevisions, AViewOfARealtimeScenesPastStandsStill) {
  const uint64_t revision = Must(scene.Commit(Edit()
                                                  .SetScene({.clock = ClockMode::kRealtime})
                                                  .SetNode("fire", {.effect = PlayEffect{"fire"}})))
                                .position.revision;
  const ViewOptions live{.shot = {32, 32}, .stream = {.codecs = {Codec::kRaw}}};
  {
    View view = Must(scene.OpenView(live));
    while (Must(view.Next()).info.position.tick < 10) {
    }
  }
  const uint64_t last = Must(scene.Commit(Edit().DeleteNode("fire"))).position.tick;
  ViewOptions past = live;
  past.moment = Moment{.revision = revision};
  View view = Must(scene.OpenView(past));
  const Packet first = Must(view.Next());
  EXPECT_EQ(first.info.position.tick, last);
  EXPECT_FALSE(first.data == Must(scene.Render({.shot = {32, 32}, .codec = Codec::kRaw})).data);
  ASSERT_OK(view.Update({}));
  EXPECT_EQ(Must(view.Next()).info.position, first.info.position);
}

TEST_F(PastRevisions, AScenesPastCannotBeChangedAndAnEphemeralOneHasNone) {
  const Moment first{.revision = 1};
  EXPECT_FAILS(scene.Render({.shot = {8, 8}, .edit = Edit(), .moment = first}), "INVALID_VALUE",
               "the past cannot change");
  EXPECT_FAILS(scene.Commit(Edit().RestoreRevision(first).RestoreRevision(first)), "INVALID_VALUE",
               "only one");
  const RemoteScene brief =
      Must(Must(Client::Connect({server.address()})).CreateScene("brief", {.ephemeral = true}));
  ASSERT_OK(brief.Commit(Edit().SetNode("a", {})));
  EXPECT_EQ(Must(brief.Read({}, first)).scene.nodes.size(), 1) << "it is the present";
  EXPECT_FAILS(brief.Read({}, Moment()), "REVISION_GONE", "it is ephemeral");
  EXPECT_FAILS(brief.ListRevisions(), "NOT_STORED", "it is ephemeral");
}

TEST(RealtimeHistory, TheClockIsSavedThoughNothingIsSimulated) {
  const Scratch folder;
  const std::vector<std::string> flags = {"--data-dir", folder.path(), "--volatile-save-seconds",
                                          "1"};
  TestServer server = Must(StartProcess(flags));
  Position seen;
  {
    const Client client = Must(Client::Connect({server.address()}));
    const RemoteScene scene = Must(client.CreateScene("test"));
    ASSERT_OK(scene.Commit(Edit().SetNode("box", {.mesh = Mesh{Box{}}})));
    ASSERT_OK(scene.Commit(
        Edit().MoveNodes({.ids = {"box"}, .positions = {1, 0, 0}, .in_seconds = 600})));
    View view = Must(scene.OpenView({.shot = {16, 16}}));
    while (seen.tick < 10) seen = Must(view.Next()).info.position;
    const auto sweeps = [&] { return Must(client.Stats()).at("sweeps"); };
    for (const uint64_t first = sweeps(); sweeps() < first + 3;)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  server.Stop(SIGKILL);
  const TestServer again = Must(StartProcess(flags));
  const RemoteScene scene = Must(Must(Client::Connect({again.address()})).GetScene("test"));
  EXPECT_OK(scene.GetPoses({}, Moment{seen.epoch, seen.revision, seen.tick}));
}

TEST_F(PastRevisions, AnotherServersBackupDoesNotReplaceThisOnes) {
  EXPECT_THAT(Cli({"backup", "-o", "backup"}), HasSubstr("1 scenes"));
  const std::string manifest = folder.Read("backup/backup/manifest");
  const TestServer empty = Must(StartProcess({"--data-dir", folder.path() / "empty"}));
  const Client client = Must(Client::Connect({empty.address()}));
  EXPECT_FAILS(client.Backup(folder.path() / "backup"), "ALREADY_EXISTS", "another server");
  EXPECT_EQ(folder.Read("backup/backup/manifest"), manifest);
  EXPECT_EQ(Must(client.Backup(folder.path() / "backup", {.replace = true})).scenes, 0);
}

TEST_F(PastRevisions, ABackupGoesOnPastADamagedSceneAndKeepsItsEarlierCopy) {
  Cli({"backup", "-o", "backup"});
  const Asset lost = Must(scene.Upload(FourColorPng()));
  ASSERT_OK(scene.Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{lost}})));
  folder.Write("data/blobs/" + lost.sha256, "damaged");
  Cli({"create", "zoo"});
  const Outcome partial = Try({"backup", "-o", "backup"});
  EXPECT_EQ(partial.exit_code, 1);
  EXPECT_THAT(partial.err, HasSubstr(lost.sha256));
  const TestServer restored = Must(StartProcess({"--data-dir", folder.path() / "backup"}));
  const Client client = Must(Client::Connect({restored.address()}));
  EXPECT_OK(client.GetScene("zoo"));
  EXPECT_EQ(Must(Must(client.GetScene("test")).Info()).position.revision, 3);
}

TEST_F(PastRevisions, ASecondBackupCopiesOnlyWhatIsNewOrDamaged) {
  const Client client = Must(Client::Connect({server.address()}));
  const std::filesystem::path backup = folder.path() / "backup";
  const Asset large = Must(scene.Upload(FourColorPng() + std::string(3 << 20, 'x')));
  ASSERT_OK(scene.Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{large}})));
  EXPECT_GT(Must(client.Backup(backup)).copied_bytes, 3 << 20);
  ASSERT_OK(scene.Commit(Edit().SetNode("new", {})));
  EXPECT_LT(Must(client.Backup(backup)).copied_bytes, 20'000);
  folder.Write("backup/blobs/" + large.sha256, "damaged");
  EXPECT_GT(Must(client.Backup(backup)).copied_bytes, 3 << 20);

  EXPECT_THAT(Try({"backup", "-o", "data"}).err, HasSubstr("in use by a server"));
  EXPECT_THAT(Try({"backup", "-o", "."}).err, HasSubstr("no part of a backup"));
  const std::string manifest = folder.Read("backup/backup/manifest");
  folder.Write("backup/backup/manifest", manifest.substr(1));
  EXPECT_FAILS(StartProcess({"--data-dir", backup}), "", "manifest is damaged");
  EXPECT_THAT(Cli({"backup", "-o", "backup"}), HasSubstr("copied"));
  TestServer restored = Must(StartProcess({"--data-dir", backup}));
  const RemoteScene again = Must(Must(Client::Connect({restored.address()})).GetScene("test"));
  EXPECT_EQ(Must(again.Read()).scene, Must(scene.Read()).scene);
  EXPECT_EQ(Must(again.Info()).position.revision, 5);
  EXPECT_NE(Must(again.Info()).position.epoch, Must(scene.Info()).position.epoch);
  EXPECT_EQ(restored.Stop(), 0);
  EXPECT_THAT(Try({"backup", "-o", "backup"}).err, HasSubstr("is a server's data directory"));
}

TEST(IdleClient, KeepsItsOwnedNodesAndItsUndo) {
  const TestServer server = Must(StartProcess({"--connection-idle-seconds", "2"}));
  const Client client = Must(Client::Connect({server.address()}));
  const RemoteScene scene = Must(client.CreateScene("test"));
  ASSERT_OK(scene.Commit(Edit().SetNode("mine", {}).OwnNode("mine")));
  ASSERT_OK(scene.Commit(Edit().SetNode("undone", {})));
  const uint64_t later = Must(client.Stats()).at("sweeps") + 5;
  ASSERT_TRUE(Eventually([&] { return Must(client.Stats()).at("sweeps") >= later; }));
  ASSERT_OK(scene.Commit(Edit().Undo()));
  EXPECT_THAT(Must(scene.Read()).scene.nodes, testing::ElementsAre(testing::Key("mine")));
}

}  // namespace
}  // namespace scenecast::test
