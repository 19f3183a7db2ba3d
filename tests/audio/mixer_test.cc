// The mixer's samples, against the formulas of sound.proto.

#include "server/audio/mixer.h"

#include <random>

#include <glm/gtc/type_ptr.hpp>

#include "conversions.h"
#include "server/audio/acoustics.h"
#include "tests/support/local_scene.h"
#include "tests/support/tones.h"

namespace scenecast::test {
namespace {

class Mixing : public LocalSceneTest {
 protected:
  Mixing() { Must(Commit(Edit().SetScene({.clock = ClockMode::kManual}))); }

  Asset File(const std::string& bytes) { return {Store(bytes)}; }
  Sound Looped(double hertz = 1000) { return {.asset = File(Tone(hertz)), .loop = true}; }
  Sound Music(double hertz, const std::string& bus = "music") {
    return {.asset = File(Tone(hertz)), .loop = true, .bus = bus, .spatial = false};
  }
  void Set(const std::string& id, const Node& node) { Must(Commit(Edit().SetNode(id, node))); }

  // Tells the mixer of a frame, as a view would.
  void Look() {
    v1::FrameInfo frame;
    frame.mutable_position()->set_tick(subject->position().tick);
    frame.mutable_world_from_camera()->Add(glm::value_ptr(camera), glm::value_ptr(camera) + 16);
    Convert(lens, *frame.mutable_lens());
    listener = audio::Listener::Of(frame, Compile(shot), listener);
  }

  // Steps the clock, and goes on from the last call.
  Stereo Hear(double seconds) {
    if (!mixer) {
      listener.reset();
      Look();
      mixer.emplace(limits.max_voices, subject->position().tick);
    }
    Must(Commit(Edit().Step(seconds)));
    camera[3] += glm::dvec4(camera_velocity * seconds, 0);
    Look();
    Stereo heard;
    EXPECT_OK(mixer->MixTo(subject->position().tick, subject->published().ReadAudible(), *listener,
                           Converted<v1::AudioSettings>(of_view).buses(),
                           [&](uint64_t, const audio::Block& block) {
                             heard.samples.insert(heard.samples.end(), block.begin(), block.end());
                           }));
    return heard;
  }

  // For a new listener, once the filters have settled.
  Stereo Steady() {
    mixer.reset();
    return Hear(0.3).Between(0.1, 0.3);
  }

