#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>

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

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  const bool authenticates = !options.token_file.empty() || !options.tls_client_ca.empty();
  ASSIGN_OR_RETURN(const ListenAddress address,
                   CheckListenAddress(options.listen, options.insecure || authenticates));
  if (!address.loopback && !options.token_file.empty() && options.tls_cert.empty())
    Log(Level::kWarning, "tokens will cross the network in the clear, unless a proxy adds TLS");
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
  server->sweeper_ = Every(Seconds(1), [&backend] { backend.Sweep(); });
  server->watchdog_ = Every(Seconds(0.5), [self = server.get()] {
    self->CheckRenderer();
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
  if (stuck_) return telemetry::Health::kStuck;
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

void Server::CheckRenderer() {
  const std::optional<std::string> scene = backend_->render_thread->StuckSince(
      SteadyNow() - std::chrono::seconds(backend_->limits.max_frame_seconds));
  if (stuck_.exchange(scene.has_value()) == scene.has_value()) return;
  server_->GetHealthCheckService()->SetServingStatus(!stuck_);
  if (scene) {
    Log(Level::kError, "a frame has taken over max_frame_seconds", {{"scene", *scene}});
  } else {
    Log(Level::kInfo, "the renderer has recovered");
  }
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
