#include "tests/bench/peers.h"

#include <csignal>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/lacking.h"
#include "tests/bench/screen_capture.h"
#include "tests/bench/x_window.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

// Each contender makes the same moves: a few to warm up, and then those that count.
struct Round {
  static constexpr int kWarmUp = 3;

  int first = 0;
  int end = 0;
};

struct Results {
  std::vector<double> milliseconds, bytes, squared_errors;
};

absl::Status RunServer(const Round& round, ServedBoxes& boxes, BareBoxes& bare, Results& results) {
  std::vector<Frame> frames;
  for (int step = round.first - Round::kWarmUp; step < round.end; ++step) {
    ASSIGN_OR_RETURN(const ServedBoxes::Shown shown, boxes.Show(MoveOf(step)));
    if (step < round.first) continue;
    results.milliseconds.push_back(shown.total_ms);
    results.bytes.push_back(static_cast<double>(shown.frame.packet().data.size()));
    frames.push_back(shown.frame);
  }
  for (int step = round.first; step < round.end; ++step) {
    RETURN_IF_ERROR(bare.Commit(MoveOf(step)));
    ASSIGN_OR_RETURN(const image::Bitmap exact, bare.Render());
    results.squared_errors.push_back(
        MeanSquaredError(frames[step - round.first].ToImage().rgba, exact.rgba));
  }
  return absl::OkStatus();
}

class ParaView {
 public:
  // Why it cannot run here. Empty once it is ready.
  std::string Start() {
    const std::string script = test::SourcePath("tests/bench/paraview_peer.py");
    if (!std::filesystem::exists(script)) return "its script is in the checkout, which is not here";
    if (std::string lack = Lacking({"pvserver", "pvpython", "Xvfb", "unshare"}); !lack.empty())
      return lack;
    // pvserver listens on every interface, so it gets none but loopback.
    process_.emplace(
        test::Command{{"unshare", "--map-root-user", "--net", "/usr/bin/python3", script}});
    const std::string line = process_->ReadLine(std::chrono::minutes(5)).value_or("it timed out");
    if (!line.starts_with("ready ")) {
      std::string cause = "it did not start: " + line + process_->Log();
      process_.reset();
      return cause;
    }
    version_ = line.substr(6);
    return "";
  }

  absl::Status Run(const Round& round, Results& results) {
    for (int step = round.first - Round::kWarmUp; step < round.end; ++step) {
      process_->Signal(SIGUSR1);
      double milliseconds = 0;
      double bytes = 0;
      if (!(std::istringstream(process_->ReadLine().value_or("")) >> milliseconds >> bytes))
        return absl::UnavailableError("ParaView stopped: " + process_->Log());
      if (step < round.first) continue;
      results.milliseconds.push_back(milliseconds);
      results.bytes.push_back(bytes);
    }
    return absl::OkStatus();
  }

  const std::string& version() const { return version_; }

 private:
  std::optional<test::Process> process_;
  std::string version_;
};

// A program draws in a window, and ffmpeg streams the screen.
class CapturedWindow {
 public:
  // As ParaView's.
  std::string Start() {
    if (std::string lack = Lacking({"Xvfb", "ffmpeg"}); !lack.empty()) return lack;
    screen_.emplace(test::Command{{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                                   fmt::format("{}x{}x24", kFrameSize.width, kFrameSize.height)}});
    display_ = ":" + screen_->ReadLine().value_or("");
    if (display_ != ":") window_ = XWindow::Open(display_, kFrameSize);
    return window_ == nullptr ? "Xvfb did not start: " + screen_->Log() : "";
  }

  // It captures only meanwhile, since that takes the processor whether anything changes or not.
  absl::Status Run(const Round& round, int rate, BareBoxes& bare, Results& results) {
    RETURN_IF_ERROR(bare.Commit(MoveOf(round.first - Round::kWarmUp - 1)));
    ASSIGN_OR_RETURN(image::Bitmap before, bare.Render());
    window_->Show(before);
    ScreenCapture capture(display_, rate);
    RETURN_IF_ERROR(capture.Next().status());
    for (int step = round.first - Round::kWarmUp; step < round.end; ++step) {
      // Edits do not keep time with the capture.
      std::this_thread::sleep_for(Seconds(glm::fract(step * 0.618) / rate));
      const Instant start = SteadyNow();
      RETURN_IF_ERROR(bare.Commit(MoveOf(step)));
      ASSIGN_OR_RETURN(image::Bitmap after, bare.Render());
      window_->Show(after);
      ASSIGN_OR_RETURN(const Instant seen, Await(before, after, start, capture));
      if (step >= round.first) results.milliseconds.push_back(Seconds(seen - start).count() * 1000);
      before = std::move(after);
    }
    return absl::OkStatus();
  }

