// Locks, owners, undo and checkpoints.

#include "scenecast/v1/presence.pb.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

class Sharing : public StoredScenesTest {
 protected:
  static Edit MoveTo(double x, const std::string& id = "a") {
    return Edit().SetNode(id, {.position = {x, 0, 0}});
  }
  double X() const { return Read().nodes.at("a").position->x; }
  uint64_t ClientOf(const Writer& writer) const {
    return Must(Subject()->connections().Find(writer.token))->client();
  }

  Writer you = Connect("you");
};

TEST_F(Sharing, ALockStopsOthersUntilItExpiresOrItsClientEnds) {
  ASSERT_OK(
      Commit(MoveTo(0).SetNode("root", {}).UpdateNode("a", {.parent = "root"}).LockNode("a", 5)));
  for (const Edit& edit :
       {MoveTo(1), Edit().LockNode("a", 1), Edit().UnlockNode("a"), Edit().DeleteSubtree("root"),
        Edit().ClearScene(), Edit().MoveNodes({.ids = {"a"}, .positions = {1, 1, 1}})})
    EXPECT_FAILS(Commit(edit, you), "NODE_CLAIMED", "locked by \"me\"");
  EXPECT_OK(Commit(MoveTo(1, "root"), you));
  EXPECT_OK(Commit(MoveTo(2)));
  Wait(5);
  EXPECT_OK(Commit(MoveTo(3).LockNode("a", 100), you));
  EXPECT_FAILS(Commit(Edit().LockNode("root", 301)), "LIMIT_EXCEEDED", "max_lock_seconds");
  Subject()->Disconnect(you.token);
  EXPECT_OK(Commit(MoveTo(4)));
}

TEST_F(Sharing, OwnedNodesGoWithTheLastTokenOfTheirClient) {
  Writer first = Connect("guest", "key");
  const Writer second = Connect("guest", "key");
  EXPECT_NE(ClientOf(Connect("impostor", "key")), ClientOf(first));
  ASSERT_OK(Commit(Edit()
                       .SetNode("avatar", {.camera = Camera{}})
                       .OwnNode("avatar")
                       .SetNode("gift", {})
                       .OwnNode("gift"),
                   first));
  ASSERT_OK(Commit(Edit().ReleaseNode("gift"), first));
  ASSERT_OK(Commit(Edit()
                       .SetNode("hat", {.parent = "avatar"})
                       .LockNode("hat", 60)
                       .SetScene({.active_camera = "avatar"})));
  EXPECT_FAILS(Commit(Edit().ReleaseNode("avatar")), "NODE_CLAIMED", "owned by \"guest\"");
  Subject()->Disconnect(first.token);
  EXPECT_EQ(Read().nodes.size(), 3);
  Subject()->Disconnect(second.token);
  EXPECT_EQ(Read().nodes.size(), 3) << "the hat is still locked";
  Wait(60);
  EXPECT_EQ(Read(), (Scene{.nodes = {{"gift", {}}}}));
}

TEST_F(Sharing, AJointGoesWithTheOwnedNodeThatItNames) {
  const Node ball{.collider = Collider{Sphere{}}, .body = Body{}};
  ASSERT_OK(Commit(Edit().SetNode("hand", {.collider = Collider{Box{}}}).OwnNode("hand"), you));
  ASSERT_OK(
      Commit(Edit()
                 .SetNode("ball", ball)
                 .UpdateNode("ball", {.joint = PhysicsJoint{.kind = FixedJoint{}, .to = "hand"}})));
  Subject()->Disconnect(you.token);
  EXPECT_EQ(Read(), (Scene{.nodes = {{"ball", ball}}}));
}

