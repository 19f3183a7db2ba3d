#include <glm/gtc/matrix_transform.hpp>
#include <gtest/gtest.h>

#include "viewer/meter.h"
#include "viewer/orbit.h"

namespace scenecast::viewer {
namespace {

// A camera that is 10 metres from what it sees.
Orbit OrbitFrom(const glm::dvec3& eye, const glm::dvec3& up) {
  return Orbit({.info = {.width = 1,
                         .height = 1,
                         .world_from_camera = glm::inverse(glm::lookAt(eye, glm::dvec3(0), up)),
                         .clip_from_camera = glm::perspective(glm::radians(90.0), 1.0, 0.1, 100.0)},
                .depth = {10}});
}

TEST(Orbit, TakesOverTheCameraWithoutAJump) {
  for (const auto& [eye, up] :
       {std::pair{glm::dvec3(6, 8, 0), glm::dvec3(0, 1, 0)}, {{0, 10, 0}, {1, 0, 0}}}) {
    const FreeCamera camera = OrbitFrom(eye, up).camera();
    EXPECT_LT(glm::distance(*camera.position, eye), 1e-6);
    EXPECT_NEAR(std::abs(glm::dot(*camera.rotation, glm::quatLookAt(-eye / 10.0, up))), 1, 1e-9);
    EXPECT_NEAR(*camera.lens->fov_degrees, 90, 1e-9);
  }
}

TEST(Orbit, TurnsPansAndZooms) {
  Orbit orbit = OrbitFrom({0, 0, 10}, {0, 1, 0});
  orbit.Pan({0.25, 0});
  EXPECT_LT(glm::distance(*orbit.camera().position, glm::dvec3(-5, 0, 10)), 1e-6);
  orbit.Turn({0.5, 0});
  EXPECT_LT(glm::distance(*orbit.camera().position, glm::dvec3(-15, 0, 0)), 1e-6);
  orbit.Turn({0, 9});
  orbit.Zoom(1);
  EXPECT_LT(glm::distance(*orbit.camera().position, glm::dvec3(-5, 8.8, 0)), 1e-6);
}

TEST(Meter, CountsTheLastSecondAndTimesInputs) {
  const auto at = [](int milliseconds) {
    return Meter::Instant(std::chrono::milliseconds(milliseconds));
  };
  Meter meter;
  meter.NoteInput(1, at(0));
  meter.NoteInput(2, at(10));
  meter.NoteInput(3, at(40));
  meter.NoteFrame(2, 1000, at(50));
  meter.NoteFrame(2, 500, at(600));
  EXPECT_EQ(meter.Read(at(700)).latency_ms, 40);
  EXPECT_EQ(meter.Read(at(700)).bits_per_second, 12'000);
  EXPECT_EQ(meter.Read(at(1100)).frames_per_second, 1);
}

}  // namespace
}  // namespace scenecast::viewer