 private:
  static double LumaAt(const image::Bitmap& picture, size_t pixel) {
    const uint8_t* rgb = &picture.rgba[4 * pixel];
    return 16 + (0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2]) * 219 / 255;
  }

  // When the first frame was decoded that is nearer to the new picture, where the two differ.
  static absl::StatusOr<Instant> Await(const image::Bitmap& before, const image::Bitmap& after,
                                       Instant start, ScreenCapture& capture) {
    std::vector<size_t> changed;
    for (size_t pixel = 0; pixel < after.size.pixels(); pixel += 61) {
      if (LumaAt(before, pixel) != LumaAt(after, pixel)) changed.push_back(pixel);
    }
    while (MillisecondsSince(start) < 10'000) {
      ASSIGN_OR_RETURN(const ScreenCapture::Decoded decoded, capture.Next());
      const YuvPlanes planes = *decoded.frame.yuv();
      double nearer = 0;
      for (const size_t pixel : changed) {
        const uint8_t luma =
            planes.data[0][pixel / kFrameSize.width * planes.stride[0] + pixel % kFrameSize.width];
        nearer += std::abs(luma - LumaAt(before, pixel)) - std::abs(luma - LumaAt(after, pixel));
      }
      if (nearer > 0 && decoded.at > start) return decoded.at;
    }
    return absl::DeadlineExceededError("the captured screen does not show the edit");
  }

  std::optional<test::Process> screen_;
  std::string display_;
  std::unique_ptr<XWindow> window_;
};

}  // namespace

absl::StatusOr<Json> MeasurePeers(const PeerOptions& options) {
  ASSIGN_OR_RETURN(ServedBoxes usual, ServedBoxes::Start(options.device, /*full_redraw=*/false));
  ASSIGN_OR_RETURN(ServedBoxes full, ServedBoxes::Start(options.device, /*full_redraw=*/true));
  BareBoxes bare;
  RETURN_IF_ERROR(bare.Start(options.device));
  ParaView paraview;
  CapturedWindow window;
  const std::string no_paraview = paraview.Start();
  const std::string no_window = window.Start();

  std::map<std::string, Results> results;
  for (int i = 0; i < options.rounds; ++i) {
    const int first = i * (Round::kWarmUp + options.edits_each) + Round::kWarmUp;
    const Round round{first, first + options.edits_each};
    RETURN_IF_ERROR(RunServer(round, usual, bare, results["changes_only"]));
    RETURN_IF_ERROR(RunServer(round, full, bare, results["full_redraw"]));
    if (no_paraview.empty()) RETURN_IF_ERROR(paraview.Run(round, results["paraview"]));
    if (!no_window.empty()) continue;
    for (const int rate : {30, 60})
      RETURN_IF_ERROR(window.Run(round, rate, bare, results[std::to_string(rate)]));
  }

  const auto median = [&](const std::string& name) { return Median(results[name].milliseconds); };
  const auto bytes = [&](const std::string& name) { return Mean(results[name].bytes); };
  Json figures{{"paraview", {{"skipped", no_paraview}}},
               {"captured_window", {{"skipped", no_window}}}};
  if (no_paraview.empty()) {
    figures["paraview"] = {{"version", paraview.version()},
                           {"edit_to_pixel_ms", Rounded(median("paraview"))},
                           {"bytes_per_frame", std::llround(bytes("paraview"))}};
  }
  if (no_window.empty()) {
    figures["captured_window"] = {{"edit_to_pixel_ms_at_30_fps", Rounded(median("30"))},
                                  {"edit_to_pixel_ms_at_60_fps", Rounded(median("60"))}};
  }
  for (const char* name : {"changes_only", "full_redraw"}) {
    Json& ours = figures[name] = {{"edit_to_pixel_ms", Rounded(median(name))},
                                  {"bytes_per_frame", std::llround(bytes(name))},
                                  {"psnr_db", Rounded(Decibels(results[name].squared_errors))}};
    // ParaView always draws everything. Its frames are lossless, so bytes do not compare.
    if (no_paraview.empty() && std::string_view(name) == "full_redraw")
      ours["faster_than_paraview"] = Rounded(median("paraview") / median(name));
    if (no_window.empty())
      ours["faster_than_captured_window"] =
          Rounded(std::min(median("30"), median("60")) / median(name));
  }
  return figures;
}

}  // namespace scenecast::bench
