#include "server/stream/fair_queue.h"

#include <gtest/gtest.h>

namespace scenecast::stream {
namespace {

// Each view asks again 3 ms after its frame, and no sooner than 60 times a second. Returns the
// frames that each gets in a minute.
std::vector<int> FramesOf(const std::vector<double>& seconds_a_frame) {
  const Instant start = After({}, 100);
  std::vector<int> frames(seconds_a_frame.size());
  std::vector<Instant> asks(frames.size(), start);
  std::vector<std::shared_ptr<Share>> shares(frames.size());
  for (auto& share : shares) share = std::make_shared<Share>();
  FairQueue<size_t> queue;
  for (Instant now = start; now < After(start, 60);) {
    for (size_t view = 0; view < asks.size(); ++view) {
      if (asks[view] > now) continue;
      asks[view] = Instant::max();
      queue.Push(shares[view], view);
    }
    Instant again = std::ranges::min(asks);
    if (const auto turn = queue.Pop(now, again)) {
      const Seconds frame(seconds_a_frame[turn->job]);
      again = After(now, frame.count());
      queue.Done(turn->share, now, again, frame);
      ++frames[turn->job];
      asks[turn->job] = std::max(After(again, 0.003), After(now, 1.0 / 60));
    }
    now = again;
  }
  return frames;
}

TEST(FairQueue, AHeavyViewAndALightOneEachGetAboutHalfTheTime) {
  const std::vector<int> frames = FramesOf({0.5, 0.005});
  EXPECT_NEAR(frames[0], 60, 3);
  EXPECT_NEAR(frames[1], 1800, 100);
}

TEST(FairQueue, EqualViewsShareEquallyAndNoTimeIsLost) {
  EXPECT_NEAR(FramesOf({0.5})[0], 120, 2);
  for (const int frames : FramesOf({0.1, 0.1, 0.1})) EXPECT_NEAR(frames, 200, 2);
}

}  // namespace

}  // namespace scenecast::stream
