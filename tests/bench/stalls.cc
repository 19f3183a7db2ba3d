#include "tests/bench/stalls.h"

#include <future>
#include <thread>

#include <nlohmann/json.hpp>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using namespace std::chrono_literals;

absl::StatusOr<nlohmann::ordered_json> MeasureServer(const StallOptions& options, bool full_redraw,
                                                     const std::string& upload) {
  ASSIGN_OR_RETURN(ServedBoxes boxes, ServedBoxes::Start(options.device, full_redraw));
  int step = 0;
  // The usual edit comes as a drag's do, soon after the last one's picture.
  const auto time_edit = [&](std::vector<double>& times, std::chrono::milliseconds pause = 10ms) {
    std::this_thread::sleep_for(pause);
    const absl::StatusOr<ServedBoxes::Shown> shown = boxes.Show(MoveOf(++step));
    if (shown.ok()) times.push_back(shown->total_ms);
    return shown.status();
  };
  std::vector<double> usual;
  std::vector<double> paused;
  std::vector<double> uploading;
  for (int i = 0; i < options.pauses; ++i) {
    for (int edit = 0; edit < 10; ++edit) RETURN_IF_ERROR(time_edit(usual));
    RETURN_IF_ERROR(time_edit(paused, 2s));
  }

  // The same client sends it, so they share all that a program's calls can share.
  const Instant start = SteadyNow();
  std::future<absl::Status> uploaded =
      std::async(std::launch::async, [&] { return boxes.scene.Upload(upload).status(); });
  do {
    RETURN_IF_ERROR(time_edit(uploading));
  } while (uploaded.wait_for(0s) != std::future_status::ready);
  RETURN_IF_ERROR(uploaded.get());
  return nlohmann::ordered_json{
      {"usual_ms", Rounded(Median(usual))},
      {"after_pause_over_usual", Rounded(Median(paused) / Median(usual))},
      {"during_upload_over_usual", Rounded(Median(uploading) / Median(usual))},
      {"slowest_during_upload_ms", Rounded(Percentile(uploading, 1))},
      {"upload_seconds", Rounded(MillisecondsSince(start) / 1000)}};
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureStalls(const StallOptions& options) {
  const std::string upload(static_cast<size_t>(options.megabytes) * 1'000'000, 'x');
  nlohmann::ordered_json figures{{"megabytes", options.megabytes}};
  ASSIGN_OR_RETURN(figures["changes_only"], MeasureServer(options, /*full_redraw=*/false, upload));
  ASSIGN_OR_RETURN(figures["full_redraw"], MeasureServer(options, /*full_redraw=*/true, upload));
  return figures;
}

}  // namespace scenecast::bench
