// Pictures of particles. On the stage, at 100x100, a metre at the origin is 10 pixels.

#include <numbers>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Particles : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  }

  // Makes the node "it" afresh, with `count` long-lived particles that have not yet moved. They are
  // unlit squares unless it says otherwise.
  static Edit Put(Emitter emitter, uint32_t count = 1, Edit edit = Edit()) {
    if (!emitter.frame && !emitter.texture) emitter.frame = "square";
    if (!emitter.lit) emitter.lit = false;
    emitter.lifespan = 100;
    return edit.SetNode("it", {})
        .DeleteNode("it")
        .SetNode("it", {.emitter = emitter})
        .BurstParticles("it", count);
  }
  // The width and the height, in pixels, of all that is not black.
  static glm::ivec2 SizeIn(const Sight& sight) {
    glm::ivec2 low(1000);
    glm::ivec2 high(-1);
    for (int i = 0; i < 100 * 100; ++i) {
      if (sight.image.rgba[size_t{4} * i] == 0) continue;
      low = glm::min(low, {i % 100, i / 100});
      high = glm::max(high, {i % 100, i / 100});
    }
    return glm::max(high - low + 1, 0);
  }
};

TEST_F(Particles, EachFacingTurnsAsItShould) {
  const auto size_from = [&](const glm::dvec3& eye, Emitter emitter) {
    emitter.size = 2;
    emitter.aspect = 2;
    return SizeIn(OnEvent(Put(emitter, 1, LookFrom(eye))));
  };
  EXPECT_EQ(size_from({3, 4, 0}, {}), glm::ivec2(20, 40));
  EXPECT_EQ(size_from({3, 4, 0}, {.rotate = 90}), glm::ivec2(40, 20));
  EXPECT_EQ(size_from({-3, 0, 4}, {.facing = ParticleFacing::kUpright}), glm::ivec2(20, 40));
  EXPECT_NEAR(size_from({3, 4, 0}, {.facing = ParticleFacing::kUpright}).y,
              50 * (1.2 / 3.4 + 1.2 / 6.6), 1);
  EXPECT_EQ(
      size_from({0, 0, 5}, {.velocity_y = 4, .facing = ParticleFacing::kVelocity, .stretch = 1}),
      glm::ivec2(40, 60));
  EXPECT_EQ(
      size_from({0, 5, 0}, {.velocity_x = 4, .facing = ParticleFacing::kVelocity, .stretch = 1}),
      glm::ivec2(60, 40));
  EXPECT_EQ(size_from({0, 0, 5}, {.facing = ParticleFacing::kVelocity}), glm::ivec2(20, 40))
      << "at rest";
  EXPECT_EQ(size_from({0, 5, 0}, {.facing = ParticleFacing::kFlat}), glm::ivec2(20, 40));
  EXPECT_EQ(size_from({0, 0, 5}, {.facing = ParticleFacing::kFlat}), glm::ivec2(0));
  EXPECT_EQ(
      size_from({0, 0, 5}, {.rotation = glm::dquat(1, 1, 0, 0), .facing = ParticleFacing::kFlat}),
      glm::ivec2(20, 40));
}

TEST_F(Particles, ItFadesAsItNearsTheSurfaceBehind) {
  const glm::dquat tilt = glm::angleAxis(0.4, glm::dvec3(0, 1, 0));
  const glm::dvec3 normal = tilt * glm::dvec3(0, 0, 1);
  Commit(Edit()
             .SetNode("pivot", {.rotation = tilt})
             .SetNode("wall", Card("blue", {}, 8))
             .UpdateNode("wall", {.parent = "pivot"}));
  for (const float soft : {0.25F, 0.0F}) {
    EXPECT_TRUE(OnEvent(Put({.size = 12, .color = Rgb(0xff0000), .soft = soft}))
                    .Follows("wall", {}, normal,
                             [&](const glm::dvec3& point) {
                               const double alpha =
                                   std::clamp(-point.z / (12 * soft + 1e-9), 0.0, 1.0);
                               return glm::dvec3(alpha, 0, 1 - alpha);
                             }))
        << soft;
  }
  EXPECT_TRUE(OnEvent(Put({.size = 12})).ShowsAt({4.8, 4.8, 0}, 0xffffff)) << "with nothing behind";
}