TEST_F(Sharing, ABrokenPresenceEndsItsClientAfterTheGraceButKeepsItsAnswers) {
  const v1::CommitRequest create = you.Stamp(Edit().CreateNode("cursor", {}).OwnNode("cursor"));
  ASSERT_OK(Subject()->Commit(create));
  const uint64_t client = ClientOf(you);
  const auto members = [&] {
    v1::Roster roster;
    Subject()->connections().AwaitRoster(0, {}, roster);
    return roster.members_size();
  };
  for (int round = 0; round < 2; ++round) {
    Subject()->connections().Attend(client);
    Subject()->connections().Leave(client, /*meant=*/false);
    Wait(9);
    EXPECT_EQ(std::pair(Read().nodes.size(), members()), std::pair(size_t{1}, 2));
  }
  Wait(2);
  EXPECT_EQ(std::pair(Read().nodes.size(), members()), std::pair(size_t{0}, 1));
  EXPECT_EQ(Must(Subject()->Commit(create)).position().revision(), 1);
  EXPECT_TRUE(Read().nodes.empty());
}

TEST_F(Sharing, UndoAndRedoWalkBackAndForthOverOnesOwnCommits) {
  std::vector<Scene> states = {Read()};
  for (const Edit& edit : {MoveTo(1).SetMaterial("m", {.metallic = 1}),
                           Edit().SetNode("b", {.parent = "a", .mesh = Mesh{Box{}, "m"}}),
                           Edit().UpdateNode("b", {.data = {{"k", "v"}}, .mesh = Mesh{Sphere{2}}}),
                           MoveTo(2), Edit().SetScene({.environment = Environment{Rgb(0xff0000)}}),
                           Edit().DeleteSubtree("a"), Edit().ClearScene()}) {
    ASSERT_OK(Commit(edit));
    states.push_back(Read());
  }
  EXPECT_FAILS(Commit(Edit().Undo(), you), "NOTHING_TO_UNDO", "");
  for (int round = 0; round < 2; ++round) {
    for (size_t i = states.size() - 1; i-- > 0;) {
      ASSERT_OK(Commit(Edit().Undo()));
      EXPECT_EQ(Read(), states[i]) << i;
    }
    EXPECT_FAILS(Commit(Edit().Undo()), "NOTHING_TO_UNDO", "");
    for (size_t i = 1; i < states.size(); ++i) {
      ASSERT_OK(Commit(Edit().Redo()));
      EXPECT_EQ(Read(), states[i]) << i;
    }
  }
  ASSERT_OK(Commit(Edit().Undo()));
  ASSERT_OK(Commit(MoveTo(5)));
  EXPECT_FAILS(Commit(Edit().Redo()), "NOTHING_TO_UNDO", "");
  EXPECT_FAILS(Commit(MoveTo(6).Undo()), "INVALID_VALUE", "only operation");
}

TEST_F(Sharing, UndoKeepsOtherFieldsAndRefusesToOverwriteAnothersEdit) {
  ASSERT_OK(Commit(MoveTo(0).SetNode("a", {.light = Light{}})));
  ASSERT_OK(
      Commit(MoveTo(1).SetNode("a", {.data = {{"mine", "1"}}, .light = Light{.intensity = 5}})));
  ASSERT_OK(
      Commit(Edit().SetNode("a", {.data = {{"yours", "2"}}, .light = Light{.range = 9}}), you));
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(Read().nodes.at("a"),
            (Node{.position = {0, 0, 0}, .data = {{"yours", "2"}}, .light = Light{.range = 9}}));
  EXPECT_FAILS(Commit(Edit().Undo()), "UNDO_CONFLICT", "node \"a\" has been changed");
  ASSERT_OK(Commit(Edit().Redo()));

  for (const double yours : {3, 2}) {
    ASSERT_OK(Commit(MoveTo(2)));
    ASSERT_OK(Commit(MoveTo(yours), you));
    EXPECT_FAILS(Commit(Edit().Undo()), "UNDO_CONFLICT", "\"position\" of node \"a\"");
    EXPECT_EQ(X(), yours);
    ASSERT_OK(Commit(Edit().Undo(/*skip=*/true)));
  }
  ASSERT_OK(Commit(Edit().SetNode("table", {})));
  ASSERT_OK(Commit(Edit().SetNode("cup", {.parent = "table"}), you));
  EXPECT_FAILS(Commit(Edit().Undo()), "UNDO_CONFLICT", "\"cup\"");
}

