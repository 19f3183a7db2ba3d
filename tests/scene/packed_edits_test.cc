// Packed moves and sets of instances, as the scene keeps them.

#include "conversions.h"
#include "server/components/drawables/instance_set.h"
#include "server/replica/replica.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

class Moves : public LocalSceneTest {
 protected:
  void SetUp() override {
    ASSERT_OK(Commit(Edit()
                         .SetScene({.clock = ClockMode::kManual})
                         .SetNode("a", {.tags = {"kept"}})
                         .SetNode("b", {.scale = {2, 2, 2}})));
  }

  // Where node "a" shows.
  glm::dmat4x3 After(const Edit& edit) {
    EXPECT_OK(Commit(edit));
    replica.Update(take(), shot);
    return replica.Find("a")->world_from_node;
  }
  double XAfter(const Edit& edit) { return After(edit)[3].x; }
  static Poses To(double x, std::optional<double> at, std::optional<double> in = {}) {
    return {.ids = {"a"}, .positions = {x, 0, 0}, .at_seconds = at, .in_seconds = in};
  }

  const std::shared_ptr<const scene::Shot> shot = std::make_shared<const scene::Shot>();
  const std::function<scene::Delta()> take = subject->Follow();
  scene::Replica replica{cache};
};

TEST_F(Moves, APackedMoveIsAPatchOfEachNode) {
  const auto before = Converted<Position>(scene::ToProto(subject->position()));
  ASSERT_OK(Commit(Edit().MoveNodes({.ids = {"b", "a"},
                                     .positions = {1, 2, 3, 4, 5, 6},
                                     .rotations = {0, 0, 0, 2, 0, 1, 0, 0}})));
  EXPECT_EQ(Read().nodes["a"],
            (Node{.position = {4, 5, 6}, .rotation = glm::dquat(0, 0, 1, 0), .tags = {"kept"}}));
  EXPECT_EQ(Read().nodes["b"],
            (Node{.position = {1, 2, 3}, .rotation = glm::dquat(2, 0, 0, 0), .scale = {2, 2, 2}}));
  EXPECT_OK(Commit(Edit().RequireUnchanged({.node = "b", .field = "scale"}, before)));
  EXPECT_FAILS(Commit(Edit().RequireUnchanged({.node = "b", .field = "position"}, before)),
               "PRECONDITION_FAILED", "position");
}

TEST_F(Moves, TimedPosesAreReachedAtTheirTimes) {
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(10, 1)).MoveNodes(To(30, 2))), 0);
  EXPECT_EQ(Read().nodes["a"].position->x, 30);
  EXPECT_EQ(XAfter(Edit().Step(0.5)), 5);
  EXPECT_EQ(XAfter(Edit().UpdateNode("a", {.tags = {"other"}}).Step(1)), 20);
  EXPECT_TRUE(replica.moving());
  EXPECT_EQ(XAfter(Edit().Step(9)), 30);
  EXPECT_FALSE(replica.moving());
}

TEST_F(Moves, ANewPoseStartsFromWhereTheNodeIsUnlessItsCommitGivesAStart) {
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(10, 1)).Step(5)), 10);
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(20, {}, 2)).Step(1)), 15);
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(5, 6.5)).Step(0.25)), 10)
      << "it replaces the pose that was due later";
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(0, 6)).MoveNodes(To(100, 7))), 25);
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(-1, 2))), -1) << "a time that has passed";
}

TEST_F(Moves, RotationsGoTheShortWayAndAPatchEndsTheGlide) {
  const glm::dmat4x3 half = After(
      Edit()
          .MoveNodes(
              {.ids = {"a"}, .rotations = {0, -1, 0, -1}, .scales = {3, 3, 3}, .in_seconds = 2})
          .Step(1));
  EXPECT_LT(glm::distance(half[0], glm::dvec3(std::sqrt(2), 0, -std::sqrt(2))), 1e-9);
  EXPECT_EQ(After(Edit().UpdateNode("a", {.position = {1, 0, 0}}))[1].y, 3);
  EXPECT_EQ(XAfter(Edit().MoveNodes(To(9, {}, 5)).MoveNodes(To(2, {}))), 2);
}

TEST_F(Moves, BadOnesAreRefusedWhole) {
  const auto move = [&](const Poses& poses) { return Commit(Edit().MoveNodes(poses)); };
  EXPECT_FAILS(move({.ids = {"a", "b"}, .positions = {1, 2, 3}}), "INVALID_VALUE",
               "positions has 3 numbers; it must have 6");
  EXPECT_FAILS(move({.ids = {"a"}, .scales = {1, 2}}), "INVALID_VALUE", "scales has 2 numbers");
  EXPECT_FAILS(move({.ids = {"a"}, .rotations = {0, 0, 0, 0}}), "INVALID_VALUE", "rotations[0]");
  EXPECT_FAILS(move({.ids = {"a"}, .positions = {0, NAN, 0}}), "NOT_FINITE", "positions[1]");
  EXPECT_FAILS(move({.ids = {"a", "c"}, .positions = {1, 2, 3, 4, 5, 6}}), "NODE_NOT_FOUND",
               "ids[1]");
  EXPECT_FAILS(move(To(1, 1, 1)), "INVALID_VALUE", "in_seconds");
  limits.max_timed_poses = 1;
  EXPECT_FAILS(Commit(Edit().MoveNodes(To(1, 1)).MoveNodes(To(2, 2))), "LIMIT_EXCEEDED",
               "max_timed_poses");
  EXPECT_FALSE(Read().nodes["a"].position);
}

