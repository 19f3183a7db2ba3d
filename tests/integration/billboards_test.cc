// Billboards, trails and gliding nodes.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Billboards : public SightTest {
 protected:
  // The width and the height, in pixels, of all that is drawn.
  static glm::ivec2 SizeIn(const Sight& sight) {
    glm::ivec2 low(1000);
    glm::ivec2 high(-1);
    for (int i = 0; i < 100 * 100; ++i) {
      if (sight.still.ids[i] == 0) continue;
      low = glm::min(low, {i % 100, i / 100});
      high = glm::max(high, {i % 100, i / 100});
    }
    return glm::max(high - low + 1, 0);
  }
  static Edit Put(const Billboard& billboard) {
    return Edit().SetNode("it", {.billboard = billboard});
  }
};

TEST_F(Billboards, EachFacingTurnsAsItShould) {
  Commit(Put({{2, 4}, "red"}));
  const auto size_from = [&](const glm::dvec3& eye, Facing facing) {
    return SizeIn(
        OnEvent(LookFrom(eye).UpdateNode("it", {.billboard = Billboard{.facing = facing}})));
  };
  for (const glm::dvec3& eye : {glm::dvec3(5, 0, 0), glm::dvec3(0, 5, 0), glm::dvec3(-3, -4, 0)}) {
    EXPECT_EQ(size_from(eye, Facing::kSpherical), glm::ivec2(20, 40));
  }
  EXPECT_EQ(size_from({-3, 0, -4}, Facing::kCylindrical), glm::ivec2(20, 40));
  // From above it stays upright: its top is 3.4 metres from the camera, and its foot 6.6.
  EXPECT_NEAR(size_from({3, 4, 0}, Facing::kCylindrical).y, 50 * (1.2 / 3.4 + 1.2 / 6.6), 1);
  EXPECT_EQ(size_from({0, 0, -5}, Facing::kFixed), glm::ivec2(20, 40));
  EXPECT_EQ(size_from({5, 0, 0}, Facing::kFixed), glm::ivec2(0));
}

TEST_F(Billboards, ScalePivotAndRollApplyInItsOwnPlane) {
  const Sight sight = OnEvent(LookFrom({5, 0, 0}).SetNode(
      "it", {.scale = {2, 2, 2},
             .billboard = Billboard{
                 .size = {2, 1}, .material = "red", .pivot = {0, 0}, .roll_degrees = 90}}));
  EXPECT_EQ(SizeIn(sight), glm::ivec2(20, 40));
  EXPECT_PIXEL(sight.image, 31, 11, 0xff0000);
  EXPECT_PIXEL(sight.image, 49, 49, 0xff0000);
  EXPECT_GT(SizeIn(OnEvent(Edit().UpdateNode("it", {.position = {0, -8, 0}}))).y, 0)
      << "its origin is out of view";
}

TEST_F(Billboards, AtlasFramesCountRowByRowAndDoNotBleed) {
  Commit(Put({.size = {4, 4}, .material = "atlas", .columns = 2, .rows = 2})
             .SetMaterial("atlas", {.unlit = true,
                                    .base_color_texture =
                                        TextureOf(FourColorPng(), TextureFilter::kLinear)}));
  for (const auto& [frame, rgb] :
       {std::pair{0, 0xff0000}, {1, 0x00ff00}, {2, 0x0000ff}, {3, 0xffffff}, {5, 0x00ff00}}) {
    const Sight sight = OnEvent(Put({.frame = frame}));
    EXPECT_TRUE(sight.Follows("it", {}, {0, 0, 1}, [rgb = rgb](const glm::dvec3&) {
      return Linear(rgb);
    })) << frame;
  }
  const Sight set = OnEvent(Edit().UpdateNode(
      "it", {.instances = Instances{.positions = {-2, 0, 0, 2, 0, 0}, .frames = {1, 3}}}));
  EXPECT_TRUE(set.ShowsAt({-2, 0, 0}, 0x0000ff));
  EXPECT_TRUE(set.ShowsAt({2, 0, 0}, 0xff0000));
}

TEST_F(Billboards, FramesOfAnySizeDoNotBleedFromAfar) {
  // Three by three frames of 50 texels, of which the middle one is green.
  std::vector<uint32_t> texels(size_t{150} * 150, 0xff00ffff);
  for (size_t i = 0; i < 2500; ++i) texels[(50 + i / 50) * 150 + 50 + i % 50] = 0x00ff00ff;
  Commit(Edit().SetMaterial(
      "atlas",
      {.unlit = true, .base_color_texture = TextureOf(Png(150, texels), TextureFilter::kLinear)}));
  for (const double side : {0.12, 0.3, 0.7, 1.5, 4.0}) {
    const Image image =
        OnEvent(
            Put({.size = {side, side}, .material = "atlas", .columns = 3, .rows = 3, .frame = 4}))
            .image;
    EXPECT_PIXEL(image, 50, 50, 0x00ff00);
    for (size_t i = 0; i < image.rgba.size(); i += 4) ASSERT_EQ(image.rgba[i], 0) << side;
  }
}

