// Random commits, with kills, backups and migrations between them. Every moment that was seen must
// still read and render as it first did.

#include <random>
#include <thread>

#include <scenecast/scenecast.h>

#include "tests/support/busy_scene.h"
#include "tests/support/matchers.h"
#include "tests/support/postgres.h"
#include "tests/support/reserved_port.h"

namespace scenecast::test {
namespace {

class HistoryModel : public testing::TestWithParam<int> {
 protected:
  struct Seen {
    Position position;
    Scene content;
    std::string picture;
  };

  // From the data directory of the first release, with kills while that is being migrated.
  HistoryModel() {
    std::filesystem::copy(SourcePath("tests/stored/1/data"), folder.path() / "0",
                          std::filesystem::copy_options::recursive);
    KillWhileStarting();
    Start();
  }

  std::vector<std::string> Flags() const {
    return {"--listen",
            port.address(),
            "--web",
            "off",
            "--snapshot-after-bytes",
            "1",
            "--lease-milliseconds",
            "1000",
            database != nullptr ? "--store" : "--data-dir",
            database != nullptr ? database->url() : Directory()};
  }
  std::string Directory() const { return folder.path() / std::to_string(directories); }

  void Start() {
    server = Must(StartProcess(Flags()));
    client = Must(Client::Connect({.address = port.address()}));
    scene = Must(client->GetScene("room"));
  }

  void Stop(int signal) {
    // The client goes first, so that it does not wait for a server that is gone.
    scene.reset();
    server->Stop(signal);
  }

  void KillWhileStarting() {
    std::vector<std::string> words = Flags();
    words.insert(words.begin(), Program("scenecast-server"));
    // The clock only spreads the kills. Whenever one comes, nothing may be lost.
    for (int milliseconds = 20; milliseconds < 300; milliseconds += 20 + Below(40)) {
      Process starting({words});
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      starting.Signal(SIGKILL);
      starting.Wait();
    }
  }

  int Below(int count) { return static_cast<int>(random() % count); }

  Edit RandomEdit() {
    const std::string id = "node-" + std::to_string(Below(4));
    const glm::dvec3 place(Below(5) - 2, Below(4), Below(3) - 1);
    switch (Below(11)) {
      case 0:
        return Edit().SetNode(
            id,
            {.position = place, .mesh = Mesh{Box{}}, .collider = Collider{Box{}}, .body = Body{}});
      case 1:
        return Edit().SetNode(id, {}).DeleteNode(id);
      case 2:
        return Edit()
            .SetMaterial("paint", {.base_color_texture = Texture{Must(scene->Upload(
                                       Png(1, {static_cast<uint32_t>(random()) | 0xff})))}})
            .SetNode("shelf", {.mesh = Mesh{Box{{4, 0.1, 3}}, "paint"}});
      case 3:
        return Edit().SetNode("ball", {.position = place}).Step(0.1);
      case 4:
        return Edit().SpawnEffect({.effect = "explosion", .position = place});
      case 5:
        return Edit().Undo();
      case 6:
        return Edit().RestoreRevision(
            {.revision = seen[1 + Below(static_cast<int>(seen.size()) - 1)].position.revision},
            /*live=*/Below(2) == 0);
      case 7:
        return Edit().MoveNodes(
            {.ids = {"sparks"}, .positions = {place.x, place.y, place.z}, .in_seconds = 1});
      default:
        return Edit().Step((1 + Below(20)) / 60.0);
    }
  }

  Still Render(const std::optional<Moment>& moment = {}) const {
    return Must(
        scene->Render({.shot = {80, 80, FreeCamera{.position = {0, 2, 8}, .look_at = {0, 1, 0}}},
                       .codec = Codec::kRaw,
                       .moment = moment}));
  }

  void Look() {
    const Still still = Render();
    seen.push_back({still.info.position, Must(scene->Read()).scene, still.data});
  }

