// Sound files, views that ask for sound, and recordings. tests/audio has the mixer's formulas.

#include "tests/support/command_line.h"
#include "tests/support/fleet_test.h"
#include "tests/support/hearing.h"
#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

Node Playing(const Asset& asset, bool loop = false) {
  return {.sound = Sound{.asset = asset, .loop = loop, .spatial = false}};
}

// It has taken its first frame.
View ListenTo(const RemoteScene& scene, ViewOptions options = {.stream = SoundOnRequest()}) {
  options.shot.width = options.shot.height = 16;
  View view = Must(scene.OpenView(options));
  Must(view.Next());
  return view;
}

// FFmpeg writes `name`, with these options, from a WAV file.
std::string Transcoded(const Scratch& folder, const std::string& wav, const std::string& name,
                       const std::vector<std::string>& options = {}) {
  std::vector<std::string> words = {"ffmpeg", "-y", "-i", folder.Write("in.wav", wav)};
  words.insert(words.end(), options.begin(), options.end());
  words.push_back(folder.path() / name);
  EXPECT_EQ(Run({words}).exit_code, 0) << name;
  return folder.Read(name);
}

Stereo StereoOfFloats(const std::string& bytes) {
  Stereo stereo{std::vector<float>(bytes.size() / 8 * 2)};
  bytes.copy(reinterpret_cast<char*>(stereo.samples.data()), stereo.samples.size() * 4);
  return stereo;
}

class Sounds : public LiveServerTest {
 protected:
  Sounds() : LiveServerTest({"--max-mix-seconds", "3"}) {}

  void SetUp() override {
    LiveServerTest::SetUp();
    Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  }

  Stereo SoundOfVideo(const std::vector<std::string>& flags) const {
    std::vector<std::string> words = {"record", "test", "-o", "out.mp4", "--size", "32x32"};
    words.insert(words.end(), flags.begin(), flags.end());
    RunCli(server.address(), words, folder.path());
    return StereoOfFloats(
        test::Run({{"ffmpeg", "-i", folder.path() / "out.mp4", "-f", "f32le", "-"}}).out);
  }

  const Scratch folder{};
};

TEST_F(Sounds, EachFormatPlaysAtItsPitchLevelAndLength) {
  View view = ListenTo(scene);
  const std::vector<std::pair<std::string, std::vector<std::string>>> formats = {
      {"tagged.wav", {}},
      {"deep.wav", {"-c:a", "pcm_s24le", "-ar", "96000"}},
      {"float.wav", {"-c:a", "pcm_f32le"}},
      {"vorbis.ogg", {"-c:a", "libvorbis", "-q:a", "6"}},
      {"opus.ogg", {"-c:a", "libopus"}},
      {"lame.mp3", {"-q:a", "2"}},
      {"bare.mp3", {"-q:a", "2", "-write_xing", "0", "-id3v2_version", "0"}},
      {"lossless.flac", {}}};
  double start = 0;
  for (const auto& [name, options] : formats) {
    const Asset asset =
        Must(scene.Upload(Transcoded(folder, Tone(660, 0.6, 44100), name, options)));
    Commit(Edit().SetNode("song", Playing(asset)).Step(1));
    const Stereo heard = Decoded(AudioBefore(view)).Between(start, start + 1);
    start += 1;
    // With no header, an MP3 file does not say how much its encoder put in front.
    EXPECT_LT(heard.Onset(), name == "bare.mp3" ? 0.03 : 0.004) << name;
    EXPECT_NEAR(heard.Between(0.05, 0.59).Level(660), 1, 0.06) << name;
    EXPECT_NEAR(heard.Between(0.55, 0.59).Level(660, 1), 1, 0.1) << name;
    EXPECT_LT(heard.Between(0.66, 1).Rms(), 1e-3) << name;
  }
}

