// Joints and cloths through a restart.

#include "server/components/physics/cloth.h"
#include "server/scene/queries/body_queries.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

using StoredPhysics = StoredScenesTest;

TEST_F(StoredPhysics, AJointStaysWhereItWasAssembled) {
  const auto ball = [&] { return Must(scene::GetPoses(*Subject(), {})).poses(0); };
  ASSERT_OK(Commit(
      Edit()
          .SetScene({.clock = ClockMode::kManual})
          .SetNode("ball", {.position = {0, 20, 0}, .collider = Collider{Sphere{}}, .body = Body{}})
          .Step(1)));
  const double caught = ball().position().y();
  ASSERT_OK(Commit(Edit().UpdateNode("ball", {.joint = PhysicsJoint{FixedJoint{}}})));
  Crash();
  ASSERT_OK(Commit(Edit().Step(4)));
  EXPECT_NEAR(ball().position().y(), caught, 1e-3);
  Restart();
  EXPECT_TRUE(ball().asleep());
  ASSERT_OK(Commit(Edit().UpdateNode("ball", {.position = {0, 30, 0}})));
  Crash();
  ASSERT_OK(Commit(Edit().Step(1)));
  EXPECT_NEAR(ball().position().y(), 30, 1e-3);
}

TEST_F(StoredPhysics, AClothGoesOnFromACrashAsIfThereWereNone) {
  const auto run = [&](const std::string& name, bool crashes) {
    v1::CreateSceneRequest request;
    request.set_scene(name);
    Must(server->scenes.Create(request));

    for (const Edit& edit :
         {Edit()
              .SetScene({.clock = ClockMode::kManual, .physics = Physics{.wind = {4, 0, 1}}})
              .SetNode("ball", {.position = {0.5, -0.7, 0}, .collider = Collider{Sphere{}}})
              .SetNode("flag",
                       {.mesh = Mesh{Plane{.segments = 6}}, .cloth = Cloth{{{{-1, 0, -1}}}}})
              .Step(0.5),
          Edit().UpdateNode("flag", {.position = {0.1, 0, 0}}), Edit().Step(0.5),
          Edit().Step(0.5)}) {
      Writer writer{Must(Subject(name)->connections().Open(""))};
      Must(Subject(name)->Commit(writer.Stamp(edit)));
      if (crashes) Crash();
    }
    const scene::Records records = Subject(name)->Follow()().changes;
    return *scene::RecordTable(records.begin(), records.end())
                .at({scene::Kind::kNode, "flag"})
                ->Find<scene::Cloth>()
                ->simulated;
  };
  const std::vector<glm::vec3> steady = run("steady", false);
  EXPECT_GT(glm::distance(steady.back(), glm::vec3(0.5, 0, 0.5)), 0.1);
  EXPECT_TRUE(run("crashing", true) == steady);
}

}  // namespace
}  // namespace scenecast::test
