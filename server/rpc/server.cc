#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <spdlog/spdlog.h>

#include "server/rpc/backend.h"
#include "server/rpc/listen_address.h"
#include "server/rpc/service.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {
namespace {

absl::StatusOr<std::unique_ptr<Backend>> StartBackend(const ServerOptions& options) {
  ASSIGN_OR_RETURN(auto render_thread, stream::RenderThread::Start(options.device));
  const render::DeviceInfo& device = render_thread->device();
  spdlog::info("rendering {}: {}", device.gpu ? "on a GPU" : "in software", device.name);

  std::vector<std::string> encoders = encode::ProbeH264Encoders(options.encoder);
  if (options.encoder != "auto" &&
      (encoders.empty() || !encoders.front().ends_with(options.encoder))) {
    return absl::UnavailableError("the " + options.encoder +
                                  " encoder does not open on this machine");
  }
  spdlog::info("encoding H.264 with {}",
               encoders.empty() ? "nothing: views get JPEG, PNG or raw" : encoders.front());
  return std::make_unique<Backend>(options.limits, std::move(render_thread), std::move(encoders));
}

}  // namespace

Server::Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  ASSIGN_OR_RETURN(const ListenAddress address,
                   CheckListenAddress(options.listen, options.insecure));
  auto server = std::make_unique<Server>();
  ASSIGN_OR_RETURN(server->backend_, StartBackend(options));
  RETURN_IF_ERROR(server->Listen(address.host, address.port));
  server->sweeper_ = std::jthread([&backend = *server->backend_](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any sleeper;
    std::unique_lock lock(mutex);
    while (!sleeper.wait_for(lock, stop, std::chrono::seconds(1),
                             [&] { return stop.stop_requested(); })) {
      backend.Sweep();
    }
  });
  return server;
}

absl::Status Server::Listen(const std::string& host, int port) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // The synchronous API, because the callback API's threads doze after a second of quiet.
  grpc::ServerBuilder builder;
  service_ = NewService(*backend_);
  builder.RegisterService(service_.get());
  const std::string wanted = host + ":" + std::to_string(port);
  builder.AddListeningPort(wanted, grpc::InsecureServerCredentials(), &port);
  builder.SetMaxReceiveMessageSize(static_cast<int>(backend_->limits.max_message_bytes));
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kKeepaliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             wire::kKeepaliveMilliseconds / 4);
  server_ = builder.BuildAndStart();
  if (server_ == nullptr) return absl::UnavailableError("cannot listen on " + wanted);
  server_->GetHealthCheckService()->SetServingStatus("scenecast.v1.Scenecast", true);
  address_ = host + ":" + std::to_string(port);
  return absl::OkStatus();
}

Server::~Server() {
  if (server_ == nullptr) return;
  server_->GetHealthCheckService()->Shutdown();
  // Shutdown waits for the handlers, so wake them first.
  backend_->scenes.CloseAll();
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
}

}  // namespace scenecast::rpc
