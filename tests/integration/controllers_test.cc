// Cameras that the server moves from a view's inputs.

#include "tests/support/frame_after.h"
#include "tests/support/optics.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

// The camera starts at (0, 0, 5).
class Controllers : public SightTest {
 protected:
  void Open(const Controller& controller) {
    view = Must(scene.OpenView({.shot = {.width = 20, .height = 20, .controller = controller},
                                .stream = {.codecs = {Codec::kRaw}}}));
    info = Must(view->Next()).info;
  }
  // Returns where the camera is in the frame that includes the input.
  glm::dvec3 Send(const CameraInput& input) {
    info = FrameAfter(*view, {.input = input}).info;
    return info.world_from_camera[3];
  }
  // Where it is in each frame until it is at `end`, where it must stop.
  std::vector<glm::dvec3> PathTo(const glm::dvec3& end) {
    std::vector<glm::dvec3> path = {info.world_from_camera[3]};
    while (glm::distance(path.back(), end) > 1e-6)
      path.emplace_back(Must(view->Next()).info.world_from_camera[3]);
    EXPECT_TRUE(GoesQuiet(*view));
    return path;
  }

  std::optional<View> view;
  FrameInfo info;
};

TEST_F(Controllers, AnOrbitTurnsPansAndZoomsWithinItsLimits) {
  Open({.target = {0, 0, 0}, .min_distance = 2, .turn_speed = 2});
  EXPECT_AT(Send({.pan = {0.1, 0}}), -1, 0, 5);
  EXPECT_AT(Send({.turn = {0.25, 0}}), -6, 0, 0);
  EXPECT_AT(Send({.turn = {0, 9}}), -1, 5, 0);
  EXPECT_AT(Send({.turn = {0, -0.25}}), -6, 0, 0) << "it keeps its heading at the pole";
  const Ray ray = info.projection().RayAt({15, 4});
  const glm::dvec3 held = ray.origin + ray.direction * (5 / ray.direction.x);
  Send({.zoom = 50, .cursor = {0.75, 0.2}});
  EXPECT_AT(info.projection().ToScreen(held).value(), 15, 4, 2);
  Must(view->Update({.input = CameraInput{.roll_degrees = 5}}));
  EXPECT_FAILS(view->Next(), "INVALID_VALUE", "locks its roll");
  EXPECT_EQ(Must(scene.Info()).position.revision, info.position.revision);
}

TEST_F(Controllers, APointThatIsTurnedAboutStaysInItsPixel) {
  Open({.target = {0, 0, 0}});
  const glm::dvec3 point(2, 1, -1);
  const glm::dvec3 pixel = *info.projection().ToScreen(point);
  EXPECT_LT(Send({.turn = {0.2, 0.1}, .turn_about = point}).x, -1);
  EXPECT_AT(*info.projection().ToScreen(point), pixel);
}

TEST_F(Controllers, FlightsGoToStandardViewsAndFitASphere) {
  constexpr double kMargin = 1.1;
  Open({.target = {0, 0, 0}});
  EXPECT_AT(Send({.fly_to = FlyTo{.seconds = 0, .side = Side::kLeft}}), -5, 0, 0);
  EXPECT_AT(Send({.fly_to = FlyTo{.seconds = 0, .side = Side::kTop}}), 0, 5, 0);
  EXPECT_AT(info.world_from_camera[1], 0, 0, -1);
  EXPECT_AT(Send({.fly_to = FlyTo{.target = {1, 0, 0}, .seconds = 0, .radius = 1}}), 1,
            kMargin * std::sqrt(2), 0);
  EXPECT_AT(Send({.fly_to = FlyTo{.seconds = 0, .home = true}}), 0, 0, 5);
}

TEST_F(Controllers, AKioskStaysOnItsContentAndReturnsHome) {
  Commit(Edit().SetNode("card", Card("red")));
  Open({.target = {0, 0, 0}, .within_content = true, .min_yaw_degrees = -90, .max_yaw_degrees = 0});
  EXPECT_AT(Send({.pan = {9, 0}}), -1, 0, 5);
  EXPECT_AT(Send({.turn = {0.9, 0}}), -6, 0, 0);
  EXPECT_AT(Send({.zoom = -99}), -21, 0, 0);
  Open({.target = {0, 0, 0}, .home_after_seconds = 0.5});
  EXPECT_LT(Send({.pan = {9, 0}}).x, -1);
  PathTo({0, 0, 5});
}

TEST_F(Controllers, InertiaSpreadsAnInputOverFrames) {
  Open({.target = {0, 0, 0}, .inertia_seconds = 0.1});
  EXPECT_GT(Send({.turn = {0.5, 0}}).z, 4);
  for (const glm::dvec3& eye : PathTo({-5, 0, 0})) EXPECT_NEAR(glm::length(eye), 5, 1e-6);
}

