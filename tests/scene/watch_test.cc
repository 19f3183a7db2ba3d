#include "server/history/watch.h"

#include <random>

#include "conversions.h"
#include "tests/support/local_scene.h"
#include "wire/protocol/changes.h"

namespace scenecast::test {
namespace {

class Watching : public LocalSceneTest {
 protected:
  // The messages of a watch, up to the scene's position. `meanwhile` runs after the first.
  std::vector<v1::WatchEvent> Watch(
      const v1::WatchRequest& request, const std::function<void()>& meanwhile = [] {}) {
    std::vector<v1::WatchEvent> events;
    const auto take = [&](const v1::WatchEvent& event) {
      events.push_back(event);
      if (events.size() == 1) meanwhile();
      return event.more() || event.position().revision() < subject->position().revision;
    };
    EXPECT_OK(scene::RunWatch(subject->history(), request, {take, [] { return false; }}));
    return events;
  }

  v1::WatchRequest From(uint64_t revision) const {
    v1::WatchRequest request;
    *request.mutable_resume_from() = scene::ToProto({subject->position().epoch, revision});
    return request;
  }

  // Such as "S3 T4", for a snapshot and then a transaction.
  static std::string Outline(const std::vector<v1::WatchEvent>& events) {
    std::string text;
    for (const v1::WatchEvent& event : events)
      text += std::string(text.empty() ? "" : " ") + "?SRT"[event.kind()] +
              std::to_string(event.position().revision());
    return text;
  }

  void Move(int times) {
    for (int i = 0; i < times; ++i)
      ASSERT_OK(Commit(Edit().SetNode("a", {.position = {++moves_, 0, 0}})));
  }

 private:
  int moves_ = 0;
};

TEST_F(Watching, ItResumesAtTheOldestRetainedRevisionAndNoEarlier) {
  limits.retained_revisions = 3;
  Move(10);
  EXPECT_EQ(Outline(Watch(From(6))), "S10");
  EXPECT_EQ(Outline(Watch(From(7))), "R7 T8 T9 T10");
  EXPECT_EQ(Outline(Watch(From(8))), "R8 T9 T10");
  EXPECT_EQ(Outline(Watch(From(10))), "R10");
  EXPECT_EQ(Outline(Watch(From(11))), "S10");
  v1::WatchRequest other_epoch = From(9);
  other_epoch.mutable_resume_from()->set_epoch(1);
  EXPECT_EQ(Outline(Watch(other_epoch)), "S10");
}

TEST_F(Watching, AStalledWatchCostsNothingAndThenGetsASnapshot) {
  limits.max_history_bytes = 10'000;
  EXPECT_EQ(Outline(Watch({}, [&] { Move(3); })), "S0 T1 T2 T3");
  EXPECT_EQ(Outline(Watch({}, [&] { Move(100); })), "S3 S103");
}

TEST_F(Watching, AChangeHasOnlyWhatChangedAndARateMergesThem) {
  ASSERT_OK(Commit(
      Edit().SetNode("a", {.tags = {"t"},
                           .mesh = Mesh{Box{}},
                           .instances = Instances{.positions = std::vector<float>(30'000)}})));
  Move(2);
  ASSERT_OK(Commit(
      Edit().WriteInstances("a", {.first = 5000, .positions = {1, 2, 3}}).SetNode("brief", {})));
  ASSERT_OK(Commit(Edit().DeleteNode("brief")));
  v1::WatchRequest request = From(1);
  request.set_max_rate(1000);
  const std::vector<v1::WatchEvent> events = Watch(request);
  ASSERT_EQ(Outline(events), "R1 T5");
  const auto merged = Converted<WatchEvent>(events[1]);
  EXPECT_EQ(merged.author, "tester");
  EXPECT_EQ(
      merged.changes,
      (std::vector<Change>{{.node_id = "a",
                            .fields = {"position"},
                            .node = Node{.position = {2, 0, 0}},
                            .written_instances = {{.first = 5000, .positions = {1, 2, 3}}}}}));
}

TEST_F(Watching, LargeEventsComeInChunks) {
  Edit edit;
  for (int i = 0; i < 5; ++i)
    edit.SetNode(std::to_string(i), {.data = {{"k", std::string(600'000, 'x')}}});
  limits.max_history_bytes = 1;
  EXPECT_EQ(Outline(Watch({}, [&] { ASSERT_OK(Commit(edit)); })), "S0 T1 T1 T1");
  EXPECT_EQ(Outline(Watch({})), "S1 S1 S1");
}

TEST_F(Watching, AFilteredCopyThatKeepsResumingEqualsAFilteredRead) {
  std::mt19937 random(5);
  const auto id = [&] { return std::to_string(1 + random() % 7); };
  ASSERT_OK(Commit(Edit().SetNode("0", {})));
  for (const NodeFilter& filter : {NodeFilter{.subtree = "0"}, NodeFilter{.tag = "x"},
                                   NodeFilter{.subtree = "0", .component = "light"}}) {
    v1::WatchRequest request;
    Convert(filter, *request.mutable_filter());
    v1::Scene copy;
    size_t seen = 0;
    for (int round = 0; round < 150; ++round) {
      for (int i = 0; i < 4; ++i) {
        const std::array edits = {Edit().SetNode(id(), {.parent = std::to_string(random() % 4)}),
                                  Edit().SetNode(id(), {.parent = id()}),
                                  Edit().SetNode(id(), {.tags = {"x"}, .light = Light{}}),
                                  Edit().SetNode(id(), {}, {"tags", "light"}),
                                  Edit().SetNode(id(), {}, {"parent"}),
                                  Edit().DeleteSubtree(id())};
        Commit(edits.at(random() % edits.size())).IgnoreError();
      }
      request.set_max_rate(1000);
      if (round % 2 == 0) request.clear_max_rate();
      for (const v1::WatchEvent& event : Watch(request)) {
        ASSERT_TRUE(round == 0 || event.kind() != v1::WATCH_EVENT_KIND_SNAPSHOT);
        for (const v1::Change& change : event.changes()) wire::ApplyChange(change, copy);
        *request.mutable_resume_from() = event.position();
      }
      ASSERT_EQ(Converted<Scene>(copy), Read(filter)) << round;
      seen += copy.nodes().size() > 1 ? 1 : 0;
    }
    EXPECT_GT(seen, 3);
  }
}

}  // namespace

}  // namespace scenecast::test
