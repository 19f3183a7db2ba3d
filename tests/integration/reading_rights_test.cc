// Who may read history, and tokens that may read only a subtree.

#include <fmt/core.h>
#include <scenecast/scenecast.h>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class ReadingRights : public testing::Test {
 protected:
  ReadingRights() {
    Must(scene.Commit(Edit()
                          .SetScene({.clock = ClockMode::kManual})
                          .SetMaterial("secret-paint", {})
                          .SetMaterial("garden.paint", {})
                          .SetNode("garden", {})
                          .SetNode("rose", {.parent = "garden", .mesh = Mesh{Box{}}})
                          .SetNode("secret-safe", {.data = {{"code", "1234"}},
                                                   .mesh = Mesh{Box{}, "garden.paint"},
                                                   .collider = Collider{Box{}},
                                                   .body = Body{}})));
    Must(scene.Commit(Edit().SetNode("secret-safe", {.data = {{"code", "5678"}}})));
    Must(scene.Commit(Edit().DeleteNode("rose").SetNode("secret-note", {})));
  }

  static std::string Tokens() {
    std::string list;
    for (const auto& [name, rights] : std::map<std::string, std::string>{
             {"admin", R"("role": "admin")"},
             {"viewer", R"("role": "viewer")"},
             {"auditor", R"("role": "viewer", "history": true)"},
             {"temp", R"("role": "editor", "history": false)"},
             {"gardener", R"("role": "editor", "subtree": "garden", "reads": "subtree")"}})
      list +=
          fmt::format(R"(,{{"name": "{0}", "token": "{0}-0123456789abcdef", {1}}})", name, rights);
    return "[" + list.substr(1) + "]";
  }

  Client With(const std::string& token) const {
    return Must(Client::Connect({.address = server.address(), .token = token}));
  }
  Client As(const std::string& name) const { return With(name + "-0123456789abcdef"); }

  const Scratch folder{};
  const TestServer server =
      Must(StartProcess({"--web", "127.0.0.1:0", "--data-dir", folder.path() / "data", "--tokens",
                         folder.Write("tokens", Tokens())}));
  const RemoteScene scene = Must(As("admin").CreateScene("test"));
  const Moment first{.revision = 1};
};

TEST_F(ReadingRights, HistoryTakesAnEditorOrItsOwnRightAndLinksNeverHaveIt) {
  const auto outcomes = [&](const Client& client) {
    const RemoteScene own = Must(client.GetScene("test"));
    return std::vector{own.Read({}, first).status(),
                       own.Render({.shot = {8, 8}, .moment = first}).status(),
                       own.RenderMany({.shots = {{8, 8}}, .moment = first}).status(),
                       own.OpenView({.shot = {8, 8}, .moment = first}).status(),
                       own.GetPoses({}, first).status(),
                       own.GetBounds("", {.moment = first}).status(),
                       own.DescribeModel("rose", {.moment = first}).status(),
                       own.ListRevisions().status()};
  };
  for (const absl::Status& status : outcomes(As("auditor"))) EXPECT_OK(status);
  for (const Client& client : {As("viewer"), As("temp"), With(Must(scene.Share()).token)}) {
    for (const absl::Status& status : outcomes(client))
      EXPECT_FAILS(status, "PERMISSION_DENIED", "");
  }
  const Client temp = As("temp");
  EXPECT_FAILS(temp.CreateScene("copy", {.copy_of = "test", .moment = first}), "PERMISSION_DENIED",
               "history");
  EXPECT_FAILS(Must(temp.GetScene("test")).Commit(Edit().RestoreRevision(first)),
               "PERMISSION_DENIED", "history");
  View present =
      Must(Must(temp.GetScene("test")).OpenView({.shot = {8, 8}, .stream = {.paused = true}}));
  ASSERT_OK(present.Update({.moment = first}));
  EXPECT_FAILS(present.Next(), "INVALID_VALUE", "opened at one");
}

TEST_F(ReadingRights, WithoutThatRightAWatchResumesOnlyFromWhereItHasBeen) {
  const auto first_event = [&](const char* name, const Position& from, const std::string& key) {
    const RemoteScene own = Must(As(name).GetScene("test"));
    return Must(Must(own.OpenWatch({.resume_from = from, .resume_key = key})).Next());
  };
  const WatchEvent seen = first_event("viewer", {}, "");
  const Position earlier{seen.position.epoch, 1, 0};
  EXPECT_EQ(first_event("viewer", seen.position, "").kind, WatchEventKind::kResumed);
  ASSERT_OK(scene.Commit(Edit().DeleteNode("secret-note")));
  EXPECT_EQ(first_event("viewer", seen.position, seen.resume_key).kind, WatchEventKind::kResumed);
  EXPECT_EQ(first_event("auditor", earlier, "").kind, WatchEventKind::kResumed);
  EXPECT_EQ(first_event("temp", seen.position, seen.resume_key).kind, WatchEventKind::kSnapshot);
  for (const std::string& key : {std::string(), seen.resume_key, "1" + seen.resume_key.substr(1)})
    EXPECT_EQ(first_event("viewer", earlier, key).kind, WatchEventKind::kSnapshot) << key;
}

