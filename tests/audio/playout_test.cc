// When the desktop viewer plays each packet and shows each frame, on a simulated network.
// tests/web/playout.test.mjs does the like for the browser.

#include "viewer/playout.h"

#include <random>

#include <gtest/gtest.h>

#include "viewer/delay_line.h"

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

TEST(Playout, OneStallLeavesNoDelayBehindButStallsThatRecurAreWaitedFor) {
  // Of the packet that is due 0.15 seconds after a stall of 0.3, which ends at 3.8.
  const auto delay_after = [](double seconds_between_stalls) {
    viewer::Playout playout;
    double busy_until = 0;
    for (int packet = 0; packet <= 395; ++packet) {
      const double time = packet * 0.01;
      const double stalled_for = std::fmod(3.8 - time + 1e-6, seconds_between_stalls);
      const double now = time + 0.02 + (stalled_for > 0 && stalled_for < 0.3 ? stalled_for : 0);
      if (const auto start = playout.StartOf(time, now, busy_until)) busy_until = *start + 0.01;
    }
    return busy_until - 3.96;
  };
  EXPECT_LT(delay_after(100), 0.06);
  EXPECT_GT(delay_after(0.5), 0.2);
}

TEST(Playout, ThePictureWaitsForSlowerSoundOnlyWhileThereIsSound) {
  viewer::Playout playout;
  EXPECT_EQ(playout.HoldOf(1, 1.02), 0);
  const double delay = playout.StartOf(1, 1.1, 0).value_or(0) - 1;
  // It ends 30 ms ahead of its sound.
  EXPECT_NEAR(playout.HoldOf(1.1, 1.12), delay - 0.02 - 0.03, 1e-9);
  EXPECT_EQ(playout.HoldOf(1.1, 1.3), 0) << "the picture is the slower";
  EXPECT_EQ(playout.HoldOf(1.5, 1.12), 0.15) << "the longest hold";
  EXPECT_EQ(playout.HoldOf(500, 1.12), 0) << "the scene's clock has jumped";
  EXPECT_GT(playout.HoldOf(10, 10.02), 0);
  EXPECT_EQ(playout.HoldOf(12, 12.02), 0) << "it has been silent for ten seconds";
}

TEST(Playout, APictureThatWasSlowDuringTheLastSoundIsNotHeldOnceItIsQuick) {
  viewer::Playout playout;
  for (int frame = 0; frame < 10; ++frame) playout.NoteFrame(frame * 0.1, frame * 0.1 + 0.3);
  EXPECT_NEAR(playout.StartOf(1.2, 1.22, 0).value_or(0), 1.5, 0.03);
  EXPECT_EQ(playout.HoldOf(2, 2.02), 0);
}

TEST(Playout, APacketThatEndsAStallDoesNotHoldThePictureForLong) {
  viewer::Playout playout;
  for (int packet = 0; packet < 200; ++packet)
    playout.StartOf(packet * 0.01, packet * 0.01 + 0.02, 0);
  EXPECT_EQ(playout.StartOf(2, 2.3, 0), 2.3);
  EXPECT_LT(playout.HoldOf(2.3, 2.33), 0.03);
}

TEST(DelayLine, GivesTheNewestFrameThatIsDueAndHoldsOnlySoMany) {
  using Line = viewer::DelayLine<int>;
  const auto at = [](int milliseconds) {
    return Line::Instant(std::chrono::milliseconds(milliseconds));
  };
  Line line;
  for (const int due : {10, 20, 30, 90, 40}) line.Add(due, at(due));
  EXPECT_EQ(line.TakeDue(at(9)), std::nullopt);
  EXPECT_EQ(line.next_due(), at(10));
  EXPECT_EQ(line.TakeDue(at(20)), 20);
  EXPECT_EQ(line.TakeDue(at(30)), 30);
  EXPECT_EQ(line.next_due(), at(40));
  EXPECT_EQ(line.TakeDue(at(40)), 40);
  EXPECT_EQ(line.next_due(), Line::Instant::max()) << "no older frame follows a newer one";
  for (int frame = 0; frame <= int{Line::kMostHeld}; ++frame) line.Add(frame, at(1000));
  EXPECT_EQ(line.TakeDue(at(50)), 0);
  EXPECT_EQ(line.TakeDue(at(50)), std::nullopt);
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
