// Commits and loads that take long: they are whole or absent, can be cancelled, and delay no other
// scene.

#include <future>

#include "server/components/record_builder.h"
#include "server/persistence/journal.h"
#include "server/persistence/scene_encoding.h"
#include "server/scene/queries/body_queries.h"
#include "server/scene/queries/particle_queries.h"
#include "tests/support/eventually.h"
#include "tests/support/heavy_loads.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

class LongWork : public StoredScenesTest {
 protected:
  v1::NodePoses Poses() const { return Must(scene::GetPoses(*Subject(), {})); }

  std::shared_ptr<scene::Scene> Create(const std::string& name, const std::string& copy_of = "") {
    v1::CreateSceneRequest request;
    request.set_scene(name);
    request.set_copy_of(copy_of);
    Must(server->scenes.Create(request));
    return Subject(name);
  }

  // Returns once the commit is simulating.
  std::future<scene::Answer> StartLongStep() {
    guard.call.cancelled = [this] {
      asked = true;
      return cancelled ? absl::CancelledError("the test gave up") : absl::OkStatus();
    };
    std::future<scene::Answer> answer =
        std::async(std::launch::async, [this, request = me.Stamp(step), scene = Subject()] {
          return scene->Commit(request, guard);
        });
    EXPECT_TRUE(Eventually([&] { return asked.load(); }));
    return answer;
  }

  Edit step = Edit().Step(3600);
  scene::CommitGuard guard;
  std::atomic<bool> asked = false;
  std::atomic<bool> cancelled = false;
};

TEST_F(LongWork, ACancelledStepChangesNothingAndCanBeSentAgain) {
  const Edit stage = RestlessBodies(40)
                         .SetNode("fire", {.parent = "ball1", .effect = PlayEffect{"fire"}})
                         .Step(0.5);
  ASSERT_OK(Commit(stage));
  const v1::NodePoses before = Poses();
  const auto contacts = Must(scene::WatchContacts(*Subject(), {}));
  step = Edit()
             .DeleteNode("ball0")
             .SetNode("new", {.collider = Collider{Sphere{}}, .body = Body{}})
             .UpdateNode("ball2", {.position = {0, 9, 9}})
             .Step(3600);
  std::future<scene::Answer> answer = StartLongStep();
  cancelled = true;
  EXPECT_TRUE(absl::IsCancelled(answer.get().status()));
  EXPECT_EQ(Poses().DebugString(), before.DebugString());

  --me.sequence;
  ASSERT_OK(Commit(Edit().Step(0.25)));
  EXPECT_EQ(contacts->Take().events_size(), 0) << "the balls are still falling";
  const auto twin = Create("twin");
  Writer other{Must(twin->connections().Open(""))};
  for (const Edit& edit : {stage, Edit().Step(0.25)}) ASSERT_OK(twin->Commit(other.Stamp(edit)));
  const v1::NodePoses wanted = Must(scene::GetPoses(*twin, {}));
  ASSERT_EQ(Poses().poses_size(), wanted.poses_size());
  for (int i = 0; i < wanted.poses_size(); ++i)
    EXPECT_NEAR(Poses().poses(i).position().y(), wanted.poses(i).position().y(), 1e-9);
  EXPECT_EQ(scene::CountParticles(*Subject()).alive(), scene::CountParticles(*twin).alive());
}

TEST_F(LongWork, AStepOfCollidersThatOnlySpinCanBeCancelledToo) {
  Edit edit = Edit().SetScene({.clock = ClockMode::kManual});
  for (int i = 0; i < 200; ++i)
    edit.SetNode(std::to_string(i),
                 {.position = {2 * i, 0, 0}, .spin = Spin{}, .collider = Collider{Box{}}});
  ASSERT_OK(Commit(edit));
  std::future<scene::Answer> answer = StartLongStep();
  cancelled = true;
  EXPECT_TRUE(absl::IsCancelled(answer.get().status()));
  EXPECT_EQ(Subject()->position().tick, 0);
}

TEST_F(LongWork, TheStoredTickAlwaysHasItsOwnPoses) {
  ASSERT_OK(Commit(RestlessBodies(1)));
  for (const Edit& edit :
       {Edit().Step(0.2).Volatile(), Edit().Step(0.2).Volatile(), Edit().SetNode("durable", {})})
    ASSERT_OK(Commit(edit));
  const v1::NodePoses before = Poses();
  Crash();
  EXPECT_EQ(Poses().position().tick(), 24);
  EXPECT_EQ(Poses().poses(0).position().y(), before.poses(0).position().y());
}