TEST_F(Particles, LightingCanBeSwitchedWhileTheyLive) {
  Commit(Edit()
             .SetScene({.environment = Environment{.ambient = Ambient{.intensity = 0.1}}})
             .SetNode("lamp", {.position = {0, 0, 2}, .light = Light{.intensity = 4}}));
  const Shot shot{101, 101};
  EXPECT_TRUE(OnEvent(Put({.size = 4, .lit = true}), shot)
                  .ShowsAt({}, Grey(0.1 + 1 / std::numbers::pi), 2));
  const Sight side = OnEvent(Edit().UpdateNode("lamp", {.position = {4, 0, 0}}), shot);
  EXPECT_GT(side.image.At(66, 50).r, side.image.At(34, 50).r + 40);
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("it", {.emitter = Emitter{.lit = false}})).ShowsAt({}, 0xffffff));
}

TEST_F(Particles, BlendingFogTintAndLayers) {
  Commit(Edit().SetScene({.environment = Environment{Rgb(0x0000ff)}}));
  const Emitter half{.size = 2, .alpha = 0.5, .color = Rgb(0xff0000)};
  EXPECT_TRUE(OnEvent(Put(half)).ShowsAt({}, Srgb({0.5, 0, 0.5})));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("it", {.emitter = Emitter{.blend = ParticleBlend::kAdd}}))
                  .ShowsAt({}, Srgb({0.5, 0, 1})));
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("camera", {.camera = Camera{.fog = Fog{.near = 0, .far = 10}}}))
          .ShowsAt({}, Srgb({0.25, 0, 1})));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("it", {.opacity = 0.8, .emitter = Emitter{.fog = false}}))
                  .ShowsAt({}, Srgb({0.4, 0, 1})));
  EXPECT_TRUE(OnEvent(Edit(), {.width = 100, .height = 100, .nodes = {{"it", {.visible = false}}}})
                  .ShowsAt({}, 0x0000ff));
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("camera", {.camera = Camera{.layer_mask = 2}}))
                  .ShowsAt({}, 0x0000ff));
}

TEST_F(Particles, EachViewHasItsOwnDepthOrder) {
  const EmitZone ends{.shape = LineZone{{0, 0, 1}, {0, 0, -1}}, .quantity = 3};
  Commit(Put({.emit_zone = ends,
              .size = 2,
              .alpha = 0.5,
              .frame = Frames{.numbers = {0, 1, 2}, .cycle = true},
              .texture = TextureOf(FourColorPng()),
              .columns = 2,
              .rows = 2},
             3));
  EXPECT_TRUE(OnEvent().ShowsAt({}, Srgb({0.5, 0.25, 0.125})));
  EXPECT_TRUE(OnEvent(Edit(), {100, 100, FreeCamera{.position = {0, 0, -5}, .look_at = {0, 0, 0}}})
                  .ShowsAt({}, Srgb({0.125, 0.25, 0.5})));
  EXPECT_EQ(Stat("last_frame_draws"), 1);
  EXPECT_TRUE(OnEvent(Edit().SetNode("glass", {.position = {0, 0, 3},
                                               .opacity = 0.5,
                                               .billboard = Billboard{.material = "blue"}}))
                  .ShowsAt({}, Srgb({0.25, 0.125, 0.5625})));
}

TEST_F(Particles, FramesPlayOverLifeAndHuesKeepTheirStrength) {
  Commit(Put({.size = 4,
              .frame = Frames{.numbers = {2, 0}, .animate = 10},
              .texture = TextureOf(FourColorPng()),
              .columns = 2,
              .rows = 2}));
  EXPECT_TRUE(OnEvent(Edit().Step(4)).ShowsAt({}, 0x0000ff));
  EXPECT_TRUE(OnEvent(Edit().Step(2)).ShowsAt({}, 0xff0000));
  const Sight whole = OnEvent(Put({.size = 4, .texture = TextureOf(FourColorPng())}));
  EXPECT_TRUE(whole.ShowsAt({1, 1, 0}, 0x00ff00));
  EXPECT_TRUE(whole.ShowsAt({-1, -1, 0}, 0x0000ff));

  const Sight row =
      OnEvent(Put({.emit_zone = EmitZone{.shape = LineZone{{-4, 0, 0}, {4, 0, 0}}, .quantity = 9},
                   .color = Rgb(0xff0000),
                   .hue = 50},
                  9));
  glm::uvec4 most(0);
  for (uint32_t x = 10; x <= 90; x += 10) {
    const glm::uvec4 pixel = row.image.At(x, 50);
    EXPECT_EQ(std::pair(pixel.r, std::min(pixel.g, pixel.b)), std::pair(255U, 0U));
    most = glm::max(most, pixel);
  }
  EXPECT_THAT(std::vector({most.g, most.b}),
              testing::Each(testing::AllOf(testing::Gt(20), testing::Le(213))));
}