TEST_F(Sounds, ADamagedFileIsRefusedWithItsPlace) {
  const auto commit = [&](const std::string& file) {
    return scene.Commit(Edit().SetNode("song", Playing(Must(scene.Upload(file)))));
  };
  const auto spoiled = [](std::string file) {
    return file.replace(file.size() * 3 / 4, 600, 600, 'x');
  };
  const auto cut = [](const std::string& file) { return file.substr(0, file.size() * 3 / 4); };
  const std::string wav = Tone(660, 4);
  EXPECT_FAILS(commit(cut(wav)), "INVALID_ASSET", "sound.asset");
  EXPECT_FAILS(commit(cut(wav)), "INVALID_ASSET", "chunk at byte 36 should have 384000 bytes");
  const std::string ogg = Transcoded(folder, wav, "a.ogg", {"-c:a", "libopus"});
  const std::string page = "page at byte " + std::to_string(ogg.rfind("OggS", ogg.size() * 3 / 4));
  EXPECT_FAILS(commit(spoiled(ogg)), "INVALID_ASSET", page + " is damaged");
  EXPECT_FAILS(commit(cut(ogg)), "INVALID_ASSET", "cut short, at the Ogg " + page);
  const std::string mp3 = Transcoded(folder, wav, "a.mp3");
  EXPECT_FAILS(commit(spoiled(mp3)), "INVALID_ASSET", "MP3 frame at byte 24");
  EXPECT_FAILS(commit(cut(mp3)), "INVALID_ASSET", "of its 4.000 seconds");
  EXPECT_FAILS(commit(spoiled(Transcoded(folder, wav, "a.flac"))), "INVALID_ASSET", "after 2.");
  EXPECT_FAILS(commit(Transcoded(folder, wav, "six.wav", {"-ac", "6"})), "INVALID_ASSET",
               "6 channels");
  EXPECT_FAILS(commit(WavOf({})), "INVALID_ASSET", "no samples");
  EXPECT_FAILS(commit(FourColorPng()), "INVALID_ASSET", "does not start as a WAV");
  EXPECT_EQ(Must(scene.Info()).nodes, 0);
  EXPECT_OK(commit(mp3 + "TAG" + std::string(125, ' ')));
  const std::string tag = std::string("ID3\4\0\0\0\0\1\2", 10) + std::string(130, '\0');
  EXPECT_OK(commit(tag + Transcoded(folder, wav, "a.flac")));
  EXPECT_OK(commit(Transcoded(folder, wav, "packed.wav", {"-c:a", "libmp3lame"})));
}

TEST_F(Sounds, TheSameStepsGiveTheSamePacketsAndOnlyToViewsThatAsk) {
  Load(SourcePath("client-sdk/examples/scenes/sound.json"));
  Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  View first = ListenTo(scene);
  View second = ListenTo(scene);
  View muffled =
      ListenTo(scene, {.stream = SoundOnRequest({.buses = {{"master", {.lowpass = 300}}}})});
  View deaf = ListenTo(scene, {.stream = {.on_request = true}});
  for (int i = 0; i < 3; ++i) {
    Step(0.5);
    const std::vector<AudioPacket> packets = AudioBefore(first);
    EXPECT_EQ(packets.size(), 50);
    EXPECT_TRUE(AudioBefore(second) == packets);
    EXPECT_LT(Decoded(AudioBefore(muffled)).Rms(), 0.7 * Decoded(packets).Rms());
    EXPECT_TRUE(AudioBefore(deaf).empty());
  }
  Step(60);
  EXPECT_EQ(AudioBefore(first).size(), 300) << "the end of a long step";
  Must(first.Update({.stream = SoundOnRequest({.buses = {{"", {}}}})}));
  EXPECT_FAILS(first.Next(), "INVALID_VALUE", "stream.audio.buses");
}

TEST_F(Sounds, AViewHasItsCamerasBusesAndAVisitorKeepsAHiddenCamerasLayers) {
  Node secret = Playing(Must(scene.Upload(Tone(2000))), true);
  secret.layers = 2;
  Commit(Edit()
             .SetNode("song", Playing(Must(scene.Upload(Tone(500))), true))
             .SetNode("secret", secret)
             .SetNode("eye", {.camera = Camera{.layer_mask = 1}}));
  View view = ListenTo(scene, {.shot = {.as_visitor = true}, .stream = SoundOnRequest()});
  double now = 0;
  const auto song_after = [&](const Node& eye) {
    Commit(Edit().SetNode("eye", eye).Step(0.3));
    now += 0.3;
    const Stereo heard = Decoded(AudioBefore(view)).Between(now - 0.15, now - 0.05);
    EXPECT_LT(heard.Level(2000), 0.01) << now;
    return heard.Level(500);
  };
  EXPECT_NEAR(song_after({.camera = Camera{.buses = {{"master", {.volume = 0.5}}}}}), 0.5, 0.03);
  EXPECT_NEAR(song_after({.visible = false}), 1, 0.05) << "the scene is framed automatically";
}

TEST_F(Sounds, ALiveViewHearsASceneWhosePictureStandsStill) {
  Commit(Edit().SetScene({.clock = ClockMode::kRealtime}));
  View view = ListenTo(scene, {.stream = {.audio = AudioSettings{}}});
  EXPECT_TRUE(absl::IsDeadlineExceeded(view.NextAudio(std::chrono::milliseconds(100)).status()));
  const Position start =
      Commit(Edit().SetNode("song", Playing(Must(scene.Upload(Tone(500))), true)));
  std::vector<AudioPacket> packets;
  while (packets.size() < 100) packets.push_back(Must(view.NextAudio()));
  EXPECT_GT(packets.front().time, static_cast<int64_t>(start.tick) * 800 - 800);
  const double end = packets.back().seconds();
  EXPECT_NEAR(Decoded(packets).Between(end - 0.05, end).Level(500), 1, 0.3);

  const auto goes_silent = [&] {
    return Eventually([&] {
      while (view.NextAudio(std::chrono::milliseconds(0)).ok()) continue;
      return !view.NextAudio(std::chrono::milliseconds(200)).ok();
    });
  };
  Must(view.Update({.stream = StreamSettings{.paused = true, .audio = AudioSettings{}}}));
  EXPECT_TRUE(goes_silent());
  while (view.waiting() > 0) Must(view.Next());
  Must(view.Update({.stream = StreamSettings{.audio = AudioSettings{}}}));
  EXPECT_OK(view.NextAudio());
  Commit(Edit().DeleteNode("song"));
  EXPECT_TRUE(goes_silent());
}

