#include "tests/bench/sound.h"

#include <csignal>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <scenecast/scenecast.h>
#include <scenecast/wav.h>

#include "tests/bench/figures.h"
#include "tests/bench/lacking.h"
#include "tests/bench/usage.h"
#include "tests/bench/web.h"
#include "tests/bench/x_screen.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

// In radians a sample. No whole number of its waves fits a packet, so a lost packet breaks it.
constexpr double kHumStep = glm::two_pi<double>() * 333 / AudioPacket::kRate;

// One second. The left channel hums throughout, and the right one beeps at the start.
std::string HumAndBeep() {
  std::vector<float> samples;
  for (int i = 0; i < AudioPacket::kRate; ++i) {
    samples.push_back(static_cast<float>(0.25 * std::sin(kHumStep * i)));
    samples.push_back(i < 4800 ? static_cast<float>(0.25 * std::sin(2 * kHumStep * i)) : 0);
  }
  return WavOf(samples, AudioPacket::kRate, 2);
}

// The picture stands still, so all of the time is the sound's.
absl::StatusOr<double> PercentOfACoreToMix(const test::TestServer& server, const Client& client,
                                           int sounds, double seconds) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.OpenScene(fmt::format("mix-{}", sounds)));
  ASSIGN_OR_RETURN(const Asset asset, scene.Upload(HumAndBeep()));
  Edit edit;
  edit.SetNode("camera", {.camera = Camera{}}).SetNode("hall", {.reverb_zone = ReverbZone{}});
  for (int i = 0; i < sounds; ++i) {
    edit.SetNode(std::to_string(i),
                 {.position = glm::dvec3(std::cos(i), 0, std::sin(i)) * (2.0 + i),
                  .sound = Sound{.asset = asset, .loop = true, .speed = 0.9 + 0.01 * (i % 7)}});
  }
  RETURN_IF_ERROR(scene.Commit(edit).status());
  ASSIGN_OR_RETURN(View view, scene.OpenView({{16, 16}, {.audio = AudioSettings{}}}));
  RETURN_IF_ERROR(view.Next().status());
  while (view.Next(std::chrono::milliseconds(500)).ok()) continue;
  const double before = CpuMilliseconds(server);
  const Instant start = SteadyNow();
  std::this_thread::sleep_for(Seconds(seconds));
  return Rounded(100 * (CpuMilliseconds(server) - before) / MillisecondsSince(start));
}

// The whole picture turns white as each beep starts, also for a camera that has zoomed a little.
Edit FlashAndBeep(const Asset& asset) {
  Edit edit;
  edit.SetScene({.environment = Environment{.background = Rgb(0)}})
      .SetMaterial("white", {.unlit = true})
      .SetNode("camera", {.camera = Camera{}})
      .SetNode("flash", {.mesh = Mesh{Box{{200, 200, 1}}, "white"},
                         .motion = Motion{{{.times = {0, 0.3F, 1},
                                            .positions = {0, 0, -40, 0, 0, 40, 0, 0, 40},
                                            .interpolation = Interpolation::kStepped}}},
                         .sound = Sound{.asset = asset, .loop = true, .spatial = false}});
  return edit;
}

// Follows the file to which parec writes what the sound card plays.
class BeepListener {
 public:
  explicit BeepListener(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    file_.seekg(0, std::ios::end);
    file_.seekg(file_.tellg() / kFrameBytes * kFrameBytes);
  }

  // Gaps and jumps in the hum.
  int breaks() const { return breaks_; }

  // Whether a beep has started since the last call.
  bool HearsBeep() {
    bool started = false;
    std::array<float, 2> frame{};
    for (; file_.read(reinterpret_cast<char*>(frame.data()), kFrameBytes); ++frames_) {
      if (std::abs(frame[1]) > 0.1)
        started |= frames_ - std::exchange(last_beep_, frames_) > AudioPacket::kRate / 2;
      // Each sample of a sine wave follows from the two before it.
      if (frames_ > 2 && std::abs(frame[0] - 2 * std::cos(kHumStep) * hum_[0] + hum_[1]) > 0.02)
        breaks_ += frames_ - std::exchange(last_break_, frames_) > AudioPacket::kRate / 20 ? 1 : 0;
      hum_ = {frame[0], hum_[0]};
    }
    file_.clear();
    file_.seekg(-file_.gcount(), std::ios::cur);
    return started;
  }

