
#include <gtest/gtest.h>

#include "viewer/meter.h"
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
