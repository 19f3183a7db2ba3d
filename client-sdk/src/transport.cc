#include "client-sdk/src/transport.h"

#include <grpcpp/create_channel.h>

#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

std::shared_ptr<grpc::Channel> NewChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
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
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

// gRPC gives each of these for some way of losing a connection.
bool IsBreak(const grpc::Status& status) {
  const grpc::StatusCode code = status.error_code();
  return code == grpc::UNAVAILABLE || code == grpc::CANCELLED || code == grpc::UNKNOWN ||
         (code == grpc::INTERNAL && status.error_message().find("RST_STREAM") != std::string::npos);
}

}  // namespace

Transport::Transport(ClientOptions options,
                     const std::shared_ptr<grpc::ChannelCredentials>& credentials)
    : options_(std::move(options)),
      key_(wire::RandomHex(16)),
      channel_(NewChannel(options_.address, credentials)),
      upload_channel_(NewChannel(options_.address, credentials)),
      stub_(v1::Scenecast::NewStub(channel_)),
      upload_stub_(v1::Scenecast::NewStub(upload_channel_)) {}

absl::Status Transport::Retry(Deadline deadline, const std::function<absl::Status()>& attempt,
                              Backoff* backoff) const {
  Backoff own(options_.reconnect_for);
  while (true) {
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status)) return status;
    const std::optional<Deadline> again = (backoff != nullptr ? *backoff : own).Next();
    if (!again || *again >= deadline) return status;
    Pause(*again);
  }
}

bool Transport::TurnedAway(const absl::Status& status) {
  const v1::Reason reason = wire::ToError(status).reason();
  return reason == v1::REASON_SHUTTING_DOWN || reason == v1::REASON_SCENE_MOVED;
}

absl::Status Transport::KeepAlive(const std::string& scene, const std::string& token,
                                  const std::stop_token& stop) const {
  v1::KeepAliveRequest request;
  request.set_scene(scene);
  request.set_token(token);
  const auto context = NewContext(scene, DeadlineAfter(std::chrono::seconds(10)));
  // An idle channel finds out only now that it must connect again.
  context->set_wait_for_ready(true);
  const std::stop_callback cancel(stop, [&] { context->TryCancel(); });
  v1::KeepAliveResponse response;
  return StatusOf(stub_->KeepAlive(context.get(), request, &response), *context);
}

void Transport::Pause(Deadline until, const std::function<bool()>& cancelled) const {
  while (std::chrono::steady_clock::now() < until && !(cancelled && cancelled())) {
    for (grpc::Channel* channel : {channel_.get(), upload_channel_.get()}) {
      channel->WaitForStateChange(channel->GetState(/*try_to_connect=*/false),
                                  std::chrono::system_clock::now() + std::chrono::milliseconds(5));
    }
  }
}

Deadline Transport::DeadlineAfter(Timeout timeout) const {
  // A caller may pass the largest duration to mean no limit, and the sum must not overflow.
  constexpr std::chrono::milliseconds kYear = std::chrono::hours(24 * 365);
  return std::chrono::steady_clock::now() + std::min(timeout.value_or(options_.timeout), kYear);
}

std::unique_ptr<grpc::ClientContext> Transport::NewContext(const std::string& scene,
                                                           std::optional<Deadline> deadline) const {
  auto context = std::make_unique<grpc::ClientContext>();
  // gRPC aborts on metadata that is not ASCII. The server refuses such a name in the request.
  if (wire::IsSceneName(scene)) context->AddMetadata(wire::kSceneHeader, scene);
  if (!options_.token.empty())
    context->AddMetadata(wire::kAuthorizationHeader, std::string(wire::kBearer) + options_.token);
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
  error.set_code(status.error_code());
  error.set_message(status.error_message());
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto found = trailers.find(wire::kErrorTrailer); found != trailers.end()) {
    error.MergeFromString({found->second.data(), found->second.size()});
  } else if (IsBreak(status)) {
    error.set_code(grpc::UNAVAILABLE);
    error.set_message(
        fmt::format("cannot reach a server at {}; is scenecast-server running there, {} TLS? ({})",
                    options_.address, options_.tls ? "with" : "without", status.error_message()));
  } else if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
    error.set_message(fmt::format("the server at {} did not answer in time", options_.address));
  } else if (status.error_code() == grpc::RESOURCE_EXHAUSTED) {
    // A stream that is ended from outside has no trailers, nor has gRPC's own refusal of a message.
    error.set_reason(v1::REASON_LIMIT_EXCEEDED);
    if (status.error_message().find("larger than max") != std::string::npos)
      error.set_message(status.error_message() + "; that is the limit max_message_bytes");
  }
  return wire::FromError(error);
}

}  // namespace scenecast
