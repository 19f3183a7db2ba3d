#include <fstream>

#include "server/scene/queries/particle_queries.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

class Durability : public StoredScenesTest {
 protected:
  static Edit Feed(int step, int nodes) {
    Poses poses;
    for (int i = 0; i < nodes; ++i) {
      poses.ids.push_back(std::to_string(i));
      poses.positions.insert(poses.positions.end(), {step + 0.1, i + 0.1, 0.1});
    }
    return Edit().MoveNodes(poses).Volatile();
  }

  void Spoil(const std::filesystem::path& file, const std::string& text) const {
    const std::string bytes = folder.Read(file);
    ASSERT_NE(bytes.find(text), std::string::npos);
    std::string spoiled = bytes;
    for (size_t at = 0; (at = spoiled.find(text, at)) != std::string::npos;) spoiled[at] ^= 1;
    folder.Write(file, spoiled);
  }

  absl::Status OpenAgain() {
    server = nullptr;
    return store::OpenDataDirectory(folder.path()).status();
  }
};

TEST_F(Durability, AllThatWasAnsweredSurvivesACrash) {
  const Texture texture{Upload(FourColorPng())};
  const Instances set{.positions = std::vector<float>(6000, 1), .removed = {7}};
  const v1::Position first =
      Must(Commit(
               Edit()
                   .SetScene({.clock = ClockMode::kManual})
                   .SetMaterial("m", {.base_color_texture = texture})
                   .SetNode("a", {.data = {{"k", "v"}}, .mesh = Mesh{Box{}, "m"}, .instances = set})
                   .SetNode("fire", {.effect = PlayEffect{"fire"}})))
          .position();
  ASSERT_OK(Commit(Edit()
                       .WriteInstances("a", {.first = 1999, .positions = {1, 2, 3, 4, 5, 6}})
                       .UpdateNode("a", {.opacity = 0.5})));
  ASSERT_OK(Commit(Edit().Step(1.01)));
  const Scene before = Read();
  const scene::Position position = Subject()->position();
  Crash();
  EXPECT_EQ(Read(), before);
  EXPECT_EQ(Subject()->position(), position);
  EXPECT_EQ(Subject()->Info().last_author(), "me");
  EXPECT_EQ(Must(Commit(Edit().Step(0.99))).position().tick(), 120) << "the remainder carries over";
  EXPECT_GT(scene::CountParticles(*Subject()).alive(), 0);
  const Position since{first.epoch(), first.revision()};
  EXPECT_OK(Commit(Edit().RequireUnchanged({.node = "a", .field = "data.k"}, since)));
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "a", .field = "opacity"}, since)),
               "PRECONDITION_FAILED", "revision 2");
}

TEST_F(Durability, ARetryGetsItsFirstAnswerAfterACrashOrASnapshot) {
  limits.snapshot_after_bytes = 1;
  for (const std::string id : {"logged", "in a snapshot"}) {
    const v1::CommitRequest early = me.Stamp(Edit().UpdateNode(id, {}));
    const v1::CommitRequest create =
        me.Stamp(Edit().CreateNode(id, {.data = {{"k", std::string(2000, 'x')}}}));
    EXPECT_FAILS(Subject()->Commit(early), "NODE_NOT_FOUND", "");
    const std::string answer = Must(Subject()->Commit(create)).SerializeAsString();
    if (id != "logged") Wait(1);
    EXPECT_EQ(Must(server->data.scenes->Load({1})).log.empty(), id != "logged");
    Crash();
    EXPECT_FAILS(Subject()->Commit(early), "NODE_NOT_FOUND", "");
    EXPECT_EQ(Must(Subject()->Commit(create)).SerializeAsString(), answer);
  }
}

