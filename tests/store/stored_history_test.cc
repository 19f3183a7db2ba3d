// A scene's stored history: what it retains, its bounds, and what a restart gets back from it.

#include "conversions.h"
#include "server/history/revision_log.h"
#include "server/history/watch.h"
#include "server/scene/past_scene.h"
#include "server/scene/queries/read_scene.h"
#include "tests/support/busy_scene.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

class StoredHistory : public StoredScenesTest {
 protected:
  StoredHistory() { limits.snapshot_after_bytes = 1000; }

  absl::StatusOr<std::unique_ptr<scene::PastScene>> Load(const Moment& moment) const {
    v1::Moment message;
    Convert(moment, message);
    return scene::PastScene::Load(*Subject(), message);
  }

  Scene ReadAt(uint64_t revision) const {
    Scene content;
    const auto past = Must(Load({.revision = revision}));
    EXPECT_OK(scene::ReadSnapshot(*past->scene(), {}, [&](const v1::ReadSceneResponse& piece) {
      Convert(piece.part(), content);
      return true;
    }));
    return content;
  }

  v1::RevisionList List(const v1::ListRevisionsRequest& request = {}) const {
    const auto subject = Subject();
    return Must(scene::ListRevisions(
        *Must(scene::SegmentList::Open(subject->persistence(), subject->published(),
                                       subject->services())),
        request));
  }

  std::vector<uint64_t> Listed(const v1::ListRevisionsRequest& request = {}) const {
    std::vector<uint64_t> numbers;
    const v1::RevisionList page = List(request);
    for (const v1::RevisionInfo& info : page.revisions())
      numbers.push_back(info.position().revision());
    return numbers;
  }

  // Each makes a revision, and together they outgrow a segment many times.
  void Move(int times) {
    for (int i = 0; i < times; ++i) {
      ASSERT_OK(
          Commit(Edit().SetNode("a", {.position = {Subject()->position().revision + 1, 0, 0}})));
      if (i % 7 == 0) Wait(0.1);
    }
  }

  size_t Segments() const {
    std::error_code absent;
    return std::distance(std::filesystem::directory_iterator(folder.path() / "history/1", absent),
                         {});
  }

  bool OnDisk(const Asset& asset) const { return exists(folder.path() / "blobs" / asset.sha256); }
};

TEST_F(StoredHistory, EachRevisionReadsAsItDidThoughAStreamSharedOneWrite) {
  std::vector<v1::CommitRequest> requests(300);
  for (size_t i = 0; i < requests.size(); ++i)
    requests[i] = me.Stamp(Edit().SetNode("a", {.position = {i + 1, 0, 0}}));
  uint64_t failed = 0;
  for (size_t first = 0; first < requests.size(); first += 30)
    Subject()->commits().Commit(std::span(requests).subspan(first, 30), {}, failed);
  Wait(1);
  EXPECT_GT(Segments(), 2) << "a burst is divided, though no sweep came during it";
  Move(40);
  Crash();
  EXPECT_TRUE(ReadAt(0).nodes.empty());
  for (uint64_t revision = 1; revision <= 340; ++revision)
    ASSERT_EQ(ReadAt(revision).nodes.at("a").position->x, revision);
  EXPECT_FAILS(Load({.revision = 341}), "REVISION_GONE", "latest revision is 340");
}

TEST_F(StoredHistory, EveryTickOfAManualClockHasTheParticlesThatItShowed) {
  std::vector<std::pair<scene::Position, std::string>> seen;
  const auto commit = [&](const Edit& edit) {
    ASSERT_OK(Commit(edit));
    seen.emplace_back(Subject()->position(), ParticleBytes(*Subject()));
    if (seen.size() % 3 == 0) Wait(1);
  };
  commit(BusyScene());
  commit(BusyStart());
  for (int i = 0; i < 12; ++i)
    commit(i % 3 == 0 ? Edit().SetNode("sparks", {.position = {-1, 1, 0.1 * i}})
                      : Edit().Step(0.1));
  Crash();
  for (const auto& [position, particles] : seen) {
    const auto past = Must(Load({position.epoch, position.revision, position.tick}));
    EXPECT_EQ(past->scene()->position(), position);
    EXPECT_TRUE(ParticleBytes(*past->scene()) == particles) << position.tick;
  }
  EXPECT_EQ(Must(Load({.revision = 3}))->scene()->position().tick, 42) << "its last";
  EXPECT_FAILS(Load({.revision = 3, .tick = 43}), "REVISION_GONE", "last tick of revision 3");
  EXPECT_FAILS(Load({.revision = 3, .tick = 29}), "REVISION_GONE", "first tick of revision 3");
  EXPECT_FAILS(Load({.epoch = 7, .revision = 3}), "REVISION_GONE", "is of epoch");
  v1::ListRevisionsRequest third;
  third.set_last(3);
  EXPECT_EQ(List(third).revisions(0).last_tick(), 42);

  // One that a step went past is simulated, and leads on to the next that was shown.
  const auto between = Must(Load({.revision = 3, .tick = 33}));
  EXPECT_FALSE(ParticleBytes(*between->scene()) == seen[2].second);
  ASSERT_OK(between->scene()->RunClockTo(36, UINT64_MAX));
  EXPECT_TRUE(ParticleBytes(*between->scene()) == seen[3].second);
}

