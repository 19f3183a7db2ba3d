// A floor on a manual clock, for tests of what moves on it.
#pragma once

#include "conversions.h"
#include "server/scene/queries/body_queries.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {

class Bodies : public LocalSceneTest {
 protected:
  void SetUp() override { Do(Stage()); }

  static Edit Stage() {
    return Edit()
        .ClearScene()
        .SetScene({.clock = ClockMode::kManual})
        .SetNode("floor", {.collider = Collider{HalfSpace{}}});
  }
  static Node Ball(const glm::dvec3& position, const Body& body = {}) {
    return {.position = position, .collider = Collider{Sphere{}}, .body = body};
  }
  static Node Block(const glm::dvec3& position, const glm::dvec3& size) {
    return {.position = position, .collider = Collider{Box{size}}};
  }
  // Level, at y = 0. Its cells are half a metre wide.
  static Node TiledFloor(const glm::dvec3& position, double friction = 0) {
    return {.position = position,
            .mesh = Mesh{Plane{{40, 40}, 80}},
            .collider = Collider{.shape = Shell{}, .friction = friction}};
  }
  void Do(const Edit& edit) { ASSERT_OK(Commit(edit)); }

  NodePose Pose(const std::string& id = "ball") const {
    v1::GetPosesRequest request;
    request.add_ids(id);
    return Converted<NodePose>(Must(scene::GetPoses(*subject, request)).poses(0));
  }
  glm::dvec3 At(const std::string& id = "ball") const { return *Pose(id).position; }
  glm::dvec3 After(double seconds, const std::string& id = "ball") {
    Do(Edit().Step(seconds));
    return At(id);
  }
  // Calls `visit` after each tick.
  void ForTicks(int ticks, const std::function<void()>& visit) {
    for (int i = 0; i < ticks; ++i) {
      Do(Edit().Step(1.0 / 60));
      visit();
    }
  }
  // Such as "zone met ball" and "zone left ball".
  static std::vector<std::string> Story(scene::ContactReporter::Queue& watch) {
    std::vector<std::string> story;
    const v1::ContactEvents batch = watch.Take();
    story.reserve(batch.events_size());
    for (const v1::ContactEvent& event : batch.events())
      story.push_back(event.node() + (event.ended() ? " left " : " met ") + event.other());
    return story;
  }
};

}  // namespace scenecast::test
