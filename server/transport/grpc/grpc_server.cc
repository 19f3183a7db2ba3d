#include "server/transport/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>

#include "scenecast/v1/fleet.pb.h"
#include "server/api/dispatch.h"
#include "server/fleet/peer_calls.h"
#include "server/transport/grpc/grpc_call.h"
#include "wire/protocol/conventions.h"

namespace scenecast::transport {
namespace {

std::string PathOf(const google::protobuf::MethodDescriptor& method) {
  return "/" + method.service()->full_name() + "/" + method.name();
}

std::unique_ptr<CallService> NewApiService(api::Backend& backend) {
  auto service = std::make_unique<CallService>();
  for (const api::Method& method : api::AllMethods())
    service->Add(PathOf(method.descriptor),
                 [&](Call& call) { return api::Dispatch(backend, method, call); });
  return service;
}

std::unique_ptr<CallService> NewPeerService(fleet::Fleet& fleet) {
  auto service = std::make_unique<CallService>();
  const auto& descriptor = *v1::FollowRequest::descriptor()->file()->service(0);
  for (int i = 0; i < descriptor.method_count(); ++i) {
    const auto& method = *descriptor.method(i);
    service->Add(PathOf(method),
                 [&](Call& call) { return fleet::ServePeer(fleet, method.name(), call); });
  }
  return service;
}

void Configure(grpc::ServerBuilder& builder, const Limits& limits) {
  // For health checks, the fleet, and the calls that are being refused.
  const uint64_t other_threads = std::clamp<uint64_t>(limits.max_calls / 2, 64, 2048);
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.max_message_bytes));
  // gRPC takes in a whole message before it looks at the size, and the health check and reflection
  // need no token. Past this it ends streams.
  builder.SetResourceQuota(
      grpc::ResourceQuota()
          .Resize(std::max(limits.max_transport_memory_bytes, 2 * limits.max_message_bytes))
          .SetMaxThreads(static_cast<int>(limits.max_calls + other_threads)));
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kKeepaliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             wire::kKeepaliveMilliseconds / 4);
}

}  // namespace

GrpcServer::GrpcServer() = default;

GrpcServer::~GrpcServer() {
  if (server_ != nullptr)
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(api::Backend& backend,
                                                              const std::string& host, int port,
                                                              const TlsSource* tls) {
  auto self = std::make_unique<GrpcServer>();
  self->credentials_ = ServingCredentials(tls);
  self->services_.push_back(NewApiService(backend));
  if (backend.fleet != nullptr) self->services_.push_back(NewPeerService(*backend.fleet));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // The synchronous API, because the callback API's threads doze after a second of quiet.
  grpc::ServerBuilder builder;
  for (const auto& service : self->services_) builder.RegisterService(service.get());
  const std::string wanted = host + ":" + std::to_string(port);
  builder.AddListeningPort(wanted, self->credentials_, &port);
  Configure(builder, backend.limits);
  self->server_ = builder.BuildAndStart();
  if (self->server_ == nullptr) return absl::UnavailableError("cannot listen on " + wanted);
  self->server_->GetHealthCheckService()->SetServingStatus("scenecast.v1.Scenecast", true);
  self->address_ = host + ":" + std::to_string(port);
  return self;
}

void GrpcServer::SetHealthy(bool healthy) {
  server_->GetHealthCheckService()->SetServingStatus(healthy);
}

void GrpcServer::AnnounceStop() { server_->GetHealthCheckService()->Shutdown(); }

}  // namespace scenecast::transport