  void CommitSome() {
    for (int i = 0; i < 9; ++i) {
      if (Below(8) == 0)
        Must(scene->Commit(Edit().SetNode("feed", {.position = {i, 0, 0}}).Volatile()));
      // What follows a volatile commit is retained again from the next durable edit.
      const absl::StatusOr<CommitResponse> answer = scene->Commit(RandomEdit());
      ASSERT_THAT(ErrorReason(answer.status()),
                  testing::AnyOf("", "NOTHING_TO_UNDO", "UNDO_CONFLICT"))
          << answer.status();
      const Position now = Must(scene->Info()).position;
      if (!Must(scene->ListRevisions({.first = now.revision})).revisions.empty()) Look();
    }
  }

  // The server goes on after the backup, and that is lost with it.
  void RestoreFromBackup() {
    ++directories;
    Must(client->Backup(Directory()));
    CommitSome();
    Must(client->Backup(Directory()));
    const Position lost = Must(scene->Commit(Edit().SetNode("lost", {}))).position;
    Stop(SIGKILL);
    database = nullptr;
    KillWhileStarting();
    Start();
    EXPECT_NE(Must(scene->Info()).position.epoch, lost.epoch);
    EXPECT_FALSE(Must(scene->Read()).scene.nodes.contains("lost"));
  }

  void MoveToPostgres() {
    Stop(SIGTERM);
    database = Must(Postgres::Create());
    const Outcome copied = test::Run({{Program("scenecast-server"), "--copy", "--data-dir",
                                       Directory(), "--store", database->url()}});
    ASSERT_EQ(copied.exit_code, 0) << copied.out << copied.err;
    Start();
  }

  void ExpectAllAsItWas() {
    const RevisionList list = Must(scene->ListRevisions());
    for (const auto& [position, content, picture] : seen) {
      SCOPED_TRACE(testing::Message()
                   << "revision " << position.revision << ", tick " << position.tick);
      const Moment moment{position.epoch, position.revision, position.tick};
      ASSERT_EQ(Must(scene->Read({}, moment)).scene, content);
      const Still still = Render(moment);
      ASSERT_EQ(still.info.position, position);
      ASSERT_TRUE(still.data == picture);
      ASSERT_EQ(std::ranges::count(list.revisions, position.revision,
                                   [](const RevisionInfo& info) { return info.position.revision; }),
                1);
    }
  }

  std::mt19937 random{static_cast<uint32_t>(GetParam())};
  const Scratch folder{};
  const ReservedPort port{};
  int directories = 0;
  std::unique_ptr<Postgres> database;
  std::optional<TestServer> server;
  std::optional<Client> client;
  std::optional<RemoteScene> scene;
  std::vector<Seen> seen;
};

TEST_P(HistoryModel, EveryRetainedMomentReadsAndRendersAsItFirstDid) {
  Look();
  EXPECT_EQ(seen[0].position.revision, 2);
  EXPECT_GT(seen[0].content.nodes.size(), 10);
  ASSERT_OK(scene->Commit(Edit().ClearScene()));
  for (const Edit& edit : {BusyScene(), BusyStart()}) {
    ASSERT_OK(scene->Commit(edit));
    Look();
  }
  const auto kill = [&] {
    Stop(SIGKILL);
    Start();
  };
  const auto restore = [&] { RestoreFromBackup(); };
  const std::function<void()> events[] = {kill, restore, kill, [&] { MoveToPostgres(); },
                                          kill, restore};
  for (const auto& event : events) {
    ASSERT_NO_FATAL_FAILURE(CommitSome());
    ASSERT_NO_FATAL_FAILURE(event());
  }
  ExpectAllAsItWas();
  EXPECT_GT(seen.size(), 50);
  EXPECT_TRUE(exists(std::filesystem::path(Directory()) / "history")) << "it had several segments";
}

INSTANTIATE_TEST_SUITE_P(Seed, HistoryModel, testing::Values(1, 2));

}  // namespace
}  // namespace scenecast::test
