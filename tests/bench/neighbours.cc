#include "tests/bench/neighbours.h"

#include <csignal>
#include <future>
#include <thread>

#include <nlohmann/json.hpp>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/usage.h"
#include "tests/support/heavy_loads.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

// Edits of the boxes, each as soon as the last has shown.
class QuietView {
 public:
  explicit QuietView(ServedBoxes& boxes) : boxes_(boxes) {}

  absl::StatusOr<std::vector<double>> TimeWhile(const std::function<bool(size_t frames)>& wanted) {
    std::vector<double> times;
    do {
      ASSIGN_OR_RETURN(const ServedBoxes::Shown shown, boxes_.Show(MoveOf(++step_)));
      times.push_back(shown.total_ms);
    } while (wanted(times.size()));
    return times;
  }

  absl::StatusOr<std::vector<double>> TimeFor(double seconds) {
    return TimeWhile([end = After(SteadyNow(), seconds)](size_t) { return SteadyNow() < end; });
  }

 private:
  ServedBoxes& boxes_;
  int step_ = 0;
};

// A still, or with no size a commit alone. It ends at its deadline, or before.
absl::Status RunLoad(const std::string& address, const test::HeavyLoad& load, int copy,
                     double seconds) {
  ASSIGN_OR_RETURN(
      const Client client,
      Client::Connect(
          {.address = address, .timeout = std::chrono::milliseconds(std::lround(1000 * seconds))}));
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(load.name + std::to_string(copy)));
  ASSIGN_OR_RETURN(const Edit edit, load.edit(scene));
  absl::Status status = scene.Commit(edit).status();
  if (status.ok() && load.shot.width > 1) status = scene.Render({.shot = load.shot}).status();
  return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : status;
}

absl::StatusOr<Json> MeasureBeside(const NeighbourOptions& options, const test::HeavyLoad& load) {
  ASSIGN_OR_RETURN(ServedBoxes boxes, ServedBoxes::Start(options.device, /*full_redraw=*/true));
  QuietView view(boxes);
  RETURN_IF_ERROR(view.TimeFor(options.seconds / 8).status());
  ASSIGN_OR_RETURN(const std::vector<double> usual, view.TimeFor(options.seconds / 8));

  const Instant start = SteadyNow();
  std::vector<std::future<absl::Status>> loads(load.copies);
  for (int i = 0; i < load.copies; ++i)
    loads[i] =
        std::async(std::launch::async, RunLoad, boxes.server.address(), load, i, options.seconds);
  const auto running = [](const auto& one) {
    return one.wait_for(Seconds(0)) != std::future_status::ready;
  };
  ASSIGN_OR_RETURN(const std::vector<double> beside,
                   view.TimeWhile([&](size_t) { return std::ranges::any_of(loads, running); }));
  for (std::future<absl::Status>& one : loads) RETURN_IF_ERROR(one.get());
  const double load_ms = MillisecondsSince(start);

  // Until the server and its workers take less than a tenth of a core.
  const Instant ended = SteadyNow();
  double stops_ms = 0;
  for (double before = CpuMilliseconds(boxes.server); stops_ms < 10'000;
       stops_ms = MillisecondsSince(ended)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const double now = CpuMilliseconds(boxes.server);
    if (std::abs(now - std::exchange(before, now)) < 10) break;
  }
  const double worst = Percentile(beside, 1);
  return Json{{"load_seconds", Rounded(load_ms / 1000)},
              {"usual_ms", Rounded(Median(usual))},
              {"median_ms", Rounded(Median(beside))},
              {"worst_ms", Rounded(worst)},
              {"worst_over_allowed", Rounded(worst / std::max(250.0, 5 * Median(usual)))},
              {"quiet_after_ms", Rounded(stops_ms)}};
}

// The longest that an edit takes to show once every worker has had the signal.
absl::StatusOr<double> MeasureLoss(const NeighbourOptions& options, int signal) {
  ASSIGN_OR_RETURN(ServedBoxes boxes, ServedBoxes::Start(options.device, /*full_redraw=*/true));
  QuietView view(boxes);
  RETURN_IF_ERROR(view.TimeFor(options.seconds / 8).status());
  for (const int worker : test::WorkersOf(boxes.server.pid())) kill(worker, signal);
  ASSIGN_OR_RETURN(const std::vector<double> times,
                   view.TimeWhile([](size_t frames) { return frames < 3; }));
  return Rounded(Percentile(times, 1) / 1000);
}

}  // namespace

absl::StatusOr<Json> MeasureNeighbours(const NeighbourOptions& options) {
  std::vector<test::HeavyLoad> loads = test::HeavyLoads(options.size);
  loads.push_back({"long_step", {1, 1}, [&](const RemoteScene&) {
                     return test::RestlessBodies(160).Step(3600 * options.size);
                   }});
  const auto add_many = [&](const std::string& name, const std::string& like, int copies) {
    test::HeavyLoad load = *std::ranges::find(loads, like, &test::HeavyLoad::name);
    load.name = name;
    load.copies = std::max(2, static_cast<int>(copies * options.size));
    loads.push_back(std::move(load));
  };
  add_many("many_steps", "long_step", 40);
  add_many("many_stills", "blended_quads", 16);
  Json figures = Json::object();
  for (const test::HeavyLoad& load : loads) {
    if (load.name.find(options.only) == std::string::npos) continue;
    ASSIGN_OR_RETURN(figures[load.name], MeasureBeside(options, load));
  }
  for (const auto& [name, signal] :
       {std::pair("workers_killed", SIGKILL), std::pair("workers_frozen", SIGSTOP)}) {
    if (std::string_view(name).find(options.only) == std::string::npos) continue;
    ASSIGN_OR_RETURN(figures[name]["recovery_seconds"], MeasureLoss(options, signal));
  }
  return figures;
}

}  // namespace scenecast::bench