TEST_F(ReadingRights, ASubtreesReaderGetsNothingElseNowOrInThePast) {
  const Client client = As("gardener");
  const RemoteScene own = Must(client.GetScene("test"));
  const Scene past = Must(own.Read({}, first)).scene;
  EXPECT_THAT(past.nodes, ElementsAre(Key("garden"), Key("rose")));
  EXPECT_THAT(past.materials, ElementsAre(Key("garden.paint")));
  EXPECT_FALSE(past.clock);
  EXPECT_TRUE(Must(own.Read({.ids = {"secret-safe"}})).scene.nodes.empty());
  EXPECT_FAILS(own.Read({.subtree = "secret-safe"}), "NODE_NOT_FOUND", "");
  EXPECT_FAILS(own.DescribeModel("secret-safe"), "NODE_NOT_FOUND", "");
  EXPECT_FAILS(own.GetPoses({"secret-safe"}), "NODE_NOT_FOUND", "");
  EXPECT_TRUE(Must(own.GetPoses()).poses.empty());
  EXPECT_EQ(Must(own.Info()).nodes + Must(client.ListScenes()).at(0).nodes, 0);
  std::vector<std::pair<uint64_t, uint64_t>> listed;
  for (const RevisionInfo& info : Must(own.ListRevisions()).revisions)
    listed.emplace_back(info.position.revision, info.change_count);
  EXPECT_THAT(listed, ElementsAre(std::pair(3, 1), std::pair(1, 3), std::pair(0, 0)));
  for (const absl::Status& status :
       {own.Render({.shot = {8, 8}}).status(), own.OpenView({.shot = {8, 8}}).status(),
        own.GetBounds().status(), own.CastRay({}).status(), own.GetRoster().status(),
        own.CountParticles().status(), own.ListCheckpoints().status(),
        own.Export(folder.path() / "out", {.live = true}).status()})
    EXPECT_FAILS(status, "PERMISSION_DENIED", "only the subtree");

  Watch watch = Must(own.OpenWatch());
  EXPECT_EQ(Must(watch.Next()).changes.size(), 2);
  ASSERT_OK(scene.Commit(Edit().SetNode("secret-note", {.opacity = 0.5})));
  const WatchEvent other = Must(watch.Next());
  EXPECT_TRUE(other.changes.empty() && other.author.empty());
  ASSERT_OK(scene.Commit(Edit().SetNode("secret-note", {.parent = "garden"})));
  EXPECT_TRUE(Must(watch.Next()).changes.at(0).whole);
}

TEST_F(ReadingRights, TheCommitsOfASubtreesReaderTellItNothingElse) {
  const RemoteScene own = Must(As("gardener").GetScene("test"));
  ASSERT_OK(own.Commit(
      Edit().SetNode("tulip", {.parent = "garden", .mesh = Mesh{Box{}, "garden.paint"}})));
  for (const Edit& edit : {Edit().UpdateNode("secret-saf", {}),
                           Edit().SetNode("tulip", {.mesh = Mesh{Box{}, "secret-pain"}}),
                           Edit().SetNode("tulip", {.parent = "secret-not"}),
                           Edit().DeleteNode("tulip").DeleteMaterial("garden.paint"),
                           Edit().ClearScene(), Edit().RestoreRevision(first)}) {
    const absl::Status status = own.Commit(edit).status();
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(status.ToString(), Not(testing::ContainsRegex("secret-(safe|note|paint)")));
  }
  EXPECT_FAILS(own.Commit(Edit().RequireExists({.node = "secret-safe", .field = "data.code"})),
               "PERMISSION_DENIED", "only the subtree");
  EXPECT_FAILS(own.Commit(Edit().UpdateNode("secret-safe", {.opacity = 0.5})), "PERMISSION_DENIED",
               "");
  EXPECT_THAT(std::string(own.Commit(Edit().SetNode("tulip", {.opacity = 2})).status().message()),
              HasSubstr("opacity"));
  EXPECT_OK(own.Commit(Edit().Undo()));
}

}  // namespace
}  // namespace scenecast::test
