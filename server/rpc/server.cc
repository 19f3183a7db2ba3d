#include "server/rpc/server.h"

#include <filesystem>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>

#include "server/fleet/peer_service.h"
#include "server/rpc/backend.h"
#include "server/rpc/credentials.h"
#include "server/rpc/listen_address.h"
#include "server/rpc/service.h"
#include "server/telemetry/log.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {
namespace {

using telemetry::Level;
using telemetry::Log;

// A proxy that checks our health twice a second has then seen that we are stopping.
constexpr std::chrono::milliseconds kNotice(1200);
constexpr std::chrono::seconds kLongestCheckInterval(15);
// For health checks, the fleet, and the calls that are being refused.
constexpr uint64_t kThreadsBesideCalls = 2048;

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
    while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) work();
  });
}

}  // namespace

Server::Server() = default;
Server::~Server() { Stop().IgnoreError(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  const bool authenticates = !options.token_file.empty() || !options.tls_client_ca.empty();
  ASSIGN_OR_RETURN(const ListenAddress address,
                   CheckListenAddress(options.listen, options.insecure || authenticates));
  if (!address.loopback && !options.token_file.empty() && options.tls_cert.empty())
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
  ASSIGN_OR_RETURN(server->backend_, Backend::Start(options));
  Backend& backend = *server->backend_;
  if (!options.metrics.empty()) {
    ASSIGN_OR_RETURN(
        server->metrics_,
        telemetry::ServeMetrics(options.metrics,
                                {[&backend] { return backend.Readings(); }, backend.timings,
                                 [self = server.get()] { return self->Health(); }}));
    Log(Level::kInfo, "serving metrics", {{"port", std::to_string(server->metrics_.port)}});
  }
  RETURN_IF_ERROR(server->Listen(options, address.host, address.port));
  if (backend.fleet != nullptr) RETURN_IF_ERROR(server->JoinFleet(options));
  server->serving_ = true;
  server->sweeper_ = Every(Seconds(1), [self = server.get()] { self->Sweep(); });
  server->watchdog_ = Every(Seconds(0.5), [self = server.get()] {
    self->CheckHealth();
    self->backend_->gate->Sweep();
  });
  return server;
}

absl::Status Server::Listen(const ServerOptions& options, const std::string& host, int port) {
  ASSIGN_OR_RETURN(const auto credentials, ServingCredentials(options));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // The synchronous API, because the callback API's threads doze after a second of quiet.
  grpc::ServerBuilder builder;
  service_ = NewService(*backend_);
  builder.RegisterService(service_.get());
  if (backend_->fleet != nullptr) {
    peer_service_ = fleet::NewPeerService(*backend_->fleet);
    builder.RegisterService(peer_service_.get());
  }
  const std::string wanted = host + ":" + std::to_string(port);
  builder.AddListeningPort(wanted, credentials, &port);
  builder.SetMaxReceiveMessageSize(static_cast<int>(backend_->limits.max_message_bytes));
  // gRPC takes in a whole message before it looks at the size, and the health check and reflection
  // need no token. Past this it ends streams.
  builder.SetResourceQuota(
      grpc::ResourceQuota()
          .Resize(std::max(backend_->limits.max_transport_memory_bytes,
                           2 * backend_->limits.max_message_bytes))
          .SetMaxThreads(static_cast<int>(backend_->limits.max_calls + kThreadsBesideCalls)));
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kKeepaliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             wire::kKeepaliveMilliseconds / 4);
  server_ = builder.BuildAndStart();
  if (server_ == nullptr) {
    return absl::UnavailableError(
        "cannot listen on " + wanted +
        (options.tls_cert.empty() ? ""
                                  : "; are the TLS files PEM, and is the key the certificate's?"));
  }
  server_->GetHealthCheckService()->SetServingStatus("scenecast.v1.Scenecast", true);
  address_ = host + ":" + std::to_string(port);
  return absl::OkStatus();
}

absl::Status Server::JoinFleet(const ServerOptions& options) {
  ASSIGN_OR_RETURN(const std::string address, AddressToAdvertise(options.advertise, address_));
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
void Server::GiveNotice() {
  const bool watched = backend_->fleet != nullptr && metrics_.health_asked &&
                       SteadyNow() - metrics_.health_asked() < kLongestCheckInterval;
  if (serving_.exchange(false) && watched) std::this_thread::sleep_for(kNotice);
}

void Server::CheckHealth() {
  const absl::Status status = backend_->CheckHealth();
  if (failing_.exchange(!status.ok()) == !status.ok()) return;
  server_->GetHealthCheckService()->SetServingStatus(status.ok());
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
  scene_sweeps_.push_back(std::async(std::launch::async, [this] { backend_->scenes->Sweep(); }));
  backend_->SweepAssets();
}

absl::Status Server::Stop() {
  if (server_ == nullptr) return absl::OkStatus();
  GiveNotice();
  watchdog_ = {};
  server_->GetHealthCheckService()->Shutdown();
  backend_->gate->Close();
  // This also wakes the handlers, which Shutdown waits for.
  absl::Status saved = backend_->scenes->CloseAll();
  backend_->gate->AwaitFiniteCalls(std::chrono::seconds(backend_->limits.drain_seconds));
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  server_ = nullptr;
  return saved;
}

}  // namespace scenecast::rpc