TEST_F(Particles, AFrameTakesNothingFromItsNeighboursHoweverSmallItIs) {
  // Two frames, of which the one that is not shown is red.
  std::vector<uint32_t> pixels(size_t{128} * 64);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = i % 128 < 64 ? 0x00ff00ff : 0xff0000ff;
  const Texture texture = TextureOf(Png(128, pixels));
  for (const double size : {1.23, 0.52, 0.27, 0.13}) {
    const Sight sight =
        OnEvent(Put({.offset = {0.03, 0.03, 0}, .size = size, .texture = texture, .columns = 2}));
    EXPECT_EQ(SizeIn(sight), glm::ivec2(0)) << size;
    EXPECT_EQ(sight.image.At(50, 49).g, 255) << size;
  }
}

TEST_F(Particles, AFlatOneShowsOnTheFloorThatItLiesIn) {
  Commit(Edit().SetNode("floor", {.mesh = Mesh{Plane{{20, 20}}, "blue"}}));
  EXPECT_EQ(
      SizeIn(OnEvent(Put({.size = 2, .facing = ParticleFacing::kFlat}, 1, LookFrom({0, 5, 0})))),
      glm::ivec2(20));
  const Sight slanted = OnEvent(LookFrom({0, 1, 5}));
  for (const double x : {-0.7, -0.3, 0.0, 0.3, 0.7})
    EXPECT_TRUE(slanted.ShowsAt({x, 0, 0}, 0xffffff));
}

TEST_F(Particles, TheyAreThinnedOnceTheyWouldCoverTheFrameTooManyTimes) {
  const Emitter wall{.max = 5000, .size = 50};
  EXPECT_FALSE(OnEvent(Put(wall, 48)).still.info.thinned_particles);
  EXPECT_TRUE(OnEvent(Put(wall, 5000)).still.info.thinned_particles);
  EXPECT_EQ(Stat("last_frame_pieces"), 48);
  EXPECT_FALSE(OnEvent(Put({.max = 5000, .size = 0.5}, 5000)).still.info.thinned_particles);
}

TEST_F(Particles, TheExampleSceneHasAFountainAndAFlare) {
  Commit(Edit().ClearScene());
  Apply(ReadSource("client-sdk/examples/scenes/sparks.json"));
  const Sight sight = OnEvent(Edit().Step(1), {640, 360});
  const glm::dvec3 launch = 8.0 * glm::normalize(glm::dvec3(0.3, 1, 0));
  EXPECT_TRUE(sight.ShowsAt(glm::dvec3(-3, -9.81 / 2, 0) + launch, 0xffffff, 3));
  EXPECT_GT(sight.image.At(sight.PixelOf({0, 0.1, 0}).x, sight.PixelOf({0, 0.1, 0}).y).r, 200);
  EXPECT_TRUE(sight.ShowsAt({3, 2, 0}, 0x05060a));
  EXPECT_NEAR(Must(scene.CountParticles()).alive, 401, 1);

  const std::string text = FormatScene(Must(scene.Read()).scene);
  EXPECT_THAT(text, testing::HasSubstr(R"("lifespan": [1, 1.6])"));
  Commit(Edit().ClearScene());
  Apply(text);
  EXPECT_TRUE(OnEvent(Edit().Step(1), {640, 360}).image == sight.image);
}

TEST_F(Particles, EveryPresetShowsAndTheGalleryHasThemAll) {
  const std::string gallery = ReadSource("client-sdk/examples/scenes/presets.json");
  int presets = 0;
  for (const std::string& feature : client.info().features) {
    if (!feature.starts_with("effect.")) continue;
    ++presets;
    const std::string name = feature.substr(7);
    EXPECT_THAT(gallery, testing::HasSubstr('"' + name + '"'));
    const Sight sight = OnEvent(
        Edit()
            .SetNode("it", {.effect = PlayEffect{name}})
            .MoveNodes({.ids = {"it"}, .positions = {presets % 2 * 1.0, 0, 0}, .in_seconds = 0.5})
            .Step(0.5));
    EXPECT_GT(SizeIn(sight).x, 3) << name;
  }
  EXPECT_EQ(presets, 8);
  Apply(gallery);
}