 private:
  static constexpr std::streamsize kFrameBytes = 2 * sizeof(float);

  std::ifstream file_;
  int64_t frames_ = 0;
  int64_t last_beep_ = 0;
  int64_t last_break_ = 0;
  std::array<float, 2> hum_{};
  int breaks_ = 0;
};

struct FlashesAndBeeps {
  Instant start = SteadyNow();
  // In milliseconds since then.
  std::vector<double> flashes;
  std::vector<double> beeps;
  int breaks = 0;
};

// A scene, and the screen and the sound card on which a viewer plays it.
struct FlashOutputs {
  const RemoteScene& scene;
  uint64_t first_flash_tick = 0;
  XScreen& screen;
  std::filesystem::path card;
};

// When the scene's clock was at `tick`, had it always run. It runs only while it is viewed.
absl::StatusOr<Instant> InstantOfTick(const RemoteScene& scene, uint64_t tick) {
  // An answer can be late but not early, so the earliest is the best.
  Instant earliest = Instant::max();
  for (const Instant start = SteadyNow(); MillisecondsSince(start) < 200;) {
    ASSIGN_OR_RETURN(const SceneInfo info, scene.Info());
    const Seconds since(static_cast<double>(info.position.tick - tick) / 60);
    earliest = std::min(earliest, SteadyNow() - std::chrono::round<Instant::duration>(since));
  }
  return earliest;
}

// To steer, it turns the wheel to and fro, 20 times a second.
FlashesAndBeeps WatchAndListen(const FlashOutputs& outputs, double seconds, bool steers) {
  FlashesAndBeeps noted;
  BeepListener listener(outputs.card);
  bool was_white = true;
  int turns = 0;
  for (const Instant start = noted.start;
       MillisecondsSince(start) < 1000 * seconds || turns % 2 != 0;) {
    if (steers && MillisecondsSince(start) > 50 * turns) outputs.screen.TurnWheel(++turns % 2 == 0);
    const bool white = static_cast<uint8_t>(outputs.screen.ReadRow({640, 520}, 1).at(1)) > 200;
    if (!std::exchange(was_white, white) && white)
      noted.flashes.push_back(MillisecondsSince(start));
    if (listener.HearsBeep()) noted.beeps.push_back(MillisecondsSince(start));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  noted.breaks = listener.breaks();
  return noted;
}

absl::StatusOr<nlohmann::ordered_json> OffsetOfViewer(const FlashOutputs& outputs, double seconds,
                                                      bool steers) {
  for (int heard = 0, attempt = 0; heard < 2; ++attempt) {
    if (attempt == 30) return absl::UnavailableError("the viewer plays nothing");
    heard += WatchAndListen(outputs, 1.5, steers).beeps.empty() ? 0 : 1;
  }
  const FlashesAndBeeps noted = WatchAndListen(outputs, seconds + 2, steers);
  ASSIGN_OR_RETURN(const Instant first_due, InstantOfTick(outputs.scene, outputs.first_flash_tick));
  std::vector<double> offsets;
  std::vector<double> sizes;
  std::vector<double> delays;
  for (const double flash : noted.flashes) {
    delays.push_back(std::fmod(1000 * Seconds(noted.start - first_due).count() + flash, 1000));
    for (const double beep : noted.beeps) {
      if (std::abs(beep - flash) >= 500) continue;
      offsets.push_back(beep - flash);
      sizes.push_back(std::abs(beep - flash));
    }
  }
  if (offsets.empty()) return absl::UnavailableError("no beep came with a flash");
  return nlohmann::ordered_json{{"beeps", offsets.size()},
                                {"median_after_picture_ms", Rounded(Median(offsets))},
                                {"p95_from_picture_ms", Rounded(Percentile(sizes, 0.95))},
                                {"picture_after_clock_ms", Rounded(Median(delays))},
                                {"breaks", noted.breaks}};
}

absl::StatusOr<nlohmann::ordered_json> OffsetsInEachCase(const FlashOutputs& outputs,
                                                         double seconds) {
  nlohmann::ordered_json figures;
  ASSIGN_OR_RETURN(figures["watching"], OffsetOfViewer(outputs, seconds, /*steers=*/false));
  outputs.screen.MovePointer({640, 388});
  ASSIGN_OR_RETURN(figures["steering"], OffsetOfViewer(outputs, seconds, /*steers=*/true));
  std::vector<std::jthread> spinners(std::thread::hardware_concurrency());
  for (std::jthread& spinner : spinners) {
    spinner = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) continue;
    });
  }
  ASSIGN_OR_RETURN(figures["steering_busy"], OffsetOfViewer(outputs, seconds, /*steers=*/true));
  return figures;
}

