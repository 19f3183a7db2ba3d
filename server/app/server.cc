#include "server/app/server.h"

#include <filesystem>

#include "server/api/server_reports.h"
#include "server/app/listen_address.h"
#include "server/app/start_backend.h"
#include "server/app/start_web.h"
#include "server/base/telemetry/log.h"
#include "wire/status/status_macros.h"

namespace scenecast::app {
namespace {

using telemetry::Level;
using telemetry::Log;

// A proxy that checks our health twice a second has then seen that we are stopping.
constexpr std::chrono::milliseconds kNotice(1200);
constexpr std::chrono::seconds kLongestCheckInterval(15);

// As the XDG Base Directory Specification has it, which takes only absolute paths.
absl::StatusOr<std::filesystem::path> DataHome() {
  for (const auto& [variable, below] :
       {std::pair("XDG_DATA_HOME", ""), std::pair("HOME", ".local/share")}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/')
      return std::filesystem::path(folder) / below;
  }
  return absl::FailedPreconditionError(
      std::string("neither $XDG_DATA_HOME nor $HOME names a folder to keep scenes in. ") +
      kOtherStorage);
}

std::jthread Every(Seconds interval, std::function<void()> work) {
  return std::jthread([interval, work = std::move(work)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any sleeper;
    std::unique_lock lock(mutex);
    while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      try {
        work();
      } catch (const std::system_error& error) {
        // It could not start a thread, and tries again next time.
        Log(Level::kError, "a periodic task failed", {{"error", error.what()}});
      }
    }
  });
}

}  // namespace

Server::Server() = default;
Server::~Server() { Stop().IgnoreError(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  ASSIGN_OR_RETURN(const ListenAddress address,
                   CheckListenAddress("--listen", options.listen, options.may_leave_loopback()));
  ASSIGN_OR_RETURN(const std::optional<WebPlan> web, PlanWeb(options, address));
  const bool loopback = address.loopback && (!web || web->address.loopback);
  if (!loopback && options.takes_tokens() && options.tls.cert.empty())
    Log(Level::kWarning, "tokens will cross the network in the clear, unless a proxy adds TLS");
  if (options.data_dir.empty() && options.store.empty() && !options.in_memory &&
      address.port != 0) {
    ASSIGN_OR_RETURN(const std::filesystem::path home, DataHome());
    options.data_dir = home / "scenecast" / std::to_string(address.port);
    options.data_dir_is_default = true;
  }
  if (options.data_dir.empty() && options.store.empty())
    Log(Level::kInfo, "keeping scenes in memory, so they end with the server");

  auto server = std::make_unique<Server>();
  ASSIGN_OR_RETURN(server->tls_, transport::TlsSource::Open(options.tls));
  const transport::TlsSource* tls = server->tls_.get();
  ASSIGN_OR_RETURN(server->backend_, StartBackend(options, tls));
  api::Backend& backend = *server->backend_;
  if (!options.metrics.empty()) {
    ASSIGN_OR_RETURN(
        server->metrics_,
        telemetry::ServeMetrics(options.metrics,
                                {[&backend] { return api::ReadingsOf(backend); }, backend.timings,
                                 [self = server.get()] { return self->Health(); }}));
    Log(Level::kInfo, "serving metrics", {{"port", std::to_string(server->metrics_.port)}});
  }
  if (web) {
    ASSIGN_OR_RETURN(server->web_, StartWeb(*web, tls, backend));
  }
  ASSIGN_OR_RETURN(server->grpc_,
                   transport::GrpcServer::Start(backend, address.host, address.port, tls));
  if (backend.fleet != nullptr) RETURN_IF_ERROR(server->JoinFleet(options));
  server->serving_ = true;
  server->sweeper_ = Every(Seconds(1), [self = server.get()] { self->Sweep(); });
  server->watchdog_ = Every(Seconds(0.5), [self = server.get()] {
    self->CheckHealth();
    self->backend_->authenticator->Sweep();
    if (self->tls_ != nullptr) self->tls_->Reload();
  });
  return server;
}

absl::Status Server::JoinFleet(const ServerOptions& options) {
  ASSIGN_OR_RETURN(const std::string address,
                   AddressToAdvertise(options.advertise, grpc_->address()));
  RETURN_IF_ERROR(backend_->fleet->membership().Join(address));
  Log(Level::kInfo, "joined the fleet",
      {{"database", backend_->shared->database->label()},
       {"address", address},
       {"id", backend_->shared->database->server()}});
  return absl::OkStatus();
}

telemetry::Health Server::Health() {
  if (!backend_->pool->status().ok()) return telemetry::Health::kCannotRender;
  if (failing_) return telemetry::Health::kCannotStore;
  const bool ready =
      serving_ && (backend_->fleet == nullptr || backend_->fleet->membership().Term().ok());
  return ready ? telemetry::Health::kReady : telemetry::Health::kNoNewCalls;
}

// Calls for the scenes that it lets go must find their way to other servers.
void Server::AnnounceStop() {
  const bool watched = backend_->fleet != nullptr && metrics_.health_asked &&
                       SteadyNow() - metrics_.health_asked() < kLongestCheckInterval;
  if (serving_.exchange(false) && watched) std::this_thread::sleep_for(kNotice);
}

void Server::CheckHealth() {
  const absl::Status status = backend_->CheckHealth();
  if (failing_.exchange(!status.ok()) == !status.ok()) return;
  grpc_->SetHealthy(status.ok());
  if (status.ok()) {
    Log(Level::kInfo, "the server has recovered");
  } else {
    Log(Level::kError, "the server is not healthy", {{"cause", std::string(status.message())}});
  }
}

void Server::Sweep() {
  std::erase_if(scene_sweeps_, [](const auto& sweep) {
    return sweep.wait_for(Seconds(0)) == std::future_status::ready;
  });
  scene_sweeps_.push_back(std::async(std::launch::async, [this] {
    backend_->scenes->Sweep();
    ++backend_->sweeps;
  }));
  backend_->SweepAssets();
}

absl::Status Server::Stop() {
  if (grpc_ == nullptr) return absl::OkStatus();
  AnnounceStop();
  watchdog_ = {};
  grpc_->AnnounceStop();
  backend_->authenticator->Close();
  // This also wakes the handlers, which the transport waits for.
  absl::Status saved = backend_->scenes->CloseAll();
  backend_->authenticator->AwaitFiniteCalls(std::chrono::seconds(backend_->limits.drain_seconds));
  web_ = nullptr;
  grpc_ = nullptr;
  return saved;
}

}  // namespace scenecast::app
