#include <random>

#include "server/replica/framing.h"
#include "server/replica/viewpoint.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

class ReplicaTest : public LocalSceneTest {
 protected:
  scene::Replica::Changes Update(const Shot& shot = {16, 16}) {
    return replica.Update(take(), Compile(shot));
  }

  const std::function<scene::Delta()> take = subject->Follow();
  scene::Replica replica{cache};
};

TEST_F(ReplicaTest, ManyEditsToANodeCostOneUpdateOfItsSubtree) {
  ASSERT_OK(Commit(Edit()
                       .SetNode("a", {})
                       .SetNode("b", {.parent = "a", .position = {1, 0, 0}})
                       .SetNode("c", {})));
  EXPECT_EQ(Update().nodes.size(), 3);
  for (int i = 0; i <= 1000; ++i)
    ASSERT_OK(Commit(Edit().UpdateNode("a", {.position = {0, i, 0}, .scale = {2, 2, 2}})));
  EXPECT_EQ(Update().nodes.size(), 2);
  EXPECT_EQ(replica.Find("b")->world_from_node[3], glm::dvec3(2, 1000, 0));
  EXPECT_EQ(Update().nodes.size(), 0);
}

TEST_F(ReplicaTest, AFollowerThatFallsFarBehindStartsAgain) {
  ASSERT_OK(Commit(Edit().SetNode("old", {})));
  Update();
  ASSERT_OK(Commit(Edit().DeleteNode("old").SetNode("new", {})));
  for (int i = 0; i < 2000; ++i)
    ASSERT_OK(Commit(Edit().SetNode(std::to_string(i), {}).DeleteNode(std::to_string(i))));
  const scene::Delta delta = take();
  EXPECT_EQ(delta.changes.size(), 2) << "the settings and one node";
  const uint32_t old = replica.Find("old")->number;
  EXPECT_THAT(replica.Update(delta, Compile({16, 16})).removed_nodes, testing::ElementsAre(old));
  EXPECT_EQ(replica.Find("old"), nullptr);
}

TEST_F(ReplicaTest, RandomUpdatesMatchAFreshCopy) {
  std::mt19937 random(2);
  const auto any_id = [&] { return std::string(1, static_cast<char>('a' + random() % 8)); };
  for (int round = 0; round < 1500; ++round) {
    for (int i = 0; i < 4; ++i) {
      Edit edit;
      if (random() % 5 == 0) edit.DeleteSubtree(any_id());
      edit.SetNode(any_id(), {.parent = random() % 3 == 0 ? "" : any_id(),
                              .position = {random() % 9, random() % 9, 1},
                              .look_at = {0, 0, 0},
                              .visible = random() % 4 != 0,
                              .opacity = random() % 2,
                              .layers = random() % 4,
                              .pass_layers_down = random() % 2 == 0});
      Commit(edit).IgnoreError();
    }
    const Shot shot{
        .width = 16, .height = 16, .nodes = {{any_id(), {.visible = random() % 2 == 0}}}};
    Update(shot);
    scene::Replica fresh(cache);
    fresh.Update(subject->published().Snapshot(), Compile(shot));
    ASSERT_EQ(replica.AllNodes().size(), fresh.AllNodes().size());
    for (const scene::Replica::Node* node : fresh.AllNodes()) {
      const auto inherited = [](const scene::Replica::Node& of) {
        return std::tie(of.world_from_node, of.visible, of.layers, of.opacity);
      };
      ASSERT_EQ(inherited(*replica.Find(node->id)), inherited(*node)) << round;
    }
  }
  EXPECT_GT(subject->position().revision, 1500);
}

TEST_F(ReplicaTest, TheCameraIsTheNamedThenTheActiveThenTheFirst) {
  const auto height = [&](const Shot& shot) {
    Update(shot);
    return scene::ChooseViewpoint(replica, Compile(shot)->panes[0], {}).position.y;
  };
  Edit edit;
  for (const int y : {3, 1, 2})
    edit.SetNode("camera" + std::to_string(y), {.position = {0, y, 0}, .camera = Camera{}});
  ASSERT_OK(Commit(edit));
  EXPECT_EQ(height({16, 16}), 1);
  ASSERT_OK(Commit(Edit().SetScene({.active_camera = "camera2"})));
  EXPECT_EQ(height({16, 16}), 2);
  EXPECT_EQ(height({16, 16, "camera3"}), 3);
  EXPECT_EQ(height({16, 16, FreeCamera{.position = {0, 4, 0}}}), 4);
  const scene::Camera lens = scene::ChooseViewpoint(replica, Compile({16, 16})->panes[0], {}).lens;
  EXPECT_EQ(std::tuple(lens.fov_degrees, lens.near, lens.far), std::tuple(50, 0.1, 1000));
}

TEST(Framing, FitsAnyBoundsAtAnyAspect) {
  for (const glm::dvec3 size :
       {glm::dvec3(1e-3), glm::dvec3(100, 0, 100), glm::dvec3(1, 50, 1), glm::dvec3(1e6)}) {
    for (const image::Size frame : {image::Size{160, 90}, image::Size{30, 200}}) {
      const assets::Bounds bounds{glm::dvec3(7), 7.0 + size};
      const scene::Viewpoint viewpoint = scene::FrameBounds(bounds, frame);
      double reach = 0;
      for (const glm::dvec3& corner : bounds.corners()) {
        const glm::dvec4 clip = viewpoint.clip_from_camera(frame) *
                                glm::inverse(viewpoint.world_from_camera()) * glm::dvec4(corner, 1);
        reach = std::max({reach, std::abs(clip.x / clip.w), std::abs(clip.y / clip.w)});
        EXPECT_LT(std::abs(clip.z / clip.w), 1);
      }
      EXPECT_NEAR(reach, 0.9, 1e-6);
      EXPECT_TRUE(glm::all(glm::greaterThan(viewpoint.position, bounds.center())))
          << "right, above and in front";
    }
  }
}

}  // namespace
}  // namespace scenecast::test