TEST_F(Controllers, FlyingTurnsInPlaceRollsAndMovesUntilToldToStop) {
  Open({.mode = ControllerMode::kFly, .move_speed = 20, .lock_roll = false});
  EXPECT_AT(Send({.turn = {0.5, 0}}), 0, 0, 5);
  Send({.roll_degrees = 90});
  EXPECT_AT(info.world_from_camera[0], 0, 1, 0);
  Send({.move = {0, 0, -1}});
  while (Must(view->Next()).info.world_from_camera[3].x < 2) {
  }
  const glm::dvec3 end = Send({.move = {0, 0, 0}});
  EXPECT_AT(end, end.x, 0, 5);
  EXPECT_EQ(PathTo(end).size(), 1);
}

TEST_F(Controllers, AFollowerIsWithItsNodeInTheSameFrame) {
  Commit(Edit().SetNode("car", {}));
  Open({.node = "car", .turn_with_node = true, .distance = 2});
  EXPECT_AT(info.world_from_camera[3], 0, 0, 2);
  Commit(Edit().UpdateNode("car", {.position = {10, 0, 0}, .look_at = {11, 0, 0}}));
  EXPECT_AT(Must(view->Next()).info.world_from_camera[3], 8, 0, 0);
}

TEST_F(Controllers, AGlobeIsDraggedOverItsPoleAndFlownAlongAGreatCircle) {
  Open({.mode = ControllerMode::kGlobe, .radius = 4});
  // The picture is 2 metres high at the ground.
  EXPECT_AT(Send({.pan = {0, glm::pi<double>()}}), 0, 5, 0);
  EXPECT_AT(Send({.pan = {0, glm::pi<double>()}}), 0, 0, -5);
  Send({.fly_to = FlyTo{.target = {9, 0, 0}, .distance = 2, .seconds = 0.5}});
  double highest = 0;
  for (const glm::dvec3& eye : PathTo({6, 0, 0})) {
    EXPECT_NEAR(eye.y, 0, 1e-6);
    highest = std::max(highest, glm::length(eye));
  }
  EXPECT_GT(highest, 6);
}

TEST_F(Controllers, UpdatesThatShareAFrameEndWhereTheyWouldOneByOne) {
  const auto with = [](const std::optional<Controller>& controller) {
    return ViewChange{.shot = Shot{.width = 20, .height = 20, .controller = controller}};
  };
  const Controller orbit{.target = {0, 0, 0}};
  const Controller moved{.target = {0, 0, 0},
                         .start = ControllerPose{.position = {0, 0, 9}, .distance = 9}};
  const ViewChange turn{.input = CameraInput{.turn = {0.5, 0}}};
  const std::vector<std::pair<std::vector<ViewChange>, glm::dvec3>> stories = {
      {{with(std::nullopt), with(orbit)}, {0, 0, 5}},
      {{with(Controller{.mode = ControllerMode::kFly}), with(orbit)}, {0, 0, 5}},
      {{turn, with(std::nullopt), with(orbit), turn}, {-5, 0, 0}},
      {{turn, with(moved)}, {0, 0, 9}},
      {{with(moved), with(orbit)}, {0, 0, 9}},
      {{with(std::nullopt), with(Controller{.target = {0, 0, 0}, .distance = 2}), with(orbit)},
       {0, 0, 2}},
      {{turn, with(orbit)}, {0, 0, -5}}};
  for (size_t i = 0; i < stories.size(); ++i) {
    for (const bool paused : {false, true}) {
      SCOPED_TRACE(testing::Message() << "story " << i << (paused ? " at once" : " one by one"));
      Open(orbit);
      FrameAfter(*view, turn);
      Must(view->Update({.stream = StreamSettings{.codecs = {Codec::kRaw}, .paused = paused}}));
      for (const ViewChange& change : stories[i].first) {
        if (paused) {
          Must(view->Update(change));
        } else {
          FrameAfter(*view, change);
        }
      }
      EXPECT_AT(FrameAfter(*view, {.stream = StreamSettings{.codecs = {Codec::kRaw}}})
                    .info.world_from_camera[3],
                stories[i].second);
    }
  }
}

using Steering = RestartableServerTest;

TEST_F(Steering, AControllerKeepsItsPlaceThroughAResizeAndARestart) {
  const RemoteScene scene = Enter();
  Shot shot{
      .width = 20,
      .height = 20,
      .viewpoint = FreeCamera{.position = {0, 0, 5}},
      .controller = Controller{.target = {0, 0, 0},
                               .start = ControllerPose{.position = {0, 0, 9}, .distance = 9}}};
  View view = Must(scene.OpenView({.shot = shot, .stream = {.codecs = {Codec::kRaw}}}));
  const auto after = [&](const ViewChange& change) {
    return FrameAfter(view, change).info.world_from_camera[3];
  };
  after({.input = CameraInput{.turn = {0.5, 0}}});
  shot.width = 30;
  EXPECT_AT(after({.shot = shot}), -9, 0, 0);
  Restart(SIGKILL);
  EXPECT_AT(after({.input = CameraInput{.turn = {0.5, 0}}}), 0, 0, -9);
  shot.width = 40;
  EXPECT_AT(after({.shot = shot}), 0, 0, -9) << "its start is no new one";
}

}  // namespace
}  // namespace scenecast::test
