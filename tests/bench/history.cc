#include "tests/bench/history.h"

#include <random>
#include <thread>

#include <scenecast/client.h>

#include "server/scene/catalog.h"
#include "server/scene/past_scene.h"
#include "server/store/data_directory.h"
#include "tests/bench/figures.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr int kHistoryRounds = 10;
constexpr int kSeeks = 40;

// A server with one scene of boxes.
struct Committed {
  absl::Status Start(const std::vector<std::string>& flags, int nodes) {
    ASSIGN_OR_RETURN(server, test::StartProcess(flags));
    ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server->address()}));
    ASSIGN_OR_RETURN(scene, client.CreateScene("bench"));
    Edit boxes;
    for (int i = 0; i < nodes; ++i)
      boxes.SetNode(std::to_string(i), {.position = {i % 100, 0, i / 100}, .mesh = Mesh{Box{}}});
    return scene->Commit(boxes).status();
  }

  // Each commit moves one box. It waits for the answers after each `window` of them.
  absl::Status Round(int commits, int nodes, int window) {
    ASSIGN_OR_RETURN(Pipeline pipeline, scene->OpenPipeline());
    const Instant start = SteadyNow();
    for (int i = 1; i <= commits; ++i) {
      RETURN_IF_ERROR(pipeline.Send(
          Edit().UpdateNode(std::to_string(random() % nodes), {.position = {i, 0.001 * i, 0}})));
      if (i % window == 0 || i == commits) RETURN_IF_ERROR(pipeline.Flush().status());
    }
    (window == 1 ? single_seconds : pipelined_seconds) += Seconds(SteadyNow() - start).count();
    return absl::OkStatus();
  }

  std::optional<test::TestServer> server;
  std::optional<RemoteScene> scene;
  std::mt19937 random{1};
  double pipelined_seconds = 0;
  double single_seconds = 0;
};

absl::Status MeasureRates(const HistoryOptions& options, const std::filesystem::path& folder,
                          nlohmann::ordered_json& figures) {
  std::array<Committed, 2> subjects;
  auto& [with, without] = subjects;
  RETURN_IF_ERROR(with.Start({"--data-dir", folder / "with"}, options.nodes));
  RETURN_IF_ERROR(without.Start({"--data-dir", folder / "without", "--no-history"}, options.nodes));
  const int pipelined = std::max(1, options.revisions / kHistoryRounds);
  const int single = std::max(1, pipelined / 10);
  // In turn, so that a noisy machine slows them alike. The one that waits is frozen, so that each
  // does its own sweeping in its own time.
  for (int round = 0; round < 2 * kHistoryRounds; ++round) {
    for (Committed& subject : subjects) {
      subject.server->Thaw();
      // Single commits go first, lest they pay for storing the segments of a pipeline's.
      RETURN_IF_ERROR(round < kHistoryRounds
                          ? subject.Round(single, options.nodes, 1)
                          : subject.Round(pipelined, options.nodes, pipelined + 1));
      subject.server->Freeze();
    }
  }
  for (const Committed& subject : subjects) subject.server->Thaw();
  figures["pipelined_per_second"] =
      std::lround(kHistoryRounds * pipelined / with.pipelined_seconds);
  figures["single_per_second"] = std::lround(kHistoryRounds * single / with.single_seconds);
  figures["pipelined_over_no_history"] =
      Rounded(without.pipelined_seconds / with.pipelined_seconds);
  figures["single_over_no_history"] = Rounded(without.single_seconds / with.single_seconds);
  // A sweep stores the snapshots that wait.
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = with.server->address()}));
  for (std::optional<uint64_t> first;; std::this_thread::sleep_for(Seconds(0.1))) {
    ASSIGN_OR_RETURN(const auto stats, client.Stats());
    first = first.value_or(stats.at("sweeps"));
    if (stats.at("sweeps") >= *first + 2) return absl::OkStatus();
  }
}

absl::Status MeasureSeeks(const std::filesystem::path& folder, nlohmann::ordered_json& figures) {
  const Limits limits;
  ASSIGN_OR_RETURN(const store::DataDirectory data, store::OpenDataDirectory(folder));
  MemoryBudget memory(limits);
  store::BlobStore blobs(limits, memory, SteadyNow, data.blobs.get());
  assets::AssetCache cache(limits, memory, blobs);
  const scene::Services services{limits, cache, SteadyNow, data.scenes.get()};
  ASSIGN_OR_RETURN(const auto stored, data.scenes->List());
  std::mt19937 random(1);
  std::vector<double> loads;
  std::vector<double> seeks;
  for (int i = 0; i < kSeeks; ++i) {
    Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const auto latest, scene::OpenStored("bench", stored.at("bench"), services));
    loads.push_back(MillisecondsSince(start));
    figures["revisions"] = latest->position().revision;
    v1::Moment moment;
    moment.set_revision(random() % latest->position().revision);
    // The quickest of three is what that revision costs, without the machine's noise.
    seeks.push_back(INFINITY);
    for (int again = 0; again < 3; ++again) {
      start = SteadyNow();
      ASSIGN_OR_RETURN(const auto past, scene::PastScene::Load(*latest, moment));
      seeks.back() = std::min(seeks.back(), MillisecondsSince(start));
    }
  }
  const double load = std::ranges::min(loads);
  figures["load_ms"] = Rounded(load);
  figures["median_seek_ms"] = Rounded(Median(seeks));
  figures["worst_seek_ms"] = Rounded(std::ranges::max(seeks));
  figures["worst_seek_over_load"] = Rounded(std::ranges::max(seeks) / load);
  uint64_t bytes = 0;
  std::error_code absent;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder / "history", absent))
    bytes += file.is_regular_file() ? file.file_size() : 0;
  figures["history_bytes"] = bytes;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureHistory(const HistoryOptions& options) {
  const test::Scratch folder;
  nlohmann::ordered_json figures = {{"nodes", options.nodes}};
  RETURN_IF_ERROR(MeasureRates(options, folder.path(), figures));
  RETURN_IF_ERROR(MeasureSeeks(folder.path() / "with", figures));
  return figures;
}

}  // namespace scenecast::bench
