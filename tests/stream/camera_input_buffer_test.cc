#include "server/stream/camera_input_buffer.h"

#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using CameraInputBuffer = LocalSceneTest;

TEST_F(CameraInputBuffer, APoseToResumeFromIsCheckedAndNeedsAController) {
  const auto steered = Compile({.width = 8, .height = 8, .controller = Controller{}});
  v1::OpenView request;
  request.mutable_controller_pose()->set_distance(-1);
  EXPECT_FAILS(stream::CameraInputBuffer().Take(request, steered), "OUT_OF_RANGE",
               "controller_pose.distance");
  request.mutable_controller_pose()->set_distance(1);
  EXPECT_OK(stream::CameraInputBuffer().Take(request, steered));
  EXPECT_FAILS(stream::CameraInputBuffer().Take(request, Compile({8, 8})), "INVALID_VALUE",
               "has no controller");
}

}  // namespace
}  // namespace scenecast::test