TEST_F(Durability, LosingVolatileCommitsChangesTheEpochAndSavingThemDoesNot) {
  const auto move = [&](double x) {
    return me.Stamp(Edit().SetNode("a", {.position = {x, 0, 0}}).Volatile());
  };
  const auto x = [&] { return Read().nodes.at("a").position->x; };
  uint64_t epoch = Subject()->position().epoch;
  const v1::CommitRequest saved = move(1);
  ASSERT_OK(Subject()->Commit(saved));
  ASSERT_OK(Subject()->Commit(move(2)));
  ASSERT_OK(Commit(Edit().SetNode("note", {.parent = "a"})));
  const v1::CommitRequest lost = move(3);
  ASSERT_OK(Subject()->Commit(lost));
  Crash();
  EXPECT_NE(std::exchange(epoch, Subject()->position().epoch), Subject()->position().epoch);
  EXPECT_EQ(x(), 2) << "a durable commit saves what came before it";
  EXPECT_EQ(Must(Subject()->Commit(saved)).position().revision(), 1);
  EXPECT_EQ(Must(Subject()->Commit(lost)).position().revision(), 4);

  ASSERT_OK(Subject()->Commit(move(4)));
  Restart();
  EXPECT_EQ(x(), 4);
  ASSERT_OK(Subject()->Commit(move(5)));
  ASSERT_OK(Subject()->Commit(move(6)));
  Wait(5);
  Wait(5);
  Crash();
  EXPECT_EQ(x(), 6);
  EXPECT_EQ(Subject()->position().epoch, epoch);
}

TEST_F(Durability, AFeedKeepsTheDiskFlatWhileNotesBesideItStayDurable) {
  constexpr int kNodes = 2000;
  // The history of each note holds the feed as it then was.
  limits.max_stored_history_bytes = 100'000;
  Edit nodes;
  for (int i = 0; i < kNodes; ++i) nodes.SetNode(std::to_string(i), {});
  ASSERT_OK(Commit(nodes));
  uint64_t settled = 0;
  // Two moves stand for a second's thirty, since only the last is stored.
  for (int second = 0; second < 160; ++second) {
    for (int i = 0; i < 2; ++i) ASSERT_OK(Commit(Feed(2 * second + i, kNodes)));
    ASSERT_OK(Commit(Edit().SetNode("note", {.data = {{"second", std::to_string(second)}}})));
    Wait(1);
    if (second == 60) settled = DiskBytes();
  }
  EXPECT_LT(DiskBytes(), settled * 11 / 10);
  ASSERT_OK(Commit(Feed(-1, kNodes)));
  Crash();
  EXPECT_EQ(Read().nodes.at("note").data.at("second"), "159");
  EXPECT_EQ(Read().nodes.at("7").position->x, 319.1);
}

TEST_F(Durability, TheCommitsOfAStreamShareOneWrite) {
  std::vector<v1::CommitRequest> requests(50);
  for (int i = 0; i < 50; ++i)
    requests[i] = me.Stamp(Edit().CreateNode(std::to_string(i == 48 ? 0 : i), {}));
  const size_t pieces = Must(server->data.scenes->Load({1})).log.size();
  uint64_t failed = 0;
  const std::vector<scene::Answer> answers = Subject()->commits().Commit(requests, {}, failed);
  EXPECT_EQ(Must(answers[47]).position().revision(), 48);
  EXPECT_FAILS(answers[48], "ALREADY_EXISTS", "");
  EXPECT_FAILS(answers[49], "PIPELINE_CANCELLED", "commit 49");
  EXPECT_EQ(Must(server->data.scenes->Load({1})).log.size(), pieces + 1);
  Crash();
  EXPECT_EQ(Read().nodes.size(), 48);
}

