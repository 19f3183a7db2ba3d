#include "server/stream/pacer.h"

#include <gtest/gtest.h>

namespace scenecast::stream {
namespace {

using Action = Pacer::Action;

class PacerTest : public testing::Test {
 protected:
  void SetUp() override {
    config.shot = std::make_shared<const scene::Shot>(scene::Shot{.size = {640, 360}});
    Configure();
  }

  void Configure(bool keyframe = false) { pacer.Configure(config, keyframe, now); }
  void Edit() {
    ++position.revision;
    pacer.SceneChanged(position);
  }

  // Lets time pass, and then takes a frame through all its steps if one is due.
  Action Next(double seconds = 0.1, bool acknowledge = true, size_t bytes = 100) {
    now = After(now, seconds);
    const Action action = pacer.Decide(position, now).action;
    if (action == Action::kWait) return action;
    frame = pacer.Bind(action, now);
    if (action == Action::kRender) pacer.Rendered(position, traits);
    if (action == Action::kSettle) pacer.Rendered(position, {});
    const uint64_t number = pacer.Taken();
    pacer.Encoded(bytes >> (frame.options.coarsening / 6), now);
    sent_bytes += bytes >> (frame.options.coarsening / 6);
    if (acknowledge) pacer.Acknowledge(number);
    return action;
  }

  // The frames that come from a scene that changes every millisecond.
  int FramesIn(int seconds, size_t bytes) {
    int frames = 0;
    for (int i = 0; i < seconds * 1000; ++i) {
      Edit();
      frames += Next(0.001, true, bytes) == Action::kRender ? 1 : 0;
    }
    return frames;
  }

  Instant now = SteadyNow();
  scene::Position position{1};
  ViewConfig config;
  Pacer pacer;
  Pacer::Frame frame;
  Pacer::Traits traits;
  size_t sent_bytes = 0;
};

TEST_F(PacerTest, AReducedPictureIsDrawnExactlyWithin250MillisecondsEvenUnsharpened) {
  config.delivery.sharpen = false;
  config.delivery.reducible = traits.reduced = true;
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
  EXPECT_EQ(Next(0.1), Action::kWait);
  EXPECT_EQ(Next(0.14), Action::kSettle);
  EXPECT_TRUE(frame.afresh);
  EXPECT_FALSE(frame.options.sharp);
  EXPECT_EQ(Next(5), Action::kWait);
}

TEST_F(PacerTest, APictureThatNoLongerSuitsTheSettingsIsDrawnAgain) {
  config.delivery.reducible = traits.reduced = true;
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
  Configure();
  EXPECT_EQ(Next(), Action::kRepeat);
  config.delivery.reducible = false;
  traits = {.video_only = true};
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
  config.delivery.codec = v1::CODEC_JPEG;
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
}

TEST_F(PacerTest, SharpensOnceWhenMotionStopsAndThenSleeps) {
  EXPECT_EQ(Next(), Action::kRender);
  Edit();
  EXPECT_EQ(Next(), Action::kRender);
  EXPECT_EQ(pacer.Decide(position, now).until, After(now, kSharpenAfterSeconds));
  EXPECT_EQ(Next(0.2), Action::kWait);
  EXPECT_EQ(Next(0.1), Action::kSharpen);
  EXPECT_TRUE(frame.options.sharp);
  position.tick += 600;
  EXPECT_EQ(Next(10), Action::kWait);
  EXPECT_FALSE(pacer.Decide(position, now).until.has_value());
}

TEST_F(PacerTest, NeedsLaterTicksOnlyIfTheyMoveSomething) {
  position.tick = 10;
  EXPECT_EQ(pacer.Needed(position).tick, 10);
  Next();
  position.tick = 20;
  Edit();
  position.tick = 21;
  EXPECT_EQ(pacer.Needed(position).tick, 20);
  EXPECT_EQ(pacer.Needed(position).revision, position.revision);
  pacer.Rendered(position, {.moving = true});
  position.tick = 22;
  EXPECT_EQ(pacer.Needed(position).tick, 22);
}

TEST_F(PacerTest, RendersNothingWithoutCredit) {
  for (int i = 0; i < 10; ++i) {
    Edit();
    EXPECT_EQ(Next(0.1, false), i < 3 ? Action::kRender : Action::kWait);
  }
  pacer.Acknowledge(1);
  EXPECT_EQ(Next(0.1, false), Action::kRender);
  Edit();
  EXPECT_EQ(Next(0.1, false), Action::kWait);
}

TEST_F(PacerTest, AcknowledgingTheFutureEarnsNoCredit) {
  pacer.Acknowledge(1000);
  for (int i = 0; i < 4; ++i) {
    Edit();
    EXPECT_EQ(Next(0.1, false), i < 3 ? Action::kRender : Action::kWait);
  }
}

TEST_F(PacerTest, StartsTheNextRenderWhileTheLastIsEncoded) {
  ASSERT_EQ(pacer.Decide(position, now).action, Action::kRender);
  pacer.Bind(Action::kRender, now);
  pacer.Rendered(position, {});
  Edit();
  EXPECT_EQ(pacer.Decide(position, After(now, 1)).action, Action::kWait) << "the mailbox is full";
  pacer.Taken();
  EXPECT_EQ(pacer.Decide(position, After(now, 1)).action, Action::kRender);
}

TEST_F(PacerTest, AnswersAnUpdateWithoutRenderingIfThePictureStands) {
  Next();
  config.input_sequence = 7;
  Configure(/*keyframe=*/true);
  EXPECT_EQ(Next(), Action::kRepeat);
  EXPECT_TRUE(frame.options.keyframe);
  EXPECT_EQ(frame.config.input_sequence, 7);
}

TEST_F(PacerTest, OnRequestIgnoresEdits) {
  config.delivery.on_request = true;
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
  Edit();
  EXPECT_EQ(Next(5), Action::kWait);
  Configure();
  EXPECT_EQ(Next(), Action::kRender);
}

TEST_F(PacerTest, WaitsForTheMinimumPosition) {
  config.min_position = {1, 1, 5};
  Configure();
  EXPECT_EQ(Next(), Action::kWait);
  Edit();
  EXPECT_EQ(Next(), Action::kWait);
  position.tick = 5;
  EXPECT_EQ(Next(), Action::kRender);
}

TEST_F(PacerTest, HoldsTheFrameRate) {
  config.delivery.max_fps = 30;
  Configure();
  EXPECT_NEAR(FramesIn(10, 100), 300, 1);
}

TEST_F(PacerTest, GivesUpQualityBeforeFrameRate) {
  config.delivery.bitrate = 1'000'000;
  Configure();
  EXPECT_NEAR(FramesIn(20, 20'000), 1200, 2);
  EXPECT_NEAR(sent_bytes * 8 / 20.0, 1e6, 0.05e6);
  sent_bytes = 0;
  EXPECT_LT(FramesIn(20, 200'000), 500);
  EXPECT_NEAR(sent_bytes * 8 / 20.0, 1e6, 0.05e6);
  Edit();
  Next(1);
  EXPECT_EQ(frame.options.coarsening, 0) << "it recovers";
}

}  // namespace
}  // namespace scenecast::stream
