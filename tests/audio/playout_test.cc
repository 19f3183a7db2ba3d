// When the desktop viewer plays each packet, on a simulated network.

#include "viewer/playout.h"

#include <random>

#include <gtest/gtest.h>

namespace scenecast::test {
namespace {

struct PlayedOut {
  // Of the last packet that was played, in seconds.
  double delay = 0;
  // Gaps and dropped packets, after the first second.
  int glitches = 0;
};

// Four seconds. Packets take `sound_delay`, and up to 8 ms more.
PlayedOut PlayOut(double picture_delay, double sound_delay, double stall_at = 100) {
  std::mt19937 random(3);
  viewer::Playout playout;
  PlayedOut result;
  double now = 0;
  double busy_until = 0;
  for (int packet = 0, frame = 0; packet < 400; ++packet) {
    const double time = packet * 0.01;
    now = std::max(now, time + sound_delay + std::uniform_real_distribution(0.0, 0.008)(random));
    if (now >= stall_at) now = std::max(now, stall_at + 0.3);
    for (; frame / 30.0 + picture_delay <= now; ++frame)
      playout.NoteFrame(frame / 30.0, frame / 30.0 + picture_delay);
    const std::optional<double> start = playout.StartOf(time, now, busy_until);
    if (time > 1 && start != busy_until) ++result.glitches;
    if (!start) continue;
    EXPECT_GE(*start, std::max(now, busy_until));
    result.delay = *start - time;
    busy_until = *start + 0.01;
  }
  return result;
}

TEST(Playout, SoundWaitsForASlowPicture) {
  for (const double picture : {0.02, 0.08, 0.3}) {
    const PlayedOut played = PlayOut(picture, 0.02);
    EXPECT_NEAR(played.delay, picture, 0.021) << picture;
    EXPECT_EQ(played.glitches, 0) << picture;
  }
}

TEST(Playout, SoundCatchesUpAfterAStall) {
  const PlayedOut played = PlayOut(0.04, 0.02, /*stall_at=*/1.5);
  EXPECT_GT(played.glitches, 0);
  EXPECT_NEAR(played.delay, 0.04, 0.021);
}

TEST(Playout, NeitherAnUnsteadyPictureNorARareLatePacketBreaksTheSound) {
  viewer::Playout playout;
  double now = 0;
  double busy_until = 0;
  for (int packet = 0; packet < 600; ++packet) {
    const double time = packet * 0.01;
    now = std::max(now, time + (packet % 70 == 0 ? 0.075 : 0.02));
    playout.NoteFrame(now - 0.06 - 0.03 * std::sin(12 * time), now);
    const std::optional<double> start = playout.StartOf(time, now, busy_until);
    if (time > 1) {
      ASSERT_EQ(start, busy_until) << time;
      ASSERT_NEAR(busy_until - time, 0.06, 0.045) << time;
    }
    if (start) busy_until = *start + 0.01;
  }
}

TEST(Playout, AClockThatJumpsHoldsNothingBack) {
  for (const double jump : {-500, 500}) {
    viewer::Playout playout;
    for (int i = 0; i < 10; ++i) {
      playout.NoteFrame(1000 + i * 0.01, i * 0.01);
      playout.StartOf(1000 + i * 0.01, i * 0.01, 0);
    }
    EXPECT_NEAR(playout.StartOf(1000 + jump, 0.2, 0.1).value_or(0), 0.2, 0.02) << jump;
  }
}

}  // namespace
}  // namespace scenecast::test
