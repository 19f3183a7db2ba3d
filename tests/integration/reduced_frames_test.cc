// When a view gets reduced frames, how near they are, and what follows them.

#include "tests/support/eventually.h"
#include "tests/support/heavy_models.h"
#include "tests/support/live_server.h"

namespace scenecast::test {
namespace {

double DecibelsBetween(const Image& a, const Image& b) {
  double sum = 0;
  for (size_t i = 0; i < a.rgba.size(); ++i)
    sum += i % 4 == 3 ? 0 : std::pow(a.rgba[i] - b.rgba[i], 2);
  return 10 * std::log10(255.0 * 255 * 3 * a.width * a.height / sum);
}

// No frame is quick enough for this server, however quick the machine is.
class Reduced : public LiveServerTest {
 protected:
  Reduced() : LiveServerTest({"--target-frame-microseconds", "1"}) {}

  void Load(const std::string& glb, double radius) {
    distance = radius;
    Commit(Edit().SetNode("model", {.model = Model{Must(scene.Upload(glb))}}));
  }
  Shot ShotAt(int number) const {
    const double angle = 0.3 + 0.04 * number;
    return {.width = 480,
            .height = 270,
            .viewpoint = FreeCamera{
                .position = {distance * std::sin(angle), distance / 3, distance * std::cos(angle)},
                .look_at = {0, 0, 0}}};
  }
  Player Watch(StreamSettings stream) const {
    stream.max_fps = 1000;
    Player player = Play({.shot = ShotAt(step), .stream = stream});
    EXPECT_FALSE(Must(player.Next()).packet().reduced);
    return player;
  }
  Frame Move(Player& player) {
    const uint64_t input = Must(player.view().Update({.shot = ShotAt(++step)}));
    Frame frame = Must(player.Next());
    while (frame.packet().input_sequence < input) frame = Must(player.Next());
    return frame;
  }
  void AwaitLods() const {
    ASSERT_TRUE(Eventually([&] {
      Render(ShotAt(0));
      return Stat("pending_lods") == 0;
    }));
  }
  // Moves until a frame is reduced.
  void GetGoing(Player& player) {
    Move(player);
    AwaitLods();
    ASSERT_TRUE(Eventually([&] { return Move(player).packet().reduced; }));
  }

  void CheckOrbit() {
    const Image before = Render(ShotAt(0));
    Player player = Watch({.codecs = {Codec::kJpeg}, .sharpen = false});
    ASSERT_NO_FATAL_FAILURE(GetGoing(player));
    std::map<int, Frame> frames;
    while (frames.size() < 8 || !frames.at(step).packet().reduced) {
      const Frame frame = Move(player);
      frames.emplace(step, frame);
      ASSERT_LT(frames.size(), 100);
    }
    const Frame at_rest = Must(player.Next());
    EXPECT_FALSE(at_rest.packet().reduced);
    EXPECT_TRUE(GoesQuiet(player));
    // Equal pictures give equal files.
    Player exact = Watch({.codecs = {Codec::kJpeg}, .sharpen = false, .exact = true});
    EXPECT_TRUE(Move(exact).packet().data != at_rest.packet().data);
    Must(exact.view().Update({.shot = ShotAt(--step)}));
    EXPECT_TRUE(Must(exact.Next()).packet().data == at_rest.packet().data);
    // JPEG's own loss counts against them too.
    for (const auto& [number, frame] : frames)
      EXPECT_GE(DecibelsBetween(frame.ToImage(), Render(ShotAt(number))), 27.5) << number;
    EXPECT_TRUE(Render(ShotAt(0)) == before) << "levels of detail changed an exact picture";
  }

