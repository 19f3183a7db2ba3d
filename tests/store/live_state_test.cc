// Particles through a crash, at a follower, and in a live checkpoint.

#include "server/scene/queries/particle_queries.h"
#include "tests/fuzz/follower_copy.h"
#include "tests/support/busy_scene.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

class StoredLiveState : public StoredScenesTest {
 protected:
  // With no body, since a restart does not keep a body's contacts.
  void SetUp() override {
    for (const Edit& edit : {BusyScene().DeleteNode("ball"), BusyStart()}) ASSERT_OK(Both(edit));
  }

  // Also at a twin that never stops.
  absl::Status Both(const Edit& edit) {
    Must(twin->Commit(twins.Stamp(edit)));
    return Commit(edit).status();
  }
  bool SameAsTwin(scene::Scene& scene) const {
    const std::string wanted = ParticleBytes(*twin);
    return !wanted.empty() && ParticleBytes(scene) == wanted;
  }

  MemoryBudget memory{limits};
  store::BlobStore blobs{limits, memory, clock};
  assets::AssetCache cache{limits, memory, blobs};
  const std::shared_ptr<scene::Scene> twin =
      std::make_shared<scene::Scene>("twin", 0, scene::Services{limits, cache, clock});
  Writer twins{Must(twin->connections().Open("me"))};
};

TEST_F(StoredLiveState, ACrashAfterAnyKindOfCommitChangesNoParticleNowOrLater) {
  const Edit edits[] = {
      Edit().Step(0.25),
      Edit().BurstParticles("sparks", 9),
      Edit().UpdateNode("sparks", {.position = {-0.5, 2, 0}}),
      Edit().UpdateNode("sparks", {.emitter = Emitter{.size = 0.4}}).Step(0.1),
      Edit().SetNode("wall", {.position = {0, -2, 0}, .collider = Collider{HalfSpace{}}}).Step(1),
      Edit().DeleteEffect("snow"),
      Edit().SpawnEffect({.effect = "smoke", .follow = "shelf"}).Step(0.3),
      Edit().StopParticles("snow").Step(0.1),
      Edit().DeleteNode("shelf").Step(0.2),
      Edit().Step(40)};
  for (const Edit& edit : edits) {
    ASSERT_OK(Both(edit));
    // Every third goes through a snapshot, and the rest through the log.
    if ((&edit - edits) % 3 == 2) {
      limits.snapshot_after_bytes = 1;
      ASSERT_OK(Both(Edit().Step(0.05)));
      Wait(1);
      limits.snapshot_after_bytes = Limits().snapshot_after_bytes;
    }
    Crash();
    ASSERT_TRUE(SameAsTwin(*Subject())) << &edit - edits;
    ASSERT_OK(Both(Edit().Step(0.1)));
    ASSERT_TRUE(SameAsTwin(*Subject())) << &edit - edits;
  }
}

TEST_F(StoredLiveState, ALoadSimulatesABoundedNumberOfTicksHoweverOldTheScene) {
  for (int i = 0; i < 100; ++i) ASSERT_OK(Both(Edit().Step(10)));
  uint64_t ticks = 0;
  for (const std::string& bytes : Must(server->data.scenes->Load({1})).log) {
    v1::StoredPiece piece;
    ASSERT_TRUE(piece.ParseFromString(bytes));
    for (const v1::StoredParticles& saved : piece.particles()) {
      if (saved.has_state()) ticks = 0;
      for (const auto& input : saved.inputs()) ticks += input.steps();
    }
  }
  EXPECT_LT(ticks, 20'000);
  Crash();
  EXPECT_TRUE(SameAsTwin(*Subject()));
}

TEST_F(StoredLiveState, AFollowerThatJoinsLateHasTheSameParticlesFromThenOn) {
  fuzz::FollowerCopy follower(*Subject());
  for (int i = 0; i < 5; ++i) {
    ASSERT_OK(follower.CatchUp());
    EXPECT_TRUE(SameAsTwin(follower.scene())) << i;
    ASSERT_OK(Both(Edit().BurstParticles("snow", 3).Step(0.4)));
  }
}

TEST_F(StoredLiveState, OnlyALiveCheckpointBringsThemBackOrCopiesThem) {
  EXPECT_TRUE(Must(Subject()->checkpoints().Create("written")).left_out_live_state());
  EXPECT_FALSE(Must(Subject()->checkpoints().Create("live", true)).left_out_live_state());
  ASSERT_OK(Commit(Edit().KillEffect("snow").Step(2)));
  Crash();
  for (const std::string name : {"written", "live"}) {
    v1::CreateSceneRequest request;
    request.set_scene(name);
    request.set_copy_of("test");
    request.set_checkpoint(name);
    ASSERT_OK(server->scenes.Create(request));
    EXPECT_EQ(SameAsTwin(*Subject(name)), name == "live");
    EXPECT_EQ(Subject(name)->position().tick, name == "live" ? 30 : 0);
  }
  EXPECT_THAT(Must(Commit(Edit().RestoreCheckpoint("live"))).DebugString(),
              testing::HasSubstr("tick 30"));
  EXPECT_TRUE(SameAsTwin(*Subject()));
  EXPECT_EQ(Subject()->position().tick, 150) << "a clock never goes back";
}

}  // namespace
}  // namespace scenecast::test