class Trails : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(Edit()
               .SetScene({.clock = ClockMode::kManual})
               .SetNode("it", {.position = {-4, 0, 0}, .trail = Trail{.width = 1}}));
  }

  // At 4 metres a second.
  static Edit Fly() {
    return Edit().MoveNodes({.ids = {"it"}, .positions = {4, 0, 0}, .in_seconds = 2});
  }
};

TEST_F(Trails, ItFadesAlongThePathAndFacesEachCamera) {
  EXPECT_THAT(OnEvent(Fly()).still.nodes, testing::IsEmpty());
  Commit(Edit().Step(1.5));
  const auto fading = [](const glm::dvec3& point) { return glm::dvec3((point.x + 2) / 4); };
  const Sight front = OnEvent();
  EXPECT_TRUE(front.Follows("it", {}, {0, 0, 1}, fading));
  EXPECT_EQ(std::ranges::count(front.still.ids, 1), 40 * 10);
  EXPECT_TRUE(OnEvent(LookFrom({0, 5, 0})).Follows("it", {}, {0, 1, 0}, fading));
  EXPECT_THAT(OnEvent(Edit().Step(1.6)).still.nodes, testing::IsEmpty())
      << "it has stood for over a second";
}

TEST_F(Trails, WidthAndColourGoFromHeadToTail) {
  Commit(Edit().UpdateNode("it", {.trail = Trail{.seconds = 2,
                                                 .width = 4,
                                                 .end_width = 0,
                                                 .color = Rgb(0xff0000),
                                                 .end_color = Rgb(0x0000ff)}}));
  const Sight sight = OnEvent(Fly().Step(2));
  EXPECT_NEAR(std::ranges::count(sight.still.ids, 1), 80 * 40 / 2.0, 40);
  EXPECT_TRUE(sight.Follows("it", {}, {0, 0, 1}, [](const glm::dvec3& point) {
    return glm::dvec3(4 + point.x, 0, 4 - point.x) / 8.0;
  }));
}

TEST_F(Trails, ItFollowsAnAncestorAndAJumpLeavesAGap) {
  Commit(Edit()
             .SetNode("ship", {})
             .UpdateNode("it", {.parent = "ship", .trail = Trail{.jump_distance = 3}}));
  for (const double x : {2.0, 6.0, 8.0})
    Commit(Edit().UpdateNode("ship", {.position = {x, 0, 0}}).Step(0.1));
  const Sight sight = OnEvent();
  EXPECT_EQ(sight.NodeAt({-3, 0, 0}), "it");
  EXPECT_EQ(sight.NodeAt({0, 0, 0}), "");
  EXPECT_EQ(sight.NodeAt({3, 0, 0}), "it");
}

TEST_F(Trails, ItIsTheSameHoweverTheStepsAreGroupedAndWhoeverLooks) {
  const RemoteScene twin = Must(client.CreateScene("twin"));
  Must(twin.Commit(Edit().SetScene(Must(scene.Read()).scene)));
  const Edit zigzag = Edit()
                          .MoveNodes({.ids = {"it"}, .positions = {0, 3, 0}, .at_seconds = 1})
                          .MoveNodes({.ids = {"it"}, .positions = {0, 3, 0}, .at_seconds = 1.4})
                          .MoveNodes({.ids = {"it"}, .positions = {4, -2, 1}, .at_seconds = 1.7});
  Commit(zigzag);
  for (int i = 0; i < 17; ++i) OnEvent(Edit().Step(0.1));
  const Sight sight = OnEvent(Edit().Step(0.1));
  EXPECT_GT(std::ranges::count(sight.still.ids, 1), 300);
  EXPECT_TRUE(
      Sight(Must(twin.Render({.shot = {100, 100}, .edit = Edit(zigzag).Step(1.8)}))).image ==
      sight.image);
}

TEST_F(Trails, ARealtimeViewGetsFramesWhileThingsMoveAndThenNone) {
  Commit(Edit()
             .SetScene({.clock = ClockMode::kRealtime})
             .UpdateNode("it", {.billboard = Billboard{.material = "red"},
                                .trail = Trail{.seconds = 0.2}}));
  Player player = Play({.shot = {100, 100}, .stream = {.codecs = {Codec::kRaw}}});
  Must(player.Next());
  const Position start =
      Commit(Edit().MoveNodes({.ids = {"it"}, .positions = {4, 0, 0}, .in_seconds = 0.5}));
  // Nothing is committed from here on, so only the clock can bring these frames.
  const Image end = Must(player.WaitFor({start.epoch, start.revision, start.tick + 41})).ToImage();
  EXPECT_PIXEL(end, 90, 50, 0xff0000);
  const uint64_t frames = Stat("frames_rendered");
  Must(scene.Render(
      {.shot = {8, 8}, .min_position = {0, 0, Must(scene.Info()).position.tick + 30}}));
  EXPECT_LE(Stat("frames_rendered"), frames + 3) << "the still, and the trail's last two ticks";
}

}  // namespace

}  // namespace scenecast::test