  double distance = 3;
  int step = 0;
};

TEST_F(Reduced, ABuildingIsNearInMotionAndExactAtRest) {
  Load(BuildingGlb(2), 45);
  CheckOrbit();
}

TEST_F(Reduced, ALargeMeshIsNearInMotionAndExactAtRest) {
  Load(BumpySphereGlb(100'000), 3);
  CheckOrbit();
}

TEST_F(Reduced, APointCloudIsNearInMotionAndExactAtRest) {
  Load(PointsGlb(SampleBuilding(400'000, 2)), 70);
  CheckOrbit();
}

TEST_F(Reduced, OnlyALossyViewThatAllowsItGetsOne) {
  Load(BumpySphereGlb(50'000), 3);
  Player lossy = Watch({});
  ASSERT_NO_FATAL_FAILURE(GetGoing(lossy));
  for (const StreamSettings& stream : std::vector<StreamSettings>{{.codecs = {Codec::kRaw}},
                                                                  {.codecs = {Codec::kPng}},
                                                                  {.on_request = true},
                                                                  {.exact = true}}) {
    Player player = Watch(stream);
    for (int i = 0; i < 6; ++i) {
      // The same shot, so that there is a reduced picture to share.
      Move(lossy);
      --step;
      const Frame frame = Move(player);
      ASSERT_FALSE(frame.packet().reduced);
      ASSERT_TRUE(frame.yuv() || frame.ToImage() == Render(ShotAt(step)));
    }
  }
}

TEST_F(Reduced, EditsOfASceneWithAManualClockAreExactUnderAStillCamera) {
  Load(BumpySphereGlb(50'000), 3);
  Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  Player player = Watch({});
  for (int i = 0; i < 8; ++i) {
    const Position moved = Commit(Edit().UpdateNode("model", {.position = {0.05 * i, 0, 0}}));
    EXPECT_FALSE(Must(player.WaitFor(moved)).packet().reduced);
  }
}

TEST_F(Reduced, UpdatesThatMoveNothingDoNotPutOffTheExactFrame) {
  Load(BumpySphereGlb(50'000), 3);
  Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  Player player = Watch({.sharpen = false});
  for (const bool with_shot : {false, true}) {
    ASSERT_NO_FATAL_FAILURE(GetGoing(player));
    EXPECT_TRUE(Eventually([&] {
      Must(player.view().Update(with_shot ? ViewChange{ShotAt(step)} : ViewChange{}));
      return !Must(player.Next()).packet().reduced;
    }));
  }
}

TEST_F(Reduced, ACutToManyTinyPartsDoesNotDropThemAll) {
  Load(BumpySphereGlb(50'000), 60);
  Instances specks;
  for (int i = 0; i < 12'000; ++i) {
    const glm::vec2 at = glm::fract(static_cast<float>(i) * glm::vec2(0.7548777, 0.5698403));
    specks.positions.insert(specks.positions.end(), {950 + 100 * at.x, 60 * at.y - 30, 0});
  }
  Commit(Edit()
             .SetMaterial("white", {.unlit = true})
             .SetNode("specks",
                      {.mesh = Mesh{Box{{0.25, 0.25, 0.25}}, "white"}, .instances = specks}));
  Player player = Watch({.codecs = {Codec::kJpeg}, .sharpen = false});
  ASSERT_NO_FATAL_FAILURE(GetGoing(player));
  for (int i = 0; i < 4; ++i) {
    const Shot shot{480, 270,
                    FreeCamera{.position = {1000 + i, 0, 100}, .look_at = {1000 + i, 0, 0}}};
    const uint64_t input = Must(player.view().Update({.shot = shot}));
    Frame frame = Must(player.Next());
    while (frame.packet().input_sequence < input) frame = Must(player.Next());
    EXPECT_GE(DecibelsBetween(frame.ToImage(), Render(shot)), 27.5) << i;
  }
}

TEST_F(Reduced, ARealtimeSceneThatCannotKeepUpGetsThemUntilItStops) {
  Load(BumpySphereGlb(50'000), 3);
  Must(scene.Apply(Must(
      SceneFile::Parse(R"({"nodes": {"model": {"spin": {"degreesPerSecond": 30}}}})", "spin"))));
  Player player = Watch({.sharpen = false});
  EXPECT_TRUE(Eventually([&] { return Must(player.Next()).packet().reduced; }));
  const Position stopped = Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  if (Must(player.WaitFor(stopped)).packet().reduced) {
    EXPECT_FALSE(Must(player.Next()).packet().reduced);
  }
  EXPECT_TRUE(GoesQuiet(player));
}

TEST_F(Reduced, APickOnAReducedFrameIsExact) {
  Load(BumpySphereGlb(50'000), 3);
  Player player = Watch({});
  ASSERT_NO_FATAL_FAILURE(GetGoing(player));
  const Hit hit = Must(player.view().Pick(0, {250.5, 120.5}));
  Player raw = Watch({.codecs = {Codec::kRaw}});
  EXPECT_EQ(hit.node, "model");
  EXPECT_TRUE(hit == Must(raw.view().Pick(0, {250.5, 120.5})));
}

}  // namespace
}  // namespace scenecast::test
