// A pacer on a simulated network.

#include <gtest/gtest.h>

#include "server/stream/pacer.h"

namespace scenecast::stream {
namespace {

class BandwidthTest : public testing::Test {
 protected:
  struct Figures {
    double fps = 0;
    double bitrate = 0;
    double oldest = 0;
    int coarsening = 0;
  };

  void Open(v1::Codec codec, uint64_t bitrate) {
    codec_ = codec;
    pacer_.Configure({.shot = std::make_shared<const scene::Shot>(scene::Shot{.size = {1280, 720}}),
                      .delivery = {.codec = codec, .max_fps = 30, .bitrate = bitrate}},
                     true, now_);
  }

  // The scene changes all the time, and a frame is 40 kB unless it is coarsened.
  Figures Run(int seconds, double bandwidth_bitrate, double round_trip) {
    Figures figures;
    for (int millisecond = 0; millisecond < 1000 * seconds; ++millisecond) {
      now_ = After(now_, 0.001);
      for (; !receipts_.empty() && receipts_.front().second <= now_; receipts_.pop_front()) {
        pacer_.Received(receipts_.front().first, now_);
        pacer_.Acknowledge(receipts_.front().first);
      }
      pacer_.SceneChanged({1, ++revision_});
      if (pacer_.Decide({1, revision_}, now_).action != Pacer::Action::kRender) continue;
      figures.coarsening = pacer_.Bind(Pacer::Action::kRender, now_).options.coarsening;
      pacer_.Rendered({1, revision_}, {});
      const double bytes =
          40'000 * (codec_ == v1::CODEC_H264 ? std::exp2(-figures.coarsening / 6.0) : 1);
      free_at_ = After(std::max(free_at_, now_), 8 * bytes / bandwidth_bitrate);
      receipts_.emplace_back(pacer_.Taken(), After(free_at_, round_trip));
      pacer_.Encoded(static_cast<size_t>(bytes), now_);
      figures.fps += 1.0 / seconds;
      figures.bitrate += 8 * bytes / seconds;
      figures.oldest = std::max(figures.oldest, Seconds(free_at_ - now_).count());
    }
    return figures;
  }

 private:
  Pacer pacer_;
  v1::Codec codec_ = v1::CODEC_H264;
  Instant now_ = SteadyNow();
  Instant free_at_;
  uint64_t revision_ = 0;
  std::deque<std::pair<uint64_t, Instant>> receipts_;
};

TEST_F(BandwidthTest, ALongRoundTripStillGetsTheFullRate) {
  Open(v1::CODEC_H264, 20'000'000);
  for (const double round_trip : {0.1, 0.3}) {
    Run(25, 1e8, round_trip);
    const Figures figures = Run(10, 1e8, round_trip);
    EXPECT_NEAR(figures.fps, 30, 0.2) << round_trip;
    EXPECT_LE(figures.coarsening, 1) << round_trip;
  }
}

TEST_F(BandwidthTest, QualityGivesWayThenFrameRateAndBothRecover) {
  Open(v1::CODEC_H264, 20'000'000);
  EXPECT_GT(Run(5, 1e8, 0.02).bitrate, 9e6);
  Run(3, 1e6, 0.02);
  const Figures slow = Run(30, 1e6, 0.02);
  EXPECT_LT(slow.oldest, 0.3);
  EXPECT_GT(slow.fps, 25);
  EXPECT_GT(slow.bitrate, 0.6e6);
  Run(5, 1e5, 0.02);
  const Figures crawling = Run(30, 1e5, 0.02);
  EXPECT_LT(crawling.fps, 20);
  EXPECT_LT(crawling.oldest, 1.5);
  Run(10, 1e8, 0.02);
  EXPECT_GT(Run(2, 1e8, 0.02).bitrate, 9e6);
}

}  // namespace

}  // namespace scenecast::stream
