#include "tests/bench/assets.h"

#include <fstream>
#include <future>

#include <scenecast/scenecast.h>

#include "tests/bench/figures.h"
#include "tests/bench/other_view.h"
#include "tests/bench/usage.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

// From the first byte of its upload to its first picture. That is taken from below, where every
// face is culled, since a software rasteriser holds about 80 MB of any model's faces while it draws
// them.
absl::StatusOr<double> Import(const Client& client, const std::string& name,
                              const std::string& file) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(name));
  const Instant start = SteadyNow();
  ASSIGN_OR_RETURN(const Asset asset, scene.Upload(file));
  RETURN_IF_ERROR(scene.Commit(Edit().SetNode("model", {.model = Model{asset}})).status());
  RETURN_IF_ERROR(
      scene.Render({.shot = {64, 64, FreeCamera{.position = {0, -4, 0}, .look_at = {0, 0, 0}}}})
          .status());
  return MillisecondsSince(start);
}

struct Samples {
  std::vector<double> milliseconds;
  std::vector<double> peaks;
  // Between the other view's frames.
  std::vector<double> usual;
  std::vector<double> importing;
};

// On a server that is otherwise idle, and has drawn a small one before.
absl::Status MeasureAlone(const AssetOptions& options, const std::string& file, Samples& samples) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  RETURN_IF_ERROR(Import(client, "first", test::GridGltf(40, -1).Glb()).status());
  // The worker that drew that one draws the next. A spare that starts meanwhile is left out.
  const std::vector<int> processes = ProcessesOf(server);
  const double before = Megabytes(processes, "status", "VmRSS:");
  // This starts the peak anew.
  for (const int process : processes)
    std::ofstream("/proc/" + std::to_string(process) + "/clear_refs") << 5;
  ASSIGN_OR_RETURN(samples.milliseconds.emplace_back(), Import(client, "model", file));
  samples.peaks.push_back(Megabytes(processes, "status", "VmHWM:") - before);
  return absl::OkStatus();
}

absl::Status MeasureBeside(const AssetOptions& options, const std::string& file, Samples& samples) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  RETURN_IF_ERROR(Import(client, "first", test::GridGltf(40, -1).Glb()).status());
  ASSIGN_OR_RETURN(View view, ViewSpinningBox(client));
  std::vector<double> intervals;
  for (int i = 0; i < 45; ++i)
    RETURN_IF_ERROR(AddFrameInterval(view, i < 5 ? intervals : samples.usual));

  auto import = std::async(std::launch::async, Import, client, "model", std::cref(file));
  intervals.clear();
  while (intervals.size() < 2 || import.wait_for(Seconds(0)) != std::future_status::ready)
    RETURN_IF_ERROR(AddFrameInterval(view, intervals));
  samples.importing.insert(samples.importing.end(), intervals.begin(), intervals.end());
  return import.get().status();
}

absl::StatusOr<Json> MeasureImport(const AssetOptions& options, double triangles) {
  const double side = std::round(std::sqrt(triangles / 2));
  const std::string file = test::GridGltf(static_cast<uint32_t>(side)).Glb();
  // Positions, normals, tangents, texture coordinates and indices.
  const double decoded = (48 * (side + 1) * (side + 1) + 24 * side * side) / 1e6;
  Samples samples;
  for (int round = 0; round < options.rounds; ++round) {
    RETURN_IF_ERROR(MeasureAlone(options, file, samples));
    RETURN_IF_ERROR(MeasureBeside(options, file, samples));
  }
  const double usual = Percentile(samples.usual, 0.99);
  const double importing = Percentile(samples.importing, 0.99);
  return Json{{"triangles", std::lround(2 * side * side)},
              {"file_mb", Rounded(static_cast<double>(file.size()) / 1e6)},
              {"decoded_mb", Rounded(decoded)},
              {"import_ms", Rounded(Median(samples.milliseconds))},
              {"peak_mb", Rounded(Median(samples.peaks))},
              {"peak_over_decoded", Rounded(Median(samples.peaks) / decoded)},
              {"other_view_usual_p99_ms", Rounded(usual)},
              {"other_view_p99_ms", Rounded(importing)},
              {"other_view_p99_over_usual", Rounded(importing / usual)},
              {"other_view_frames", samples.importing.size()}};
}

}  // namespace

absl::StatusOr<Json> MeasureAssets(const AssetOptions& options) {
  Json figures;
  ASSIGN_OR_RETURN(figures["small"], MeasureImport(options, options.triangles / 10.0));
  ASSIGN_OR_RETURN(figures["large"], MeasureImport(options, options.triangles));
  const auto growth = [&](const char* key) {
    return Rounded(figures["large"][key].get<double>() / figures["small"][key].get<double>());
  };
  figures["time_large_over_small"] = growth("import_ms");
  figures["peak_large_over_small"] = growth("peak_mb");
  return figures;
}

}  // namespace scenecast::bench