TEST_F(Durability, CheckpointsCopiesOwnersAndDeletionsAreKeptButEphemeralScenesAreNot) {
  ASSERT_OK(
      Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{Upload(FourColorPng())}})));
  const Scene marked = Read();
  ASSERT_OK(Subject()->checkpoints().Create("'; DROP TABLE log; --"));
  for (const std::string name : {"copy", "ephemeral", "deleted"}) {
    v1::CreateSceneRequest request;
    request.set_scene(name);
    request.set_copy_of("test");
    request.set_ephemeral(name == "ephemeral");
    EXPECT_EQ(Must(server->scenes.Create(request)).info().durable(), name != "ephemeral");
  }
  v1::DeleteSceneRequest request;
  request.set_scene("deleted");
  ASSERT_OK(server->scenes.Delete(request));
  ASSERT_OK(
      Commit(Edit().DeleteMaterial("m").SetNode("mine", {}).OwnNode("mine").LockNode("mine", 60)));
  Crash();
  EXPECT_EQ(server->scenes.size(), 2);
  EXPECT_EQ(Read("copy"), marked);
  Writer other = Connect("other");
  EXPECT_FAILS(Commit(Edit().DeleteNode("mine"), other), "NODE_CLAIMED", "\"me\"");
  Wait(601);
  EXPECT_TRUE(Read().nodes.empty());
  me = Connect("me");
  ASSERT_OK(Commit(Edit().RestoreCheckpoint("'; DROP TABLE log; --")));
  EXPECT_EQ(Read(), marked);
}

TEST_F(Durability, AFileIsCollectedOnlyOnceNothingStoredNeedsIt) {
  limits.history_seconds = 1;
  const auto on_disk = [&](const Asset& asset) {
    return std::filesystem::exists(folder.path() / "blobs" / asset.sha256);
  };
  const Asset used = Upload(FourColorPng());
  const Asset marked = Upload(Png(1, {0xff0000ff}));
  const Asset unused = Upload("unused");
  ASSERT_OK(Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{marked}})));
  ASSERT_OK(Subject()->checkpoints().Create("c"));
  ASSERT_OK(Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{used}})));
  folder.Write("blobs/left.partial", "by a crash");
  Crash();
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "blobs/left.partial"));
  Wait(3599);
  EXPECT_TRUE(on_disk(unused));
  Wait(2);
  EXPECT_EQ(std::tuple(on_disk(used), on_disk(marked), on_disk(unused)),
            std::tuple(true, true, false));
  ASSERT_OK(Subject()->checkpoints().Delete("c"));
  Wait(3601);
  EXPECT_TRUE(on_disk(marked)) << "history needs it";
  ASSERT_OK(Subject()->history().Purge());
  Wait(3601);
  EXPECT_EQ(std::tuple(on_disk(used), on_disk(marked)), std::tuple(true, false));
  Crash();
  EXPECT_EQ(Read().materials.size(), 1);
}

TEST_F(Durability, ADamagedBlobIsNamedAndNothingIsThrownAway) {
  const Asset asset = Upload(FourColorPng());
  ASSERT_OK(Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{asset}})));
  Spoil("blobs/" + asset.sha256, "IHDR");
  Crash();
  EXPECT_FAILS(server->scenes.Find("test"), "DATA_DAMAGED", asset.sha256 + " is damaged");
  v1::CreateSceneRequest request;
  request.set_scene("test");
  request.set_allow_existing(true);
  EXPECT_FAILS(server->scenes.Create(request), "DATA_DAMAGED", "\"test\"");
  EXPECT_THAT(Must(server->scenes.List({})).scenes(0).problem(), testing::HasSubstr(asset.sha256));
  Wait(4000);
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "blobs" / asset.sha256));
  Upload(FourColorPng());
  Crash();
  EXPECT_EQ(Read().materials.size(), 1);
}

TEST_F(Durability, ADamagedRowIsFoundAndItsSceneCanBeDeleted) {
  ASSERT_OK(Commit(Edit().SetNode("a-name-to-look-for", {})));
  server = nullptr;
  Spoil("scenes.db", "a-name-to-look-for");
  Crash();
  EXPECT_FAILS(server->scenes.Find("test"), "DATA_DAMAGED", "scenes.db is damaged");
  v1::DeleteSceneRequest request;
  request.set_scene("test");
  EXPECT_OK(server->scenes.Delete(request));
  Crash();
  EXPECT_EQ(server->scenes.size(), 0);
}

