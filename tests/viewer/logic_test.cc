
#include <gtest/gtest.h>

#include "viewer/input_events.h"
#include "viewer/meter.h"
#include "viewer/steering.h"
#include "viewer/subject.h"

namespace scenecast::viewer {
namespace {

TEST(Subject, IsInTheMiddleOrElseAtTheMedianDepth) {
  const auto depth = [](const std::vector<float>& row) {
    return SubjectDepth({.info = {.width = 5, .height = 1}, .depth = row});
  };
  EXPECT_EQ(depth({1, 2, 9, 3, 4}), 9);
  EXPECT_EQ(depth({1, 8, 0, 3, 0}), 3);
  EXPECT_EQ(depth({0, 0, 0, 0, 0}), std::nullopt);
}

TEST(Steering, ADragWaitsForItsAnswerAndAClaimedOneMovesNoCamera) {
  for (const char* held : {"", "ball"}) {
    Steering steering;
    const auto send = [&](PointerPhase phase, double x) {
      steering.Take({PointerInput{.phase = phase, .pixel = {x, 0}}}, {200, 100}, false);
    };
    send(PointerPhase::kDown, 10);
    send(PointerPhase::kMove, 35);
    send(PointerPhase::kUp, 60);
    EXPECT_EQ(steering.TakeCameraInput(0), std::nullopt);
    steering.Answer({.held = held});
    EXPECT_EQ(steering.TakeCameraInput(0),
              *held == '\0' ? std::optional(CameraInput{.turn = {0.5, 0}}) : std::nullopt);
    EXPECT_EQ(steering.TakeClick(), std::nullopt);
    EXPECT_FALSE(steering.busy());
  }
}

TEST(Steering, AForgottenDragMovesNoCameraWhenItsAnswerComes) {
  Steering steering;
  steering.Take({PointerInput{.phase = PointerPhase::kDown, .pixel = {10, 0}}}, {200, 100}, false);
  steering.Take({PointerInput{.phase = PointerPhase::kUp, .pixel = {60, 0}}}, {200, 100}, false);
  steering.ForgetMoves();
  steering.Answer({});
  EXPECT_EQ(steering.TakeCameraInput(0), std::nullopt);
  EXPECT_FALSE(steering.busy());
}

TEST(InputEvents, CountInThePixelsOfThePictureOnADenseScreen) {
  const SDL_Event click{
      .button = {.type = SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_RIGHT, .x = 60, .y = 10}};
  const auto pointer =
      std::get<PointerInput>(InputOf(click, Fit({200, 200}, {200, 100}), {200, 100})->kind);
  EXPECT_EQ(*pointer.pixel, glm::dvec2(21, 21));
  EXPECT_EQ(pointer.button, 1);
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