TEST_F(Sounds, ARecordingHasItsSoundAtTheRightTime) {
  EXPECT_EQ(SoundOfVideo({"--seconds", "0.2"}).frames(), 0) << "a silent scene has no track";
  // Silent but for a tone from 0.5 to 0.7 seconds, and again from 0.9.
  std::string file = Tone(1000);
  file.replace(44, 48000, 48000, '\0').replace(44 + 67200, 19200, 19200, '\0');
  const Asset asset = Must(scene.Upload(file));
  Commit(Edit().SetNode("song", Playing(asset)));
  const Stereo heard = SoundOfVideo({"--seconds", "1", "--fps", "10"});
  EXPECT_EQ(heard.frames(), 48000);
  EXPECT_NEAR(heard.Onset(), 0.5, 0.006);
  EXPECT_LT(heard.Between(0.73, 0.88).Rms(), 1e-3);
  EXPECT_NEAR(heard.Between(0.92, 0.98).Level(1000), 1, 0.05);
  Commit(Edit().SetNode("song", Playing(asset, true)));
  EXPECT_EQ(SoundOfVideo({"--seconds", "1", "--fps", "5", "--mute"}).frames(), 0);
  Commit(Edit().SetScene({.clock = ClockMode::kRealtime}));
  EXPECT_GT(SoundOfVideo({"--seconds", "2"}).Rms(), 0.03) << "though the picture stands still";
}

TEST_F(Sounds, TheDesktopViewerPlaysThem) {
  Commit(Edit()
             .SetScene({.clock = ClockMode::kRealtime})
             .SetNode("song", Playing(Must(scene.Upload(Tone(500))), true)));
  const Process viewer(
      {{Program("scenecast-viewer"), "--server", server.address(), "--size", "64x64"},
       {"SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=disk",
        "SDL_DISKAUDIOFILE=" + folder.Write("card.raw", "")}});
  EXPECT_TRUE(Eventually([&] {
    const Stereo played = StereoOfFloats(folder.Read("card.raw"));
    const double end = static_cast<double>(played.frames()) / 48000;
    return end > 0.1 && std::abs(played.Between(end - 0.04, end).Level(500, 1) - 1) < 0.05;
  })) << viewer.Log();
}

using StoredSounds = RestartableServerTest;

TEST_F(StoredSounds, GoOnAfterARestartAndAreReplayedFromHistory) {
  const RemoteScene scene = Enter();
  Must(scene.Commit(Edit().SetScene({.clock = ClockMode::kManual}).Step(0.5)));
  const Asset asset = Must(scene.Upload(Transcoded(folder, Tone(660), "a.ogg")));
  Must(scene.Commit(Edit().SetNode("song", Playing(asset)).Step(0.5)));
  Restart(SIGKILL);
  View view = ListenTo(scene);
  Must(scene.Commit(Edit().Step(1)));
  const Stereo rest = Decoded(AudioBefore(view));
  EXPECT_NEAR(rest.Between(1.05, 1.49).Level(660), 1, 0.06);
  EXPECT_LT(rest.Between(1.53, 2).Rms(), 1e-3);

  Must(scene.Commit(Edit().DeleteNode("song")));
  RunCli(server.address(), {"record", "test", "-o", "past.mp4", "--size", "32x32", "--from", "0"},
         folder.path());
  const Stereo past = StereoOfFloats(
      test::Run({{"ffmpeg", "-i", folder.path() / "past.mp4", "-f", "f32le", "-"}}).out);
  EXPECT_NEAR(past.Onset(), 0.5, 0.02);
  EXPECT_NEAR(past.Between(0.55, 1.45).Level(660), 1, 0.06);
}

using FleetSounds = FleetTest;

TEST_F(FleetSounds, AFollowerSendsWhatTheOwnerDoes) {
  ASSERT_OK(fleet->StartAll());
  const Scratch folder;
  const RemoteScene scene = Enter(0);
  Must(scene.Commit(Edit().SetScene({.clock = ClockMode::kManual})));
  View owner = ListenTo(scene);
  View follower = ListenTo(Enter(1), {.stream = SoundOnRequest(), .replica = 1});
  const Asset asset = Must(scene.Upload(Transcoded(folder, Tone(660), "a.mp3")));
  const Position end =
      Must(scene.Commit(Edit().SetNode("song", Playing(asset)).Step(0.5))).position;
  const std::vector<AudioPacket> packets = AudioBefore(owner);
  EXPECT_EQ(packets.size(), 50);
  EXPECT_TRUE(AudioBefore(follower, {.min_position = end}) == packets);
}

}  // namespace
}  // namespace scenecast::test
