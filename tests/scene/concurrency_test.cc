// Many threads on the same scenes. `./run tsan` runs these under ThreadSanitizer.

#include <thread>

#include "conversions.h"
#include "scenecast/v1/presence.pb.h"
#include "server/history/watch.h"
#include "tests/support/stored_scenes.h"
#include "wire/protocol/changes.h"

namespace scenecast::test {
namespace {

class Concurrency : public StoredScenesTest {
 protected:
  // Runs each over and over while `work` runs on `threads` threads.
  void Beside(const std::vector<std::function<void()>>& chores, int threads,
              const std::function<void(int)>& work) {
    std::vector<std::jthread> background;
    background.reserve(chores.size());
    for (const auto& chore : chores) {
      background.emplace_back([&chore](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::yield()) chore();
      });
    }
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int i = 0; i < threads; ++i) workers.emplace_back(work, i);
  }
};

TEST_F(Concurrency, CommitsAndTheirRetriesApplyOnceBesideEveryKindOfReader) {
  constexpr int kWriters = 4;
  constexpr int kCommits = 60;
  limits.snapshot_after_bytes = 1;
  limits.volatile_save_seconds = 1;
  const auto subject = Subject();
  ASSERT_OK(Commit(Edit().SetNode("fire", {.effect = PlayEffect{"fire"}})));
  const auto observer = subject->Observe([](const auto&) {});
  const auto follow = subject->Follow();
  v1::Scene mirror;
  std::jthread watcher([&] {
    const auto take = [&](const v1::WatchEvent& event) {
      for (const v1::Change& change : event.changes()) wire::ApplyChange(change, mirror);
      return true;
    };
    EXPECT_FAILS(scene::RunWatch(subject->history(), {}, {take, [] { return false; }}),
                 "SHUTTING_DOWN", "");
  });
  std::vector<Writer> writers(kWriters);
  for (Writer& writer : writers) writer = Connect("writer");
  const auto visit = [&] {
    Writer guest = Connect("guest");
    EXPECT_OK(Commit(Edit().SetNode("cursor", {}).OwnNode("cursor"), guest));
    v1::Roster roster;
    subject->connections().AwaitRoster(0, {}, roster);
    subject->Disconnect(guest.token);
  };
  const auto mark = [&] {
    EXPECT_OK(subject->checkpoints().Create("mark"));
    EXPECT_OK(subject->checkpoints().Delete("mark"));
  };
  // Two threads send each writer's commits, as a retry does that overtakes its original.
  Beside({[&] { Wait(0.02); }, [&] { subject->Simulate(); }, [&] { follow(); }, [&] { Read(); },
          visit, mark},
         2 * kWriters, [&](int thread) {
           Writer writer = writers[thread / 2];
           for (int i = 0; i < kCommits; i += 3) {
             const auto id = [&](int number) { return std::to_string(thread / 2 * 1000 + number); };
             const std::vector requests = {
                 writer.Stamp(Edit().CreateNode(id(i), {})),
                 writer.Stamp(Edit().CreateNode(id(i + 1), {}).Volatile()),
                 writer.Stamp(Edit().CreateNode(id(i + 2), {})), writer.Stamp(Edit().Undo()),
                 writer.Stamp(Edit().Redo())};
             uint64_t failed = 0;
             for (const scene::Answer& answer : subject->commits().Commit(requests, {}, failed))
               EXPECT_OK(answer);
           }
         });
  const Scene last = Read();
  EXPECT_EQ(last.nodes.size(), 1 + kWriters * kCommits);
  EXPECT_OK(server->scenes.CloseAll());
  watcher.join();
  EXPECT_EQ(Converted<Scene>(mirror), last);
}

TEST_F(Concurrency, ScenesComeAndGoWhileOthersAreWritten) {
  limits.snapshot_after_bytes = 1;
  limits.asset_retention_seconds = 1;
  Beside({[&] { Wait(0.001); }, [&] { server->scenes.List({}).IgnoreError(); }}, 4,
         [&](int thread) {
           for (int round = 0; round < 10; ++round) {
             v1::CreateSceneRequest create;
             create.set_scene(std::to_string(thread));
             create.set_copy_of("test");
             ASSERT_OK(server->scenes.Create(create));
             const auto scene = Subject(create.scene());
             Writer writer{Must(scene->Connect({}, "")).token()};
             const Texture texture{Upload(FourColorPng())};
             EXPECT_OK(scene->Commit(writer.Stamp(
                 Edit().SetMaterial(std::to_string(round), {.base_color_texture = texture}))));
             v1::DeleteSceneRequest remove;
             remove.set_scene(create.scene());
             EXPECT_OK(round < 9 ? server->scenes.Delete(remove) : absl::OkStatus());
           }
         });
  Crash();
  for (int thread = 0; thread < 4; ++thread)
    EXPECT_TRUE(Read(std::to_string(thread)).materials.contains("9"));
}

}  // namespace

}  // namespace scenecast::test