class Sets : public LocalSceneTest {
 protected:
  scene::Answer Put(const Instances& instances) {
    return Commit(Edit().SetNode("set", {.mesh = Mesh{Box{}}, .instances = instances}));
  }
  scene::RecordRef Record() const { return subject->lookup().find({scene::Kind::kNode, "set"}); }
};

TEST_F(Sets, ItReadsBackAsItWasEdited) {
  ASSERT_OK(Put(
      {.positions = {1, 1, 1, 2, 2, 2}, .rotations = {0, 0, 0, 5, 1, 0, 0, 0}, .removed = {0}}));
  ASSERT_OK(
      Commit(Edit().WriteInstances("set", {.first = 2, .positions = {3, 3, 3}, .frames = {7}})));
  ASSERT_OK(Put({.visible_count = 2}));
  ASSERT_OK(Put({.scales = {1, 1, 1, 2, 2, 2, 3, 3, 3}}));
  EXPECT_EQ(Read().nodes["set"].instances, (Instances{{1, 1, 1, 2, 2, 2, 3, 3, 3},
                                                      {0, 0, 0, 5, 1, 0, 0, 0, 0, 0, 0, 1},
                                                      {1, 1, 1, 2, 2, 2, 3, 3, 3},
                                                      {},
                                                      {0, 0, 7},
                                                      {0},
                                                      2}));
  EXPECT_EQ(subject->Info().triangles(), 36);
}

TEST_F(Sets, AnEditSharesThePagesThatItLeavesAlone) {
  ASSERT_OK(Put({std::vector<float>(size_t{3} * 5000)}));
  const scene::RecordRef before = Record();
  ASSERT_OK(Commit(Edit()
                       .WriteInstances("set", {.first = 1023, .scales = {2, 2, 2, 2, 2, 2}})
                       .UpdateNode("set", {.instances = Instances{.visible_count = 4999}})));
  const auto& earlier = *before->Find<scene::InstanceSet>();
  const auto& later = *Record()->Find<scene::InstanceSet>();
  EXPECT_THAT(later.ChangedSince(earlier), ElementsAre(1023, 1024, 4999));
  EXPECT_EQ(&later[3000], &earlier[3000]);
  EXPECT_EQ(earlier[1023].scale.x, 1);
}

TEST_F(Sets, BadOnesAreRefusedNamingTheField) {
  EXPECT_FAILS(Put({{0, 0}}), "INVALID_VALUE", "instances.positions has 2 numbers");
  EXPECT_FAILS(Put({.positions = {0, 0, 0}, .colors = std::vector<float>(8)}), "INVALID_VALUE",
               "instances.colors has 8 numbers; it must have 4");
  EXPECT_FAILS(Put({.positions = {0, 0, 0}, .colors = {0, 2, 0, 1}}), "OUT_OF_RANGE",
               "instances.colors[1]");
  EXPECT_FAILS(Put({{0, 0, 0}, {0, 0, 0, 0}}), "INVALID_VALUE", "instances.rotations[0]");
  EXPECT_FAILS(Put({.positions = {0, 0, 0}, .removed = {1}}), "OUT_OF_RANGE",
               "instances.removed[0]");
  EXPECT_FAILS(Commit(Edit().SetNode("bare", {.instances = Instances{}})), "MISSING_COMPONENT",
               "node.instances");
  ASSERT_OK(Put({{0, 0, 0}}));
  const auto write = [&](const InstanceRange& range) {
    return Commit(Edit().WriteInstances("set", range));
  };
  EXPECT_FAILS(write({.first = 2, .positions = {0, 0, 0}}), "OUT_OF_RANGE", "range.first");
  EXPECT_FAILS(write({.first = 1, .scales = {1, 1, 1}}), "INVALID_VALUE", "range.positions");
  EXPECT_FAILS(write({.positions = {0, 0, 0}, .frames = {1, 2}}), "INVALID_VALUE", "range.frames");
  EXPECT_FAILS(Commit(Edit().RemoveInstances("set", std::vector{0U, 1U})), "OUT_OF_RANGE",
               "numbers[1]");
  EXPECT_FAILS(Commit(Edit().SetNode("plain", {}).WriteInstances("plain", {})), "MISSING_COMPONENT",
               "instances");
  limits.max_instances = 1;
  EXPECT_FAILS(write({.first = 1, .positions = {0, 0, 0}}), "LIMIT_EXCEEDED", "max_instances");
  limits.max_parts = 1;
  EXPECT_FAILS(Commit(Edit().UpdateNode("set", {.decal = Decal{}})), "LIMIT_EXCEEDED", "max_parts");
  EXPECT_EQ(Read().nodes["set"].instances, (Instances{{0, 0, 0}}));
}

}  // namespace

}  // namespace scenecast::test
