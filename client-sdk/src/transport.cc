#include "client-sdk/src/transport.h"

#include <grpcpp/create_channel.h>

#include "wire/conventions.h"
#include "wire/errors.h"

namespace scenecast {
namespace {

std::unique_ptr<Stub> NewStub(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Channels with equal arguments would otherwise share one connection.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // One node can hold a mesh of any size.
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kKeepaliveMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC would send even these through $https_proxy.
  if (address.starts_with("127.") || address.starts_with("localhost:") ||
      address.starts_with("[::1]")) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  return v1::Scenecast::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
}

}  // namespace

Transport::Transport(ClientOptions options)
    : options_(std::move(options)),
      stub_(NewStub(options_.address)),
      upload_stub_(NewStub(options_.address)) {}

Deadline Transport::DeadlineAfter(Timeout timeout) const {
  // A caller may pass the largest duration to mean no limit, and the sum must not overflow.
  constexpr std::chrono::milliseconds kYear = std::chrono::hours(24 * 365);
  return std::chrono::steady_clock::now() + std::min(timeout.value_or(options_.timeout), kYear);
}

std::unique_ptr<grpc::ClientContext> Transport::NewContext(const std::string& scene,
                                                           std::optional<Deadline> deadline) {
  auto context = std::make_unique<grpc::ClientContext>();
  // gRPC aborts on metadata that is not ASCII. The server refuses such a name in the request.
  if (wire::IsSceneName(scene)) context->AddMetadata(wire::kSceneHeader, scene);
  if (deadline) {
    const auto left = *deadline - std::chrono::steady_clock::now();
    context->set_deadline(std::chrono::system_clock::now() +
                          std::chrono::ceil<std::chrono::microseconds>(left));
  }
  return context;
}

absl::Status Transport::StatusOf(const grpc::Status& status,
                                 const grpc::ClientContext& context) const {
  if (status.ok()) return absl::OkStatus();
  v1::Error error;
  error.set_message(status.error_message());
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto found = trailers.find(wire::kErrorTrailer); found != trailers.end()) {
    error.MergeFromString({found->second.data(), found->second.size()});
  } else if (status.error_code() == grpc::UNAVAILABLE) {
    error.set_message(
        fmt::format("cannot reach a server at {}; is scenecast-server running there? ({})",
                    options_.address, status.error_message()));
  } else if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
    error.set_message(fmt::format("the server at {} did not answer in time", options_.address));
  } else if (status.error_code() == grpc::RESOURCE_EXHAUSTED) {
    // gRPC itself refuses a message that is too large.
    error.set_reason(v1::REASON_LIMIT_EXCEEDED);
    error.set_message(status.error_message() + "; that is the limit max_message_bytes");
  }
  error.set_code(status.error_code());
  return wire::FromError(error);
}

}  // namespace scenecast
