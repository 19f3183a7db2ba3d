// Preconditions, retries, clocks and expiry.

#include "scenecast/v1/stored.pb.h"
#include "server/scene/scene_registry.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using Conditions = LocalSceneTest;
using Retries = LocalSceneTest;
using Clock = LocalSceneTest;
using Registry = LocalSceneTest;

TEST_F(Conditions, FollowEachFieldApart) {
  ASSERT_OK(
      Commit(Edit().SetNode("a", {.data = {{"k", "1"}}, .mesh = Mesh{Box{}}, .light = Light{}})));
  const Position since{subject->position().epoch, 1};
  ASSERT_OK(Commit(Edit().UpdateNode("a", {.look_at = {1, 0, 0},
                                           .data = {{"l", "1"}, {"k.2", "1"}},
                                           .mesh = Mesh{Sphere{}},
                                           .light = Light{.intensity = 2}})));
  const auto check = [&](const char* field) {
    return Commit(Edit().RequireUnchanged({.node = "a", .field = field}, since));
  };
  for (const char* field : {"position", "data.k", "light.color", "mesh.material", "camera"})
    EXPECT_OK(check(field)) << field;
  for (const char* field : {"", "rotation", "data", "data.l", "data.k.2", "light",
                            "light.intensity", "mesh.box.size", "mesh.sphere"}) {
    EXPECT_FAILS(check(field), "PRECONDITION_FAILED", "changed at revision 2") << field;
  }
  EXPECT_FAILS(check("postion"), "UNKNOWN_FIELD", "did you mean \"position\"");
  EXPECT_EQ(subject->position().revision, 2) << "a check alone is no edit";
}

TEST_F(Conditions, SeeThroughRecreationAndEpochs) {
  ASSERT_OK(Commit(Edit().SetNode("a", {})));
  const uint64_t epoch = subject->position().epoch;
  ASSERT_OK(Commit(Edit().DeleteNode("a").CreateNode("a", {})));
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "a", .field = "scale"}, {epoch, 1})),
               "PRECONDITION_FAILED", "revision 2");
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "a"}, {epoch + 1, 2})),
               "PRECONDITION_FAILED", "another epoch");
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "a"}, {epoch, 3})), "PRECONDITION_FAILED",
               "not been reached");
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "b"}, {epoch, 2})), "PRECONDITION_FAILED",
               "does not exist");
  EXPECT_OK(
      Commit(Edit().RequireUnchanged({.node = "a"}, {epoch, 2}).RequireUnchanged({}, {epoch, 0})));
}

TEST_F(Conditions, OnPresence) {
  ASSERT_OK(
      Commit(Edit().SetMaterial("m", {.metallic = 0}).SetNode("a", {.data = {{"owner", "me"}}})));
  EXPECT_OK(Commit(Edit()
                       .RequireExists({.node = "a", .field = "data.owner"})
                       .RequireExists({.material = "m", .field = "metallic"})
                       .RequireAbsent({.node = "a", .field = "light.color"})
                       .RequireAbsent({.node = "b"})
                       .RequireAbsent({.field = "clock"})));
  EXPECT_FAILS(Commit(Edit().RequireAbsent({.node = "a", .field = "data.owner"})),
               "PRECONDITION_FAILED", "exists");
  EXPECT_FAILS(Commit(Edit().RequireExists({.node = "a", .material = "x"})), "PRECONDITION_FAILED",
               "material \"x\" does not");
}

TEST(EditHistory, NeverMissesAWriteWhenItForgetsKeys) {
  scene::EditHistory history(1);
  for (uint64_t revision = 2; revision < 2000; ++revision)
    history.NoteWrite("data." + std::to_string(revision), revision);
  for (uint64_t revision = 2; revision < 2000; ++revision) {
    ASSERT_GE(history.LastWrite("data." + std::to_string(revision)), revision);
  }
  EXPECT_EQ(history.LastWrite("data.1990"), 1990);
  EXPECT_EQ(history.LastWrite("position"), 1);
}

TEST_F(Retries, GetTheFirstAnswerEvenIfItWasAFailure) {
  const v1::CommitRequest early = Stamp(Edit().UpdateNode("a", {.position = {1, 0, 0}}));
  EXPECT_FAILS(subject->Commit(early), "NODE_NOT_FOUND", "");
  ASSERT_OK(Commit(Edit().CreateNode("a", {})));
  EXPECT_FAILS(subject->Commit(early), "NODE_NOT_FOUND", "");
  EXPECT_EQ(Read().nodes.at("a"), Node{});
}

TEST_F(Retries, AreRefusedOnceTheirAnswerIsForgotten) {
  limits.remembered_commits = 2;
  token = Must(subject->connections().Open(""));
  const v1::CommitRequest first = Stamp(Edit().SetNode("a", {}));
  const v1::CommitRequest second = Stamp(Edit().SetNode("b", {}));
  ASSERT_OK(subject->Commit(second));
  ASSERT_OK(subject->Commit(first)) << "calls from two threads may overtake each other";
  ASSERT_OK(Commit(Edit().SetNode("c", {})));
  EXPECT_FAILS(subject->Commit(first), "SEQUENCE_TOO_OLD", "remembered_commits");
  EXPECT_EQ(Must(subject->Commit(second)).position().revision(), 1);
  EXPECT_EQ(subject->position().revision, 3);
}