TEST_F(Durability, ADirectoryThatIsInUseNewerOrDamagedIsRefusedUntouched) {
  EXPECT_FAILS(store::OpenDataDirectory(folder.path()), "", "in use by another server");
  ASSERT_OK(OpenAgain());
  const std::string sound = folder.Read("scenes.db");
  const uint64_t bytes = DiskBytes();
  folder.Write("format", "scenecast 3\n");
  EXPECT_FAILS(OpenAgain(), "", "has format 3");
  EXPECT_EQ(std::pair(folder.Read("scenes.db"), DiskBytes()), std::pair(sound, bytes));
  folder.Write("format", "scenecast 1\n");
  for (const std::string& damaged :
       {std::string(), std::string(5000, 'x'), sound.substr(0, sound.size() / 2),
        sound.substr(0, 8192) + std::string(sound.size() - 8192, 'x')}) {
    folder.Write("scenes.db", damaged);
    EXPECT_FAILS(OpenAgain(), "DATA_DAMAGED", "scenes.db is damaged");
    EXPECT_EQ(folder.Read("scenes.db"), damaged);
  }
}

TEST_F(Durability, DamageInTheMiddleOfTheLogIsReportedAndLeftAsItIs) {
  for (int i = 0; i < 10; ++i) ASSERT_OK(Commit(Edit().SetNode(std::to_string(i), {})));
  const Scratch crashed;
  std::filesystem::copy(folder.path(), crashed.path(), std::filesystem::copy_options::recursive);
  std::string log = crashed.Read("scenes.db-wal");
  log.at(log.size() - 20'000) ^= 1;
  crashed.Write("scenes.db-wal", log);
  EXPECT_FAILS(store::OpenDataDirectory(crashed.path()), "DATA_DAMAGED",
               "scenes.db-wal is damaged");
  EXPECT_EQ(crashed.Read("scenes.db-wal"), log);
  std::filesystem::remove(crashed.path() / "scenes.db-mark");
  EXPECT_OK(store::OpenDataDirectory(crashed.path()));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder.path() / "scenes.db-wal").permissions(),
            perms::owner_read | perms::owner_write);
}

TEST_F(Durability, ASceneOverALoweredLimitCanShrinkButNotGrow) {
  ASSERT_OK(Commit(Edit().SetNode("a", {}).SetNode("b", {}).SetNode("c", {})));
  limits.max_nodes = 1;
  Crash();
  EXPECT_FAILS(Commit(Edit().SetNode("d", {})), "LIMIT_EXCEEDED", "max_nodes");
  EXPECT_OK(Commit(Edit().DeleteNode("a")));
}

TEST_F(Durability, ACommitOverItsRateCostsNoWrite) {
  const std::string writes = folder.Read("scenes.db-mark");
  const auto refuse = [](const v1::CommitRequest&) {
    return absl::ResourceExhaustedError("too fast");
  };
  EXPECT_FAILS(Subject()->Commit(me.Stamp(Edit().SetNode("a", {})), {refuse}), "", "too fast");
  EXPECT_EQ(folder.Read("scenes.db-mark"), writes);
}

TEST_F(Durability, AllScenesAndCheckpointsShareOneBudgetButAStoredSceneOpensAnyway) {
  limits.max_scene_memory_bytes = 100'000;
  const Node large{.data = {{"k", std::string(60'000, 'x')}}};
  ASSERT_OK(Commit(Edit().SetNode("a", large)));
  EXPECT_FAILS(Commit(Edit().SetNode("b", large)), "LIMIT_EXCEEDED", "max_scene_memory_bytes");
  EXPECT_FAILS(Subject()->checkpoints().Create("c"), "LIMIT_EXCEEDED", "max_scene_memory_bytes");
  limits.max_scene_memory_bytes = 1000;
  Crash();
  EXPECT_EQ(Read().nodes.size(), 1);
  EXPECT_OK(Commit(Edit().DeleteNode("a")));
  EXPECT_EQ(server->scene_memory.used(), 0);
}

}  // namespace

}  // namespace scenecast::test