TEST_F(StoredHistory, VolatileCommitsAreNotRetainedAndAFeedAloneStoresNoSegment) {
  Move(2);
  for (int i = 0; i < 300; ++i) {
    ASSERT_OK(Commit(Edit().SetNode("feed", {.position = {i, 0, 0}}).Volatile()));
    Wait(2);
  }
  EXPECT_EQ(Segments(), 1);
  Move(1);
  EXPECT_THAT(Listed(), ElementsAre(303, 2, 1, 0));
  EXPECT_EQ(ReadAt(303).nodes.at("feed").position->x, 299);
  EXPECT_FALSE(ReadAt(2).nodes.contains("feed"));
  for (const uint64_t revision : {3, 4, 150, 302})
    EXPECT_FAILS(Load({.revision = revision}), "REVISION_GONE", "a volatile commit made");
}

TEST_F(StoredHistory, TheOldestGoPastTheSizeOrTheAgeAndTheErrorNamesWhatIsLeft) {
  limits.max_stored_history_bytes = 10'000;
  Move(300);
  const uint64_t oldest = List().oldest();
  EXPECT_THAT(oldest, testing::AllOf(testing::Gt(1), testing::Lt(280)));
  uint64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "history/1"))
    bytes += file.file_size();
  EXPECT_LE(bytes, limits.max_stored_history_bytes);
  EXPECT_EQ(ReadAt(oldest).nodes.at("a").position->x, oldest);
  EXPECT_FAILS(Load({.revision = oldest - 1}), "REVISION_GONE",
               "the oldest revision left is " + std::to_string(oldest));
  Wait(29 * 86'400);
  EXPECT_LT(List().oldest(), 290);
  Wait(2 * 86'400);
  EXPECT_THAT(Listed(), ElementsAre(300));
  EXPECT_EQ(Segments(), 0);
}

TEST_F(StoredHistory, AssetsLastAsLongAsTheRevisionsThatNeedThemAndCountAgainstItsSize) {
  std::vector<Asset> assets;
  const auto replace = [&](uint32_t color) {
    assets.push_back(Upload(Png(1, {color}) + std::string(100'000, '\0')));
    ASSERT_OK(Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{assets.back()}})));
    Wait(1);
  };
  for (uint32_t color = 1; color <= 5; ++color) replace(color);
  Crash();
  Wait(3601);
  Wait(3601);
  EXPECT_EQ(ReadAt(1).materials.at("m").base_color_texture->asset->sha256, assets[0].sha256);
  limits.max_stored_history_bytes = 250'000;
  Crash();
  Wait(3601);
  Wait(3601);
  EXPECT_EQ(List().oldest(), 3);
  EXPECT_EQ(std::tuple(OnDisk(assets[1]), OnDisk(assets[2])), std::tuple(false, true));
  EXPECT_EQ(ReadAt(3).materials.size(), 1);
}

TEST_F(StoredHistory, APurgeOrADeletionLeavesNothingOfThePastOnTheDisk) {
  ASSERT_OK(Commit(Edit().SetNode("a-secret-name", {})));
  Move(20);
  ASSERT_OK(Commit(Edit().DeleteNode("a-secret-name")));
  EXPECT_EQ(Must(Subject()->history().Purge()), 22);
  EXPECT_EQ(Segments(), 0);
  EXPECT_FAILS(Load({.revision = 21}), "REVISION_GONE", "the oldest revision left is 22");
  EXPECT_FAILS(Commit(Edit().Undo()), "NOTHING_TO_UNDO", "");
  EXPECT_FALSE(Subject()->history().RevisionsAfter(21, 1, {}));
  for (const char* file : {"scenes.db", "scenes.db-wal"})
    EXPECT_EQ(folder.Read(file).find("a-secret-name"), std::string::npos) << file;
  Move(20);
  EXPECT_GT(Segments(), 0);
  v1::DeleteSceneRequest request;
  request.set_scene("test");
  ASSERT_OK(server->scenes.Delete(request));
  EXPECT_FALSE(exists(folder.path() / "history/1"));
}

TEST_F(StoredHistory, TheLogSaysWhoChangedWhatAPageAtATime) {
  Writer other = Connect("other");
  ASSERT_OK(Commit(Edit().SetNode("b", {}).SetMaterial("m", {})));
  Move(30);
  ASSERT_OK(Commit(Edit().DeleteNode("b").SetNode("a", {.opacity = 0.5}), other));
  ASSERT_OK(Commit(Edit().Undo(), other));
  v1::ListRevisionsRequest request;
  request.set_node("b");
  const v1::RevisionList list = List(request);
  ASSERT_THAT(Listed(request), ElementsAre(33, 32, 1));
  EXPECT_EQ(list.revisions(0).kind(), v1::REVISION_KIND_UNDO);
  ASSERT_EQ(list.revisions(1).changes_size(), 1);
  EXPECT_EQ(list.revisions(1).changes(0).node_id(), "b");
  const v1::RevisionList all = List();
  const v1::RevisionInfo& deletion = all.revisions(1);
  ASSERT_EQ(deletion.changes_size(), 2);
  EXPECT_EQ(deletion.author(), "other");
  EXPECT_THAT(deletion.changes(0).fields(), ElementsAre("opacity"));
  EXPECT_EQ(deletion.changes(1).kind(), v1::CHANGE_KIND_DELETED);
  EXPECT_EQ(all.revisions(32).changes(0).material_id(), "m");
  request.Clear();
  request.set_page_size(4);
  request.set_first(2);
  uint64_t expected = 33;
  for (bool more = true; more;) {
    for (const uint64_t revision : Listed(request)) ASSERT_EQ(revision, expected--);
    more = List(request).has_next_last();
    request.set_last(List(request).next_last());
  }
  EXPECT_EQ(expected, 1);
}

TEST_F(StoredHistory, UndoAndRedoGoOnAfterACrashAsIfThereHadBeenNone) {
  const auto x = [&] { return Read().nodes.at("a").position->x; };
  Writer other = Connect("other");
  Move(30);
  ASSERT_OK(Commit(Edit().SetNode("a", {.position = {100, 0, 0}})));
  ASSERT_OK(Commit(Edit().SetNode("a", {.position = {101, 0, 0}}).MergeUndo()));
  ASSERT_OK(Commit(Edit().SetNode("b", {}), other));
  Crash();
  ASSERT_OK(Commit(Edit().SetNode("c", {})));
  for (int i = 0; i < 3; ++i) ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(x(), 29);
  Crash();
  ASSERT_OK(Commit(Edit().Redo()));
  ASSERT_OK(Commit(Edit().Redo()));
  EXPECT_EQ(x(), 101);
  for (int i = 0; i < 29; ++i) ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(x(), 2);
  Crash();
  ASSERT_OK(Commit(Edit().SetNode("d", {})));
  EXPECT_FAILS(Commit(Edit().Redo()), "NOTHING_TO_UNDO", "");
  ASSERT_OK(Commit(Edit().Undo(), other));
  EXPECT_FALSE(Read().nodes.contains("b"));
}

TEST_F(StoredHistory, AWatchResumesFromBeforeACrash) {
  Move(40);
  Crash();
  Move(2);
  for (const uint64_t from : {35, 3}) {
    v1::WatchRequest request;
    *request.mutable_resume_from() = scene::ToProto({Subject()->position().epoch, from});
    uint64_t next = from;
    const auto take = [&](const v1::WatchEvent& event) {
      EXPECT_EQ(event.kind(),
                next == from ? v1::WATCH_EVENT_KIND_RESUMED : v1::WATCH_EVENT_KIND_TRANSACTION);
      EXPECT_EQ(event.position().revision(), next);
      EXPECT_TRUE(next == from ||
                  event.changes(0).node().position().x() == static_cast<double>(next));
      return ++next <= 42 && !HasFailure();
    };
    EXPECT_OK(scene::RunWatch(Subject()->history(), request, {take, [] { return false; }}));
  }
}

TEST_F(StoredHistory, RevisionsFromBeforeANewEpochKeepTheirOwn) {
  Move(2);
  const uint64_t epoch = Subject()->position().epoch;
  ASSERT_OK(Commit(Edit().SetNode("feed", {}).Volatile()));
  Crash();
  Move(1);
  ASSERT_NE(Subject()->position().epoch, epoch);
  EXPECT_EQ(Must(Load({.revision = 2}))->scene()->position().epoch, epoch);
  EXPECT_FAILS(Load({.epoch = epoch, .revision = 4}), "REVISION_GONE", "is of epoch");
}

}  // namespace
}  // namespace scenecast::test