TEST_F(Particles, AMistakeInAnEffectIsLocatedInItsFile) {
  const auto file = Must(SceneFile::Parse(
      "{\"effects\": {\"mine\": {\"emitters\": [{\"name\": \"a\"},\n{\"lifespan\": -1}]}}}",
      "s.json"));
  EXPECT_FAILS(scene.Apply(file), "OUT_OF_RANGE", "s.json:2:14: effects.mine.emitters[1].lifespan");
  EXPECT_FAILS(SceneFile::Parse(R"({"nodes": {"a": {"emitter": {"size": [1, 2, 3]}}}})", "s.json"),
               "", "[min, max]");
}

TEST_F(Particles, ARealtimeSceneRunsWhileItIsViewedAndRestsWhenAllIsOver) {
  Commit(Edit()
             .SetScene({.clock = ClockMode::kRealtime})
             .SetEffect("blink", {.emitters = {{.bursts = {{.count = 1}},
                                                .lifespan = 0.49,
                                                .size = 4,
                                                .frame = "square",
                                                .lit = false}}}));
  ParticleWatch watch = Must(scene.WatchParticles());
  const Position start = Commit(Edit().SpawnEffect({"blink", "mine"}));
  EXPECT_TRUE(absl::IsDeadlineExceeded(watch.Next(std::chrono::milliseconds(100)).status()))
      << "nobody is looking";

  Player player = Play({.shot = {64, 64}, .stream = {.codecs = {Codec::kRaw}}});
  std::vector<ParticleEvent> events;
  while (events.size() < 2)
    std::ranges::move(Must(watch.Next()).events, std::back_inserter(events));
  EXPECT_EQ(std::tuple(events[0].id, events[0].effect, events[0].tick, events[1].tick),
            std::tuple("mine", "blink", 1, 30));
  EXPECT_PIXEL(Must(player.WaitFor({start.epoch, start.revision, 30})).ToImage(), 32, 32, 0);
  const uint64_t frames = Stat("frames_rendered");
  Must(scene.Render(
      {.shot = {8, 8}, .min_position = {0, 0, Must(scene.Info()).position.tick + 20}}));
  EXPECT_EQ(Stat("frames_rendered"), frames + 1);
  EXPECT_THAT(Must(scene.CountParticles()).emitters, testing::IsEmpty());

  ASSERT_OK(client.DeleteScene("test"));
  EXPECT_FAILS(watch.Next(), "SCENE_NOT_FOUND", "deleted");
}

TEST_F(Particles, ExtremeButLegalValuesDoNotStopTheServer) {
  for (const double size : {0.0, 1e-30, 1e6}) {
    const Emitter wild{.rate = 1e9,
                       .rate_over_distance = 1e6,
                       .time_scale = 100,
                       .lifespan = {1e-30, 1e6},
                       .speed = {-1e6, 1e6},
                       .inherit_velocity = 100,
                       .gravity = {1e6, 0, 0},
                       .sway = 1e6,
                       .forces = {{CurlNoise{1e6, 1e4, 1e3}},
                                  {OrbitForce{{}, 1e6}},
                                  {AttractForce{{}, -1e6, 1e-6}},
                                  {VortexForce{}}},
                       .size = size,
                       .scale = size,
                       .aspect = size,
                       .spin = 1e6,
                       .facing = ParticleFacing::kVelocity,
                       .stretch = size};
    Commit(Edit()
               .SetEffect("wild", {.emitters = {wild}})
               .SetNode("it",
                        {.position = {size * 1e6, 0, 0}, .effect = PlayEffect{"wild", 1e3, 100}}));
    EXPECT_OK(scene.Render({.shot = {16, 16}, .edit = Edit().Step(2), .ids = true}));
  }
  Commit(Edit().ClearScene());
  EXPECT_PIXEL(Render(), 0, 0, 0x30343c);
}

}  // namespace

}  // namespace scenecast::test
