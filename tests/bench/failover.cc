#include "tests/bench/failover.h"

#include <thread>

#include <scenecast/player.h>
#include <scenecast/scenecast.h>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/support/local_fleet.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kServers = 3;
constexpr char kScene[] = "boxes";

absl::StatusOr<RemoteScene> Enter(const ClientOptions& options) {
  ASSIGN_OR_RETURN(const Client client, Client::Connect(options));
  return client.OpenScene(kScene);
}

// An editor, and a viewer who is another client.
class Pair {
 public:
  static absl::StatusOr<Pair> Open(const ClientOptions& editing, const ClientOptions& viewing,
                                   uint32_t replica = 0) {
    ASSIGN_OR_RETURN(const RemoteScene editor, Enter(editing));
    ASSIGN_OR_RETURN(const RemoteScene viewer, Enter(viewing));
    ASSIGN_OR_RETURN(View view, viewer.OpenView({.shot = {1280, 720},
                                                 .stream = {.max_fps = 1000, .sharpen = false},
                                                 .replica = replica}));
    return Pair(editor, Player(std::move(view)));
  }

  // Until the viewer has decoded a frame with a commit that is made now.
  absl::Status Show() {
    ASSIGN_OR_RETURN(const CommitResponse moved, editor_.Commit(MoveOf(++edits_)));
    return player_.WaitFor(moved.position).status();
  }

  absl::StatusOr<double> MedianMilliseconds(int edits) {
    std::vector<double> times(edits);
    for (double& time : times) {
      const Instant start = SteadyNow();
      RETURN_IF_ERROR(Show());
      time = MillisecondsSince(start);
    }
    return Rounded(Median(times));
  }

 private:
  Pair(RemoteScene editor, Player player)
      : editor_(std::move(editor)), player_(std::move(player)) {}

  RemoteScene editor_;
  Player player_;
  int edits_ = 0;
};

absl::Status Furnish(const ClientOptions& options) {
  ASSIGN_OR_RETURN(const RemoteScene scene, Enter(options));
  ASSIGN_OR_RETURN(const SceneFile boxes, SceneFile::Parse(kBoxesJson, "boxes.json"));
  return scene.Apply(boxes).status();
}

absl::StatusOr<size_t> Owner(const test::LocalFleet& fleet) {
  const std::optional<size_t> owner = fleet.OwnerOf(kScene);
  return owner ? absl::StatusOr<size_t>(*owner) : absl::InternalError("the scene has no owner");
}

absl::StatusOr<Json> MeasurePaths(const test::LocalFleet& fleet, const FailoverOptions& options) {
  const test::Scratch folder;
  ASSIGN_OR_RETURN(const test::TestServer single,
                   test::StartProcess({"--device", options.device, "--data-dir", folder.path()}));
  const ClientOptions alone{.address = single.address()};
  RETURN_IF_ERROR(Furnish(alone));
  ASSIGN_OR_RETURN(const size_t place, Owner(fleet));
  const ClientOptions owner{.address = fleet.address(place)};
  const ClientOptions other{.address = fleet.address((place + 1) % kServers)};
  const std::tuple<const char*, ClientOptions, ClientOptions, uint32_t> paths[] = {
      {"single_server_ms", alone, alone, 0},
      {"at_owner_ms", owner, owner, 0},
      {"through_proxy_ms", fleet.ThroughProxy(), fleet.ThroughProxy(), 0},
      {"forwarded_ms", other, other, 0},
      {"at_follower_ms", owner, other, 1}};
  Json figures;
  for (const auto& [name, editing, viewing, replica] : paths) {
    ASSIGN_OR_RETURN(Pair pair, Pair::Open(editing, viewing, replica));
    ASSIGN_OR_RETURN(figures[name], pair.MedianMilliseconds(20 * options.rounds));
  }
  figures["through_proxy_over_single"] = Rounded(figures["through_proxy_ms"].get<double>() /
                                                 figures["single_server_ms"].get<double>());
  return figures;
}

// SIGTERM is timed as the longest wait for a frame while the server drains.
absl::StatusOr<double> SecondsAfter(int signal, test::TestServer& server, Pair& pair) {
  double longest = 0;
  Instant start = SteadyNow();
  signal == SIGSTOP ? server.Freeze() : server.Signal(signal);
  do {
    RETURN_IF_ERROR(pair.Show());
    longest = std::max(longest, MillisecondsSince(std::exchange(start, SteadyNow())) / 1000);
  } while (signal != SIGSTOP && server.status().ok());
  server.Stop(SIGKILL);
  return longest;
}

absl::StatusOr<Json> MeasureLosses(int signal, test::LocalFleet& fleet, int rounds) {
  std::vector<double> times(rounds);
  for (int round = 0; round < rounds; ++round) {
    ASSIGN_OR_RETURN(Pair pair, Pair::Open(fleet.ThroughProxy(), fleet.ThroughProxy()));
    // By then the scene is where the proxy wants it. Each round falls elsewhere between two
    // renewals.
    for (const Instant end = After(SteadyNow(), 4 + 0.5 * round / rounds); SteadyNow() < end;) {
      RETURN_IF_ERROR(pair.Show());
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    ASSIGN_OR_RETURN(const size_t owner, Owner(fleet));
    ASSIGN_OR_RETURN(times[round], SecondsAfter(signal, fleet.server(owner), pair));
    RETURN_IF_ERROR(fleet.Start(owner));
    RETURN_IF_ERROR(fleet.AwaitProxy(kServers));
  }
  return Json{{"median_seconds", Rounded(Median(times))},
              {"longest_seconds", Rounded(Percentile(times, 1))}};
}

absl::StatusOr<std::unique_ptr<test::LocalFleet>> StartFleet(const std::string& device) {
  ASSIGN_OR_RETURN(auto fleet, test::LocalFleet::Create(kServers, {"--device", device}));
  RETURN_IF_ERROR(fleet->StartAll());
  RETURN_IF_ERROR(fleet->StartProxy());
  return fleet;
}

}  // namespace

absl::StatusOr<Json> MeasureFailover(const FailoverOptions& options) {
  const absl::StatusOr<std::unique_ptr<test::LocalFleet>> started = StartFleet(options.device);
  if (absl::IsNotFound(started.status()))
    return Json{{"skipped", std::string(started.status().message())}};
  RETURN_IF_ERROR(started.status());
  test::LocalFleet& fleet = **started;
  RETURN_IF_ERROR(Furnish(fleet.ThroughProxy()));
  Json figures;
  ASSIGN_OR_RETURN(figures["edit_to_frame"], MeasurePaths(fleet, options));
  for (const auto& [name, signal] :
       {std::pair("kill", SIGKILL), {"freeze", SIGSTOP}, {"drain", SIGTERM}}) {
    ASSIGN_OR_RETURN(figures[name], MeasureLosses(signal, fleet, options.rounds));
  }
  return figures;
}

}  // namespace scenecast::bench
