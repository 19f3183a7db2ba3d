#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>

#include "server/rpc/backend.h"
#include "server/rpc/listen_address.h"
#include "server/rpc/service.h"
#include "server/store/disk.h"
#include "server/telemetry/log.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {
namespace {

using telemetry::Level;
using telemetry::Log;

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsOf(
    const ServerOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.tls_client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                    : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& pair = tls.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.cert_chain, store::ReadWhole(options.tls_cert));
  ASSIGN_OR_RETURN(pair.private_key, store::ReadWhole(options.tls_key));
  if (!options.tls_client_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pem_root_certs, store::ReadWhole(options.tls_client_ca));
    if (tls.pem_root_certs.find("-----BEGIN CERTIFICATE-----") == std::string::npos)
      return absl::InvalidArgumentError(options.tls_client_ca + " has no PEM certificate");
  }
  return grpc::SslServerCredentials(tls);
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
        const telemetry::MetricsServer metrics,
        telemetry::ServeMetrics(
            options.metrics, [&backend] { return backend.Readings(); }, backend.timings));
    server->metrics_ = metrics.running;
    Log(Level::kInfo, "serving metrics", {{"port", std::to_string(metrics.port)}});
  }
  RETURN_IF_ERROR(server->Listen(options, address.host, address.port));
  server->sweeper_ = Every(Seconds(1), [&backend] { backend.Sweep(); });
  server->watchdog_ = Every(Seconds(0.5), [self = server.get()] {
    self->CheckRenderer();
    self->backend_->gate->Sweep();
  });
  return server;
}

absl::Status Server::Listen(const ServerOptions& options, const std::string& host, int port) {
  ASSIGN_OR_RETURN(const auto credentials, CredentialsOf(options));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // The synchronous API, because the callback API's threads doze after a second of quiet.
  grpc::ServerBuilder builder;
  service_ = NewService(*backend_);
  builder.RegisterService(service_.get());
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

void Server::CheckRenderer() {
  const std::optional<std::string> scene = backend_->render_thread->StuckSince(
      SteadyNow() - std::chrono::seconds(backend_->limits.max_frame_seconds));
  if (std::exchange(stuck_, scene.has_value()) == scene.has_value()) return;
  server_->GetHealthCheckService()->SetServingStatus(!stuck_);
  if (scene) {
    Log(Level::kError, "a frame has taken over max_frame_seconds", {{"scene", *scene}});
  } else {
    Log(Level::kInfo, "the renderer has recovered");
  }
}

absl::Status Server::Stop() {
  if (server_ == nullptr) return absl::OkStatus();
  watchdog_ = {};
  server_->GetHealthCheckService()->Shutdown();
  backend_->gate->Close();
  // This also wakes the handlers, which Shutdown waits for.
  absl::Status saved = backend_->scenes.CloseAll();
  backend_->gate->AwaitFiniteCalls(std::chrono::seconds(backend_->limits.drain_seconds));
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  server_ = nullptr;
  return saved;
}

}  // namespace scenecast::rpc