TEST_F(LongWork, AStepHoldsUpNeitherAnotherScenesSaveNorTheStop) {
  ASSERT_OK(Commit(RestlessBodies(160)));
  const auto feed = Create("voltmeter");
  Writer feeder{Must(feed->Connect({}, "")).token()};
  std::future<scene::Answer> answer = StartLongStep();
  for (int i = 0; i < 5; ++i)
    ASSERT_OK(feed->Commit(feeder.Stamp(Edit().SetNode(std::to_string(i), {}).Volatile())));
  const size_t stored =
      Must(server->data.scenes->Load(feed->persistence().journal()->write_lease())).log.size();
  const std::future<void> sweep = std::async(std::launch::async, [&] { Wait(10); });
  EXPECT_TRUE(Eventually([&] {
    return Must(server->data.scenes->Load(feed->persistence().journal()->write_lease()))
               .log.size() > stored;
  }));
  EXPECT_OK(server->scenes.CloseAll());
  EXPECT_FAILS(answer.get(), "SHUTTING_DOWN", "");
}

TEST_F(LongWork, PrewarmingIsChargedToTheCommitThatAsksForIt) {
  ASSERT_OK(Commit(Edit().SetNode("smoke", {.emitter = Emitter{.rate = 2000, .max = 1900}})));
  EXPECT_FAILS(Commit(Edit().UpdateNode("smoke", {.emitter = Emitter{.prewarm = 1e6}})),
               "LIMIT_EXCEEDED", "max_particle_work");
  EXPECT_OK(Commit(Edit().UpdateNode("smoke", {.emitter = Emitter{.prewarm = 5}})));
}

TEST_F(LongWork, AStoredSceneWithEndlessPrewarmingOpensAndCopies) {
  const Node smoke{.emitter = Emitter{.rate = 2000, .max = 1900, .prewarm = 1e6}};
  v1::Node written;
  written.mutable_emitter()->set_rate(2000);
  written.mutable_emitter()->set_max(1900);
  written.mutable_emitter()->set_prewarm(1e6);
  scene::SceneState state{
      .records = {{{scene::Kind::kNode, "smoke"},
                   Must(scene::BuildRecord(nullptr, {written}, server->cache))}}};
  ASSERT_OK(server->data.scenes->Create("old", scene::Encode(state, now)));
  Crash();
  Create("copy", "old");
  for (const char* name : {"old", "copy"}) {
    EXPECT_EQ(Read(name).nodes.at("smoke"), smoke);
    EXPECT_GT(scene::CountParticles(*Subject(name)).alive(), 1000);
  }
}

TEST_F(LongWork, ACancelledImportKeepsNothingAndCanBeSentAgain) {
  const Edit edit = Edit().SetNode("grid", {.model = Model{Upload(GridGltf(600).Glb())}});
  const uint64_t uploaded = server->memory.used();
  guard.call.cancelled = [] { return absl::CancelledError(); };
  const v1::CommitRequest request = me.Stamp(edit);
  EXPECT_TRUE(absl::IsCancelled(Subject()->Commit(request, guard).status()));
  EXPECT_EQ(server->memory.used(), uploaded);
  EXPECT_OK(Subject()->Commit(request));
}

TEST_F(LongWork, AThousandBodiesAtOnePointHaveFewContactsEachAndKeepTheirFloor) {
  Edit edit = RestlessBodies(0);
  for (int i = 0; i < 1000; ++i)
    edit.SetNode(std::to_string(i),
                 {.position = {0, 0.5, 0}, .collider = Collider{Box{}}, .body = Body{}});
  ASSERT_OK(Commit(edit.Step(1.0 / 60)));
  scene::ReadBodies(*Subject(), [](const scene::BodyWorld& bodies) {
    EXPECT_LT(bodies.world()->FindContacts({}).size(), 6000);
  });
  const v1::NodePoses after = Poses();
  for (const v1::NodePose& pose : after.poses()) ASSERT_GT(pose.position().y(), 0) << pose.id();
}

}  // namespace
}  // namespace scenecast::test