absl::StatusOr<nlohmann::ordered_json> OffsetsOfViewers(const test::TestServer& server,
                                                        const Client& client, double seconds) {
  if (const std::string lack = Lacking({"chromium", "Xvfb", "pulseaudio", "parec"}); !lack.empty())
    return nlohmann::ordered_json{{"skipped", lack}};
  ASSIGN_OR_RETURN(const RemoteScene scene, client.OpenScene("flash"));
  ASSIGN_OR_RETURN(const Asset asset, scene.Upload(HumAndBeep()));
  ASSIGN_OR_RETURN(const CommitResponse committed, scene.Commit(FlashAndBeep(asset)));

  test::Process xvfb(
      {{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1281x777x24"}});
  const std::string display = ":" + xvfb.ReadLine().value_or("");
  const std::unique_ptr<XScreen> screen = display == ":" ? nullptr : XScreen::Open(display);
  if (screen == nullptr) return absl::UnavailableError("Xvfb did not start: " + xvfb.Log());
  const test::Scratch folder;
  const std::string socket = folder.path() / "card";
  const std::vector<std::string> environment = {"DISPLAY=" + display,
                                                "WAYLAND_DISPLAY",
                                                "SDL_AUDIODRIVER=pulseaudio",
                                                "PULSE_SERVER=unix:" + socket,
                                                "DBUS_SESSION_BUS_ADDRESS=disabled:",
                                                "HOME=" + folder.path().string(),
                                                "XDG_RUNTIME_DIR=" + folder.path().string()};
  // A sound server of our own, whose only card plays to nowhere.
  const test::Process pulse(
      {{"pulseaudio", "-n", "--exit-idle-time=-1", "--realtime=no", "--high-priority=no",
        "--load=module-null-sink format=float32le rate=48000 norewinds=1",
        "--load=module-native-protocol-unix auth-anonymous=1 socket=" + socket},
       environment});
  for (const Instant start = SteadyNow(); !std::filesystem::exists(socket);) {
    if (MillisecondsSince(start) > 30'000)
      return absl::UnavailableError("PulseAudio did not start: " + pulse.Log());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const std::string card = folder.Write("card.raw", "");
  const test::Process recorder(
      {{"/bin/sh", "-c",
        "exec parec -d null.monitor --format=float32le --rate=48000 --latency-msec=4 > \"$0\"",
        card},
       environment});

  std::vector<std::string> browser = ChromiumCommand(
      "http://" + client.info().web_address + "/s/flash", folder.path() / "profile");
  browser.emplace_back("--autoplay-policy=no-user-gesture-required");
  nlohmann::ordered_json figures;
  for (const auto& [name, words] : std::map<std::string, std::vector<std::string>>{
           {"browser", browser},
           {"native",
            {test::Program("scenecast-viewer"), "--server", server.address(), "flash"}}}) {
    test::Process viewer({words, environment});
    const auto offset = OffsetsInEachCase({scene, committed.position.tick, *screen, card}, seconds);
    viewer.Signal(SIGTERM);
    const test::Outcome outcome = viewer.Wait();
    if (!offset.ok())
      return absl::UnavailableError(std::string(offset.status().message()) + ": " + outcome.err);
    figures[name] = *offset;
  }
  return figures;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureSound(const SoundOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server,
                   test::StartProcess({"--web", "127.0.0.1:0", "--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({server.address()}));
  nlohmann::ordered_json figures;
  for (const int sounds : {0, 1, 64, 1024}) {
    ASSIGN_OR_RETURN(figures["percent_of_a_core"][fmt::format("{}_sounds", sounds)],
                     PercentOfACoreToMix(server, client, sounds, options.seconds / 4));
  }
  ASSIGN_OR_RETURN(figures["offset"], OffsetsOfViewers(server, client, options.seconds));
  return figures;
}

}  // namespace scenecast::bench
