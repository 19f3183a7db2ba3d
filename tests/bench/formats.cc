#include "tests/bench/formats.h"

#include <future>

#include <scenecast/scenecast.h>

#include "tests/bench/figures.h"
#include "tests/bench/other_view.h"
#include "tests/bench/usage.h"
#include "tests/support/model_files.h"
#include "tests/support/programs.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

struct ImportCosts {
  std::vector<double> milliseconds;
  std::vector<double> megabytes;
  // Between another view's frames.
  std::vector<double> usual;
  std::vector<double> importing;
};

absl::Status CommitFile(const Client& client, const std::string& name, const std::string& file) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(name));
  ASSIGN_OR_RETURN(const Asset asset, scene.Upload(file));
  return scene.Commit(Edit().SetNode("model", {.model = Model{asset}})).status();
}

// The memory is what the server's peak rises by, and the converter's own peak.
absl::Status MeasureIdleImport(const FormatOptions& options, const std::string& file,
                               ImportCosts& costs) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  const double before = Megabytes({server.pid()}, "status", "VmRSS:");
  const Instant start = SteadyNow();
  auto import = std::async(std::launch::async, CommitFile, client, "model", std::cref(file));
  double converter = 0;
  while (import.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
    converter = std::max(converter, Megabytes(test::ChildrenOf(server.pid(), "scenecast-convert"),
                                              "status", "VmHWM:"));
  costs.milliseconds.push_back(MillisecondsSince(start));
  costs.megabytes.push_back(Megabytes({server.pid()}, "status", "VmHWM:") - before + converter);
  return import.get();
}

absl::Status MeasureViewedImport(const FormatOptions& options, const std::string& file,
                                 ImportCosts& costs) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(View view, ViewSpinningBox(client));
  std::vector<double> first;
  for (int i = 0; i < 45; ++i) RETURN_IF_ERROR(AddFrameInterval(view, i < 5 ? first : costs.usual));
  auto import = std::async(std::launch::async, CommitFile, client, "model", std::cref(file));
  do {
    RETURN_IF_ERROR(AddFrameInterval(view, costs.importing));
  } while (import.wait_for(Seconds(0)) != std::future_status::ready);
  return import.get();
}

absl::StatusOr<nlohmann::ordered_json> MeasureFormat(const FormatOptions& options,
                                                     const std::string& format) {
  // The grid has half as many vertices as triangles.
  const double triangles = options.triangles * (format == "step"     ? 0.01
                                                : format == "points" ? 2
                                                                     : 1);
  std::array<ImportCosts, 2> costs;
  std::array<std::string, 2> files;
  for (const size_t large : {0, 1})
    files.at(large) = test::GridFile(
        format, std::max(1L, std::lround(std::sqrt(triangles / (large == 1 ? 2 : 20)))));
  for (int round = 0; round < options.rounds; ++round) {
    for (const size_t large : {0, 1})
      RETURN_IF_ERROR(MeasureIdleImport(options, files.at(large), costs.at(large)));
    RETURN_IF_ERROR(MeasureViewedImport(options, files[1], costs[1]));
  }
  const auto& [small, large] = costs;
  return nlohmann::ordered_json{
      {"import_ms", Rounded(Median(large.milliseconds))},
      {"peak_mb", Rounded(Median(large.megabytes))},
      {"time_large_over_small", Rounded(Median(large.milliseconds) / Median(small.milliseconds))},
      {"peak_large_over_small", Rounded(Median(large.megabytes) / Median(small.megabytes))},
      {"other_view_p99_over_usual",
       Rounded(Percentile(large.importing, 0.99) / Percentile(large.usual, 0.99))}};
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureFormats(const FormatOptions& options) {
  nlohmann::ordered_json figures;
  for (const std::string& format : options.formats) {
    ASSIGN_OR_RETURN(figures[format], MeasureFormat(options, format));
  }
  return figures;
}

}  // namespace scenecast::bench
