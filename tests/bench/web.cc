#include "tests/bench/web.h"

#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <scenecast/scenecast.h>
#include <unistd.h>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/lacking.h"
#include "tests/bench/x_screen.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

// Above the picture, in the web viewer.
constexpr int kPageHeaderHeight = 56;
// Long enough for the exact and the sharpened frame of the input before.
constexpr Seconds kRestBetweenInputs(0.9);

// Turns the wheel over a viewer's window, and times how long the screen takes to change.
class WheelTimer {
 public:
  explicit WheelTimer(XScreen& screen) : screen_(screen) {}

  absl::Status Run(int inputs, std::vector<double>& milliseconds) {
    constexpr int kWarmUp = 4;
    // The viewer is up once it answers the wheel.
    absl::StatusOr<double> time = absl::UnknownError("");
    for (int attempt = 0; attempt < 30 && !time.ok(); ++attempt) {
      screen_.MovePointer({640 + attempt % 2, 388});
      time = TimeInput(attempt);
    }
    for (int input = -kWarmUp; input < inputs && time.ok(); ++input) {
      time = TimeInput(input + kWarmUp + 1);
      if (time.ok() && input >= 0) milliseconds.push_back(*time);
    }
    return time.status();
  }

 private:
  std::string ReadRow() { return screen_.ReadRow({140, 520}, 1000); }

  absl::StatusOr<double> TimeInput(int number) {
    // Inputs do not keep time with the screen.
    std::this_thread::sleep_for(kRestBetweenInputs + Seconds(glm::fract(number * 0.618) / 60));
    const std::string before = ReadRow();
    const bool has_a_picture = std::set<char>(before.begin(), before.end()).size() > 20;
    if (!has_a_picture) return absl::UnavailableError("the viewer shows no picture");
    const Instant start = SteadyNow();
    screen_.TurnWheel(number % 2 == 0);
    while (MillisecondsSince(start) < 3000) {
      // Sharpening changes many pixels a little, and a move changes some a lot.
      const auto near = [](char a, char b) {
        return std::abs(static_cast<uint8_t>(a) - static_cast<uint8_t>(b)) < 48;
      };
      if (!std::ranges::equal(before, ReadRow(), near)) return MillisecondsSince(start);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return absl::DeadlineExceededError("the viewer does not answer the wheel");
  }

  XScreen& screen_;
};

absl::StatusOr<nlohmann::ordered_json> MeasureInputs(const WebOptions& options,
                                                     const std::string& server,
                                                     const std::string& url) {
  test::Process xvfb({{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                       fmt::format("1281x{}x24", 721 + kPageHeaderHeight)}});
  const std::string display = ":" + xvfb.ReadLine().value_or("");
  const std::unique_ptr<XScreen> screen = display == ":" ? nullptr : XScreen::Open(display);
  if (screen == nullptr) return absl::UnavailableError("Xvfb did not start: " + xvfb.Log());
  const test::Scratch profile;
  const std::array<std::vector<std::string>, 2> viewers = {
      {{test::Program("scenecast-viewer"), "--server", server, "boxes"},
       ChromiumCommand(url, profile.path())}};
  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * options.rounds; ++turn) {
    test::Process viewer({viewers.at(turn % 2), {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
    const absl::Status timed = WheelTimer(*screen).Run(options.inputs_each, times.at(turn % 2));
    viewer.Signal(SIGTERM);
    const test::Outcome outcome = viewer.Wait();
    if (!timed.ok())
      return absl::Status(timed.code(), std::string(timed.message()) + ": " + outcome.err);
  }
  return nlohmann::ordered_json{
      {"native_ms", Rounded(Median(times[0]))},
      {"browser_ms", Rounded(Median(times[1]))},
      {"browser_over_native", Rounded(Median(times[1]) / Median(times[0]))}};
}

}  // namespace

std::vector<std::string> ChromiumCommand(const std::string& url, const std::string& profile) {
  std::vector<std::string> words = {"chromium",
                                    "--app=" + url,
                                    "--user-data-dir=" + profile,
                                    "--window-position=0,0",
                                    fmt::format("--window-size=1280,{}", 720 + kPageHeaderHeight),
                                    "--no-first-run",
                                    "--test-type",
                                    "--disable-quic",
                                    "--disable-background-networking",
                                    "--disable-component-update",
                                    "--disable-sync",
                                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  return words;
}

absl::StatusOr<nlohmann::ordered_json> MeasureWeb(const WebOptions& options) {
  const std::string script = test::SourcePath("tests/bench/web_page.mjs");
  const std::string lack = std::filesystem::exists(script)
                               ? Lacking({"chromium", "node", "Xvfb"})
                               : "its script is in the checkout, which is not here";
  if (!lack.empty()) return nlohmann::ordered_json{{"skipped", lack}};
  ASSIGN_OR_RETURN(const test::TestServer server,
                   test::StartProcess({"--web", "127.0.0.1:0", "--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene scene, client.OpenScene("boxes"));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(scene.Apply(file).status());
  const std::string url = "http://" + client.info().web_address + "/s/boxes";

  nlohmann::ordered_json figures;
  ASSIGN_OR_RETURN(figures["input_to_screen"], MeasureInputs(options, server.address(), url));
  const test::Outcome page = test::Process({{"node", script, url, std::to_string(options.rounds),
                                             std::to_string(options.minutes)}})
                                 .Wait(std::chrono::minutes(10 + std::llround(options.minutes)));
  if (page.exit_code != 0) return absl::InternalError("the page's script failed: " + page.err);
  figures.update(nlohmann::ordered_json::parse(page.out));
  return figures;
}

}  // namespace scenecast::bench