TEST_F(Sharing, MergedCommitsAreOneUndoStepUnlessAnotherCameBetween) {
  ASSERT_OK(Commit(MoveTo(0).MergeUndo()));
  ASSERT_OK(Commit(MoveTo(1)));
  ASSERT_OK(Commit(Edit().SetNode("elsewhere", {}), you));
  for (const double x : {2, 3}) ASSERT_OK(Commit(MoveTo(x).MergeUndo()));
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(X(), 0);
  ASSERT_OK(Commit(Edit().Redo()));
  EXPECT_EQ(X(), 3);

  ASSERT_OK(Commit(MoveTo(4)));
  ASSERT_OK(Commit(Edit().SetNode("a", {.opacity = 0.5}), you));
  ASSERT_OK(Commit(MoveTo(5).MergeUndo()));
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(Read().nodes.at("a"), (Node{.position = {4, 0, 0}, .opacity = 0.5}));
}

TEST_F(Sharing, OnlySoManyCommitsCanBeUndoneAndNoVolatileOne) {
  limits.undo_depth = 2;
  for (int x = 0; x < 4; ++x) ASSERT_OK(Commit(MoveTo(x)));
  ASSERT_OK(Commit(MoveTo(1, "feed").Volatile()));
  ASSERT_OK(Commit(Edit().LockNode("a", 5)));
  ASSERT_OK(Commit(Edit().Undo()));
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_FAILS(Commit(Edit().Undo()), "NOTHING_TO_UNDO", "");
  EXPECT_EQ(X(), 1);
  EXPECT_TRUE(Read().nodes.contains("feed"));
  Wait(500);
  ASSERT_OK(Commit(Edit().Redo()));
  limits.history_seconds = 100;
  Wait(101);
  EXPECT_FAILS(Commit(Edit().Undo()), "NOTHING_TO_UNDO", "");
}

TEST_F(Sharing, WhatACommitWroteCountsAgainstUndoAndOneTooLargeCanBeSkipped) {
  limits.max_history_bytes = 50'000;
  ASSERT_OK(Commit(MoveTo(1)));
  ASSERT_OK(Commit(Edit().SetNode("large", {.data = {{"k", std::string(60'000, 'x')}}})));
  EXPECT_FAILS(Commit(Edit().Undo()), "NOTHING_TO_UNDO", "max_history_bytes");
  ASSERT_OK(Commit(Edit().Undo(/*skip=*/true)));
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_THAT(Read().nodes, testing::ElementsAre(testing::Key("large")));
}

TEST_F(Sharing, RestoringIsOneCommitThatTouchesOnlyWhatDiffers) {
  ASSERT_OK(Commit(MoveTo(1).SetNode("same", {}).SetNode("gone", {})));
  const Scene marked = Read();
  EXPECT_EQ(Must(Subject()->checkpoints().Create("mark")).nodes(), 3);
  EXPECT_FAILS(Subject()->checkpoints().Create("mark"), "ALREADY_EXISTS", "");
  EXPECT_FAILS(Subject()->checkpoints().Create(""), "INVALID_NAME", "");
  ASSERT_OK(Commit(MoveTo(2).DeleteNode("gone").SetNode("new", {}).LockNode("same", 60), you));
  const Scene later = Read();
  EXPECT_FAILS(Commit(Edit().RestoreCheckpoint("mork")), "CHECKPOINT_NOT_FOUND",
               "did you mean \"mark\"");
  EXPECT_EQ(Must(Commit(Edit().RestoreCheckpoint("mark"))).position().revision(), 3);
  EXPECT_EQ(Read(), marked);
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "a"}, {0, 2})), "PRECONDITION_FAILED", "");
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_EQ(Read(), later);
}

}  // namespace

}  // namespace scenecast::test