TEST_F(Retries, ACommitInProgressCannotBeOvertakenForGood) {
  scene::Connection connection({}, 2);
  auto pin = connection.Pin(1);
  for (uint64_t later = 2; later < 10; ++later) connection.Remember(later, v1::CommitResponse());
  EXPECT_FALSE(connection.Recall(1).has_value());
  pin = nullptr;
  connection.Remember(10, v1::CommitResponse());
  EXPECT_FAILS(*connection.Recall(8), "SEQUENCE_TOO_OLD", "");
}

TEST_F(Retries, NeedATokenThatHasNotExpired) {
  const std::string held_token = Must(subject->connections().Open(""));
  const auto held = Must(subject->connections().Find(held_token));
  for (int i = 0; i < 2; ++i) {
    Wait(599);
    subject->connections().Expire();
    EXPECT_OK(Commit(Edit()));
  }
  Wait(601);
  subject->connections().Expire();
  EXPECT_FAILS(Commit(Edit().SetNode("a", {})), "UNKNOWN_CONNECTION", "expired");
  EXPECT_OK(subject->connections().Find(held_token));
  limits.max_connections = 1;
  EXPECT_FAILS(subject->connections().Open(""), "LIMIT_EXCEEDED", "max_connections");
}

TEST_F(Clock, StepsCarryTheirRemainderAndLeaveTheRevision) {
  ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kManual})));
  uint64_t expected = 0;
  for (const int parts : {1, 3, 7, 60, 100, 144, 1000}) {
    for (int i = 0; i < parts; ++i) ASSERT_OK(Commit(Edit().Step(1.0 / parts)));
    EXPECT_EQ(subject->position().tick, expected += 60) << parts;
  }
  EXPECT_EQ(Must(Commit(Edit().Step(0.016))).position().tick(), expected);
  EXPECT_EQ(Must(Commit(Edit().Step(60))).position().tick(), expected + 3600);
  EXPECT_EQ(subject->position().revision, 1);
}

TEST_F(Clock, BadStepsChangeNothing) {
  EXPECT_FAILS(Commit(Edit().Step(1)), "CLOCK_NOT_MANUAL", "realtime");
  ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kManual}).Step(1)));
  EXPECT_FAILS(Commit(Edit().Step(-1)), "OUT_OF_RANGE", "seconds is -1");
  EXPECT_FAILS(Commit(Edit().Step(1e300)), "LIMIT_EXCEEDED", "max_step_seconds");
  EXPECT_FAILS(Commit(Edit().Step(3000).Step(3000)), "LIMIT_EXCEEDED", "max_step_seconds");
  EXPECT_FAILS(Commit(Edit().Step(1).DeleteNode("none")), "NODE_NOT_FOUND", "");
  EXPECT_EQ(subject->position().tick, 60);
}

TEST_F(Clock, RealtimeRunsOnlyWhileObserved) {
  Wait(5);
  auto observer = subject->Observe([](const auto&) {});
  Wait(2);
  EXPECT_EQ(subject->position().tick, 120);
  ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kManual})));
  Wait(2);
  ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kRealtime})));
  Wait(180.0 * 24 * 3600);
  observer = nullptr;
  Wait(7);
  EXPECT_EQ(subject->position().tick, 120 + uint64_t{180} * 24 * 3600 * 60);
}

TEST_F(Registry, ScenesExpireWhenNothingUsesThem) {
  scene::SceneRegistry registry(services);
  v1::CreateSceneRequest request;
  for (const char* name : {"kept", "idle", "called", "viewed"}) {
    request.set_scene(name);
    ASSERT_OK(registry.Create(request));
    request.set_expire_after_seconds(10);
  }
  const auto view = Must(registry.Find("viewed"))->Observe([](const auto&) {});
  Wait(6);
  ASSERT_OK(registry.Find("called"));
  Wait(6);
  registry.Sweep();
  EXPECT_FAILS(registry.Find("idle"), "SCENE_NOT_FOUND", "idle");
  EXPECT_EQ(registry.size(), 3);
}

TEST_F(Registry, ChecksNamesAndListsInPages) {
  limits.max_scenes = 3;
  scene::SceneRegistry registry(services);
  const auto create = [&](const std::string& name) {
    v1::CreateSceneRequest request;
    request.set_scene(name);
    return registry.Create(request);
  };
  for (const char* name : {"", "a b", "a/b", "é"})
    EXPECT_FAILS(create(name), "INVALID_NAME", "ASCII");
  for (const char* name : {"c", "A.b_-9", "b"}) ASSERT_OK(create(name));
  EXPECT_FAILS(create("c"), "ALREADY_EXISTS", "");
  EXPECT_FAILS(create("d"), "LIMIT_EXCEEDED", "max_scenes");

  v1::ListScenesRequest request;
  request.set_page_size(2);
  request.set_page_token(Must(registry.List(request)).next_page_token());
  const v1::ListScenesResponse last = Must(registry.List(request));
  ASSERT_EQ(last.scenes_size(), 1);
  EXPECT_EQ(last.scenes(0).name(), "c");
  EXPECT_EQ(last.next_page_token(), "");
}

}  // namespace
}  // namespace scenecast::test