  glm::dmat4 camera{1};
  glm::dvec3 camera_velocity{0};
  Camera lens;
  Shot shot{8, 8};
  AudioSettings of_view;
  std::optional<audio::Listener> listener;
  std::optional<audio::Mixer> mixer;
};

TEST_F(Mixing, ASoundThatIsHeardOfLateKeepsItsStartButALoopKeepsTime) {
  // Silent for its first 0.2 seconds.
  std::vector<float> samples(9600);
  samples.resize(19200, 0.25);
  for (const bool loop : {false, true}) {
    Hear(0.1);
    Set("bell",
        {.sound = Sound{.asset = File(WavOf(samples, 48000)), .loop = loop, .spatial = false}});
    Must(Commit(Edit().Step(0.05)));
    mixer->SkipTo(subject->position().tick);
    EXPECT_NEAR(Hear(0.5).Onset(), loop ? 0.15 : 0.2, 0.005) << loop;
  }
}

TEST_F(Mixing, LoudnessFallsWithDistance) {
  Set("bell", {.position = {0, 0, -1}, .sound = Looped()});
  const double full = Steady().Level(1000);
  EXPECT_GT(full, 0.5);
  const auto at = [&](double metres, const Sound& sound = {}) {
    Set("bell", {.position = {0, 0, -metres}, .sound = sound});
    return Steady().Level(1000) / full;
  };
  EXPECT_NEAR(at(0.6), 1, 0.01);
  for (const double metres : {2, 5, 40}) EXPECT_NEAR(at(metres) * metres, 1, 0.01) << metres;
  EXPECT_NEAR(at(10, {.min_distance = 2, .rolloff = 0.5}), 2 / (2 + 0.5 * 8), 0.005);
  EXPECT_NEAR(at(19, {.volume = 0.5, .max_distance = 20, .rolloff = 0}), 0.5 * 0.5, 0.005);
  EXPECT_EQ(at(20.1), 0);
}

TEST_F(Mixing, ASoundComesFromItsSideOfTheCameraHoweverFarFromTheOrigin) {
  const glm::dvec3 far(1e7, 0, -1e7);
  camera[3] = glm::dvec4(far, 1);
  const auto right_over_left = [&](const glm::dvec3& place) {
    Set("bell", {.position = far + place, .sound = Looped()});
    const Stereo heard = Steady();
    return heard.Level(1000, 1) / heard.Level(1000, 0);
  };
  EXPECT_NEAR(right_over_left({0, 0, -5}), 1, 1e-3);
  EXPECT_GT(right_over_left({5, 0, 0}), 30);
  EXPECT_LT(right_over_left({-5, 0, 0}), 1.0 / 30);
  const double aside = right_over_left({1, 0, -5});
  EXPECT_THAT(aside, testing::AllOf(testing::Gt(1.2), testing::Lt(10)));
  EXPECT_NEAR(right_over_left({-1, 0, -5}) * aside, 1, 1e-3);
  camera = glm::rotate(camera, glm::radians(90.0), {0, 1, 0});
  EXPECT_GT(right_over_left({0, 0, -5}), 30) << "the camera has turned left";
}

TEST_F(Mixing, AConeIsLoudestAlongItsNode) {
  const auto turned = [&](double degrees) {
    Sound horn = Looped();
    horn.cone = {.inner_degrees = 60, .outer_degrees = 180, .outer_volume = 0.2};
    Set("horn", {.position = {0, 0, -1},
                 .rotation = glm::angleAxis(glm::radians(180 + degrees), glm::dvec3(0, 1, 0)),
                 .sound = horn});
    return Steady().Level(1000);
  };
  const double full = turned(0);
  EXPECT_NEAR(turned(29) / full, 1, 0.005);
  EXPECT_NEAR(turned(60) / full, 0.6, 0.005);
  EXPECT_NEAR(turned(150) / full, 0.2, 0.005);
}

TEST_F(Mixing, MotionShiftsThePitch) {
  const auto driving = [&](double speed, double doppler = 1) {
    Sound siren = Looped();
    siren.doppler = doppler;
    Set("car", {.motion = Motion{{{.times = {0, 1}, .positions = {0, 0, -50, 0, 0, speed - 50}}}},
                .sound = siren});
    return Steady().Hertz();
  };
  EXPECT_NEAR(driving(30), 1000 * 343 / (343.0 - 30), 0.5);
  EXPECT_NEAR(driving(-30), 1000 * 343 / (343.0 + 30), 0.5);
  EXPECT_NEAR(driving(30, 0), 1000, 0.5);
  camera_velocity = {0, 0, -20};
  EXPECT_NEAR(driving(30), 1000 * (343 + 20) / (343.0 - 30), 0.5);
}

TEST_F(Mixing, BodiesAndCommitsShiftThePitchButAJumpDoesNot) {
  Set("ball", {.position = {0, 0, -50},
               .collider = Collider{Sphere{}},
               .body = Body{.damping = 0, .gravity = {0, 0, 0}, .velocity = {0, 0, 20}},
               .sound = Looped()});
  Hear(0.1);
  EXPECT_NEAR(Hear(0.7).Between(0.5, 0.7).Hertz(), 1000 * 343 / (343.0 - 20), 1);

  Must(Commit(Edit().DeleteNode("ball").SetNode("cart", {.sound = Looped()})));
  Stereo last;
  for (int i = 0; i < 20; ++i) {
    Set("cart", {.position = {0, 0, -5.0 - i}});
    last = Hear(0.05);
  }
  EXPECT_NEAR(last.Hertz(), 1000 * 343 / (343.0 + 20), 1);
  Set("cart", {.position = {0, 0, -300}});
  Hear(0.3 / 6);
  EXPECT_NEAR(Hear(0.5).Between(0.3, 0.5).Hertz(), 1000, 1);
}

TEST_F(Mixing, ASoundThatMotionHasEndedEarlyStaysEnded) {
  Set("car", {.motion = Motion{{{.times = {0, 2}, .positions = {0, 0, -400, 0, 0, -100}}}},
              .sound = Sound{.asset = File(Tone(500, 2)), .rolloff = 0}});
  EXPECT_GT(Hear(1.5).Between(1, 1.1).Rms(), 0.05);
  EXPECT_TRUE(mixer->idle());
  Must(Commit(Edit().Step(0.1)));
  mixer->SkipTo(subject->position().tick);
  EXPECT_EQ(Hear(0.2).Rms(), 0);
}

TEST_F(Mixing, MusicKeepsItsChannelsWhereverItIs) {
  std::vector<float> samples;
  for (int i = 0; i < 44100; ++i) {
    for (const double hertz : {400, 3000})
      samples.push_back(
          static_cast<float>(kToneAmplitude * std::sin(2 * std::numbers::pi * hertz * i / 44100)));
  }
  Set("song", {.position = {900, 0, 0},
               .sound = Sound{.asset = File(WavOf(samples, 44100, 2)), .spatial = false}});
  Set("hall", {.reverb_zone = ReverbZone{.wet = 1}});
  const Stereo heard = Steady();
  EXPECT_NEAR(heard.Level(400, 0), 1, 0.01);
  EXPECT_NEAR(heard.Level(3000, 1), 1, 0.01);
  EXPECT_LT(heard.Level(3000, 0) + heard.Level(400, 1), 1e-3);
}

TEST_F(Mixing, FiltersAreButterworths) {
  for (const double hertz : {200, 800, 3200}) {
    Set("song", {.sound = Music(hertz)});
    // As the bilinear transform has it.
    const double ratio =
        std::tan(std::numbers::pi * hertz / 48000) / std::tan(std::numbers::pi * 800 / 48000);
    const double low = 1 / std::sqrt(1 + std::pow(ratio, 4));
    of_view.buses = {{"music", {.lowpass = 800}}};
    EXPECT_NEAR(Steady().Level(hertz) / low, 1, 0.01) << hertz;
    of_view.buses = {{"master", {.highpass = 800}}};
    EXPECT_NEAR(Steady().Level(hertz) / (low * ratio * ratio), 1, 0.01) << hertz;
  }
  Set("song", {.sound = Music(400)});
  Set("song", {.sound = Sound{.speed = 2}});
  EXPECT_NEAR(Steady().Level(800), std::sqrt(0.5), 0.01) << "it filters what is heard";
}

TEST_F(Mixing, ACameraAndAViewOverrideBusesButAVisitorOnlyTakesAway) {
  Set("song", {.sound = Music(500)});
  Set("talk", {.sound = Music(2000, "speech")});
  Must(Commit(
      Edit().SetScene({.buses = {{"music", {.volume = 0.4}}, {"master", {.volume = 0.5}}}})));
  EXPECT_NEAR(Steady().Level(500), 0.2, 0.005);
  EXPECT_NEAR(Steady().Level(2000), 0.5, 0.005);
  lens.buses = {{"music", {.volume = 0}}};
  EXPECT_LT(Steady().Level(500), 1e-3);
  of_view.buses = {{"music", {.volume = 2}}, {"speech", {.volume = 0.5}}};
  EXPECT_NEAR(Steady().Level(500), 1, 0.01);
  shot.as_visitor = true;
  EXPECT_LT(Steady().Level(500), 1e-3);
  EXPECT_NEAR(Steady().Level(2000), 0.25, 0.005);
}

TEST_F(Mixing, WhatIsHiddenOrOnOtherLayersIsSilent) {
  Set("room", {.layers = 2});
  Set("song", {.parent = "room", .sound = Music(500)});
  EXPECT_GT(Steady().Rms(), 0.1);
  lens.layer_mask = 1;
  EXPECT_EQ(Steady().Rms(), 0);
  Set("room", {.pass_layers_down = false});
  EXPECT_GT(Steady().Rms(), 0.1);
  Set("room", {.visible = false});
  EXPECT_EQ(Steady().Rms(), 0);
  shot.nodes["room"].visible = true;
  EXPECT_GT(Steady().Rms(), 0.1);
  shot.nodes["song"].visible = false;
  EXPECT_EQ(Steady().Rms(), 0);
}

TEST_F(Mixing, ASoundFollowsItsPlayhead) {
  // A quarter of a second at each of two pitches.
  std::string file = Tone(400, 0.5);
  file.replace(file.size() - 24000, 24000, Tone(1200, 0.25), 44);
  Hear(0.1);
  Set("tune", {.sound = Sound{.asset = File(file), .spatial = false}});
  const Stereo once = Hear(1);
  EXPECT_LT(once.Onset(), 0.002);
  EXPECT_NEAR(once.Between(0.01, 0.24).Level(400), 1, 0.01);
  EXPECT_NEAR(once.Between(0.26, 0.49).Level(1200), 1, 0.01);
  EXPECT_LT(once.Between(0.505, 1).Rms(), 1e-5);
  EXPECT_TRUE(mixer->idle());
  Set("tune", {.position = {1, 0, 0}, .sound = Sound{.volume = 1}});
  EXPECT_EQ(Hear(0.1).Rms(), 0) << "other edits do not play it again";

  Set("tune", {.sound = Sound{.loop = true, .time = 0}});
  EXPECT_NEAR(Hear(0.3).Between(0.01, 0.24).Level(400), 1, 0.01);
  Set("tune", {.sound = Sound{.speed = 0}});
  EXPECT_LT(Hear(5).Between(0.03, 5).Rms(), 1e-5);
  Set("tune", {.sound = Sound{.speed = 0.5}});
  mixer.reset();
  const Stereo slow = Hear(0.8);
  EXPECT_NEAR(slow.Between(0.01, 0.39).Level(600), 1, 0.01) << "a new listener joins in the middle";
  EXPECT_NEAR(slow.Between(0.41, 0.8).Level(200), 1, 0.01);
}

TEST_F(Mixing, NeitherALoopNorAnEditClicks) {
  Set("hum",
      {.sound = Sound{.asset = File(Tone(100, 0.07, 44100)), .loop = true, .spatial = false}});
  std::vector<float> all;
  for (const Sound& change : {Sound{}, Sound{.volume = 0.3}, Sound{.speed = 1.1},
                              Sound{.time = 0.0025}, Sound{.speed = 0}}) {
    Set("hum", {.sound = change});
    std::ranges::copy(Hear(0.25).samples, std::back_inserter(all));
  }
  float steepest = 0;
  for (size_t i = 2; i < all.size(); ++i)
    steepest = std::max(steepest, std::abs(all[i] - all[i - 2]));
  EXPECT_NEAR(steepest / (kToneAmplitude * 2 * std::numbers::pi * 100 / 48000), 1, 0.2);
}

TEST_F(Mixing, ReverberationFallsBySixtyDecibelsInItsTime) {
  std::mt19937 random(1);
  std::vector<float> noise(2400);
  float level = 0;
  for (float& sample : noise)
    sample = level += 0.1F * (std::uniform_real_distribution(-1.0F, 1.0F)(random) - level);
  const auto clap = [&](double decay_seconds) {
    mixer.reset();
    Set("cave", {.reverb_zone = ReverbZone{.decay_seconds = decay_seconds, .damping = 0}});
    Set("clap", {.position = {0, 0, -1}, .sound = Sound{.asset = File(WavOf(noise))}});
    return Hear(1.2);
  };
  for (const double seconds : {1.0, 3.0}) {
    const Stereo heard = clap(seconds);
    const double fall =
        20 * std::log10(heard.Between(0.3, 0.6).Rms() / heard.Between(0.8, 1.1).Rms());
    EXPECT_NEAR(fall * seconds / 0.5, 60, 6) << seconds;
  }
  const double inside = clap(2).Between(0.3, 1).Rms();
  Set("cave", {.position = {5.5, 0, 0}});
  EXPECT_NEAR(clap(2).Between(0.3, 1).Rms() / inside, 0.5, 0.01) << "half way through the blend";
  Set("cave", {.position = {6.1, 0, 0}});
  EXPECT_LT(clap(2).Between(0.3, 1).Rms(), 1e-6);
}

TEST(ReverbZones, APriorityCoversAndThenASmallerSize) {
  scene::ReverbZone hall;
  hall.reverb = {.decay_seconds = 4, .wet = 0.8};
  scene::ReverbZone booth;
  booth.blend_distance = 2;
  booth.reverb = {.decay_seconds = 1, .wet = 0.2};
  const std::array<audio::PlacedZone, 2> zones = {
      {{&booth, glm::scale(glm::dmat4(1), glm::dvec3(0.2))}, {&hall}}};
  EXPECT_DOUBLE_EQ(audio::ReverbAt({0.9, 0, 0}, zones).decay_seconds, 1);
  EXPECT_NEAR(audio::ReverbAt({2, 0, 0}, zones).wet, 0.5, 1e-9);
  EXPECT_DOUBLE_EQ(audio::ReverbAt({5.5, 0, 0}, zones).decay_seconds, 4);
  hall.priority = 1;
  EXPECT_DOUBLE_EQ(audio::ReverbAt({0.9, 0, 0}, zones).decay_seconds, 4);
  const audio::PlacedZone flat{&hall, glm::scale(glm::dmat4(1), {1, 0, 1})};
  EXPECT_EQ(audio::ReverbAt({0, 3, 0}, {&flat, 1}).wet, 0);
}

TEST_F(Mixing, TheQuietestAreLeftOutAndTheLoudestAreLimited) {
  limits.max_voices = 2;
  for (const int metres : {3, 2, 4})
    Set(std::to_string(metres), {.position = {0, 0, -metres}, .sound = Looped(500 * metres)});
  const Stereo heard = Steady();
  EXPECT_GT(heard.Level(1500), 0.1);
  EXPECT_LT(heard.Level(2000), 1e-3);
  Set("2", {.sound = Sound{.volume = 16, .min_distance = 2}});
  EXPECT_THAT(std::ranges::max(Steady().samples),
              testing::AllOf(testing::Gt(0.5), testing::Le(1.001)));
}

TEST_F(Mixing, BadFieldsAndLimitsAreNamed) {
  const auto with = [&](Sound sound) {
    sound.asset = File(Tone(100, 2));
    return Commit(Edit().SetNode("a", {.sound = sound}));
  };
  EXPECT_FAILS(Commit(Edit().SetNode("a", {.sound = Sound{}})), "INVALID_VALUE", "sound.asset");
  EXPECT_FAILS(with({.spatial = false, .rolloff = 1}), "INVALID_VALUE", "sound.rolloff");
  EXPECT_FAILS(with({.bus = ""}), "INVALID_VALUE", "sound.bus");
  EXPECT_FAILS(with({.max_distance = 1}), "OUT_OF_RANGE", "sound.max_distance");
  EXPECT_FAILS(with({.cone = SoundCone{.outer_degrees = 80}}), "OUT_OF_RANGE",
               "cone.outer_degrees");
  limits.max_sound_seconds = 1;
  EXPECT_FAILS(with({}), "LIMIT_EXCEEDED", "max_sound_seconds");
  limits.max_sounds = limits.max_reverb_zones = limits.max_buses = 1;
  const Node both{.sound = Looped(), .reverb_zone = ReverbZone{}};
  Set("a", both);
  EXPECT_FAILS(Commit(Edit().SetNode("b", {.sound = both.sound})), "LIMIT_EXCEEDED", "max_sounds");
  EXPECT_FAILS(Commit(Edit().SetNode("b", {.reverb_zone = ReverbZone{}})), "LIMIT_EXCEEDED",
               "max_reverb_zones");
  const std::map<std::string, Bus> two = {{"a", {}}, {"b", {}}};
  EXPECT_FAILS(Commit(Edit().SetScene({.buses = two})), "LIMIT_EXCEEDED", "max_buses");
  EXPECT_FAILS(Commit(Edit().SetNode("b", {.camera = Camera{.buses = two}})), "LIMIT_EXCEEDED",
               "max_buses");
}

}  // namespace
}  // namespace scenecast::test
