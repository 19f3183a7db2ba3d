#include "tests/bench/soak.h"

#include <future>
#include <thread>

#include <nlohmann/json.hpp>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/usage.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSoakViewers = 5;
constexpr int kHertz = 30;
constexpr int kPeriods = 6;
constexpr int kHoursOld = 180 * 24;

double MegabytesIn(const std::filesystem::path& folder) {
  double bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    std::error_code gone;
    const uintmax_t size = entry.file_size(gone);
    if (!gone) bytes += static_cast<double>(size);
  }
  return bytes / 1e6;
}

// A square of boxes that a wave runs through.
Poses WaveAt(int nodes, int step) {
  const int side = static_cast<int>(std::ceil(std::sqrt(nodes)));
  Poses poses;
  for (int i = 0; i < nodes; ++i) {
    const glm::dvec2 place(i % side, i / side);
    poses.ids.push_back("box" + std::to_string(i));
    poses.positions.insert(
        poses.positions.end(),
        {2 * place.x - side, std::sin(step * 0.1 + place.x), 2 * place.y - side});
  }
  return poses;
}

absl::Status BuildOldScene(const RemoteScene& scene, int nodes) {
  RETURN_IF_ERROR(scene.Commit(Edit().SetScene({.clock = ClockMode::kManual})).status());
  ASSIGN_OR_RETURN(Pipeline pipeline, scene.OpenPipeline());
  for (int hour = 0; hour < kHoursOld; ++hour) RETURN_IF_ERROR(pipeline.Send(Edit().Step(3600)));
  Edit edit;
  edit.SetScene({.clock = ClockMode::kRealtime});
  edit.SetNode("camera", {.position = {0, 60, 80}, .look_at = {0, 0, 0}, .camera = Camera{}});
  for (const std::string& id : WaveAt(nodes, 0).ids) edit.SetNode(id, {.mesh = Mesh{Box{}}});
  RETURN_IF_ERROR(pipeline.Send(edit));
  return pipeline.Flush().status();
}

// One client commits on time, and each viewer notes how old the edit that each frame shows is.
class Soak {
 public:
  Soak(const SoakOptions& options, uint64_t first_revision)
      : nodes_(options.nodes),
        first_revision_(first_revision),
        sent_(kPeriods * static_cast<size_t>(std::ceil(options.minutes * 60 * kHertz / kPeriods))) {
  }

  absl::Status Watch(const std::string& address) {
    ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = address}));
    ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene("soak"));
    ASSIGN_OR_RETURN(View view, scene.OpenView({.shot = {kFrameSize.width, kFrameSize.height}}));
    Decoder decoder;
    for (size_t step = 0; step + 1 < sent_.size();) {
      ASSIGN_OR_RETURN(Packet packet, view.Next());
      ASSIGN_OR_RETURN(const Frame frame, decoder.Decode(std::move(packet)));
      if (frame.info().position.revision < first_revision_) continue;
      step = frame.info().position.revision - first_revision_;
      const std::lock_guard lock(mutex_);
      periods_[PeriodOf(step)].latencies.push_back(MillisecondsSince(sent_[step]));
      scene_seconds_ = frame.info().position.tick / 60;
    }
    return absl::OkStatus();
  }

  absl::Status Move(const RemoteScene& scene, const test::TestServer& server,
                    const std::filesystem::path& data) {
    ASSIGN_OR_RETURN(Pipeline pipeline, scene.OpenPipeline());
    const Instant start = SteadyNow();
    for (size_t step = 0; step < sent_.size(); ++step) {
      const Edit edit = Edit().MoveNodes(WaveAt(nodes_, static_cast<int>(step)));
      std::this_thread::sleep_until(After(start, static_cast<double>(step) / kHertz));
      {
        const std::lock_guard lock(mutex_);
        sent_[step] = SteadyNow();
      }
      RETURN_IF_ERROR(pipeline.Send(edit));
      if (step % 3 != 0) continue;
      Period& period = periods_[PeriodOf(step)];
      period.memory.push_back(ResidentMegabytes(server));
      period.disk.push_back(MegabytesIn(data));
    }
    RETURN_IF_ERROR(pipeline.Flush().status());
    seconds_ = MillisecondsSince(start) / 1000;
    return absl::OkStatus();
  }

  Json Figures() const {
    Json figures{{"minutes", Rounded(seconds_ / 60)},
                 {"commits_per_second", Rounded(static_cast<double>(sent_.size()) / seconds_)},
                 {"scene_days", scene_seconds_ / 86'400}};
    for (const Period& period : periods_) {
      figures["latency_ms"].push_back(Rounded(Median(period.latencies)));
      figures["memory_mb"].push_back(std::round(Percentile(period.memory, 1)));
      figures["disk_mb"].push_back(Rounded(Percentile(period.disk, 1)));
    }
    // The first has the caches and the history filling up.
    for (const std::string name : {"latency_ms", "memory_mb", "disk_mb"}) {
      const std::vector<double> values = figures[name];
      figures[name.substr(0, name.find('_')) + "_last_over_second"] =
          Rounded(values.back() / values[1]);
    }
    return figures;
  }

 private:
  struct Period {
    std::vector<double> latencies, memory, disk;
  };

  size_t PeriodOf(size_t step) const { return step * kPeriods / sent_.size(); }

  const int nodes_{};
  const uint64_t first_revision_{};
  std::mutex mutex_;
  // By step.
  std::vector<Instant> sent_;
  std::array<Period, kPeriods> periods_;
  uint64_t scene_seconds_ = 0;
  double seconds_ = 0;
};

}  // namespace

absl::StatusOr<Json> MeasureSoak(const SoakOptions& options) {
  const test::Scratch data;
  ASSIGN_OR_RETURN(const test::TestServer server,
                   test::StartProcess({"--device", options.device, "--data-dir", data.path()}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene("soak"));
  RETURN_IF_ERROR(BuildOldScene(scene, options.nodes));
  ASSIGN_OR_RETURN(const CommitResponse placed,
                   scene.Commit(Edit().MoveNodes(WaveAt(options.nodes, -1))));
  Soak soak(options, placed.position.revision + 1);
  std::array<std::future<absl::Status>, kSoakViewers> viewers;
  for (auto& viewer : viewers)
    viewer = std::async(std::launch::async, [&] { return soak.Watch(server.address()); });
  absl::Status status = soak.Move(scene, server, data.path());
  for (auto& viewer : viewers) status.Update(viewer.get());
  RETURN_IF_ERROR(status);
  return soak.Figures();
}

}  // namespace scenecast::bench
