#include "server/transport/grpc/grpc_call.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/impl/codegen/method_handler.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "server/base/telemetry/log.h"
#include "server/transport/tls/certificate_names.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

// Text that is not ASCII triples on the wire, and all the trailers share 8 KiB.
constexpr size_t kLongestMessage = 1500;

}  // namespace

std::optional<std::string> GrpcCall::Header(const char* name) const {
  const auto header = context_.client_metadata().find(name);
  if (header == context_.client_metadata().end()) return std::nullopt;
  return std::string(header->second.data(), header->second.size());
}

std::string GrpcCall::peer() const {
  const std::string address = context_.peer();
  return address.substr(0, address.rfind(':'));
}

std::vector<std::string> GrpcCall::certificate_names() const {
  std::vector<std::string> names;
  const auto peer = context_.auth_context();
  if (peer == nullptr) return names;
  for (const char* property : {GRPC_X509_CN_PROPERTY_NAME, GRPC_PEER_DNS_PROPERTY_NAME,
                               GRPC_PEER_URI_PROPERTY_NAME, GRPC_PEER_EMAIL_PROPERTY_NAME}) {
    for (const grpc::string_ref& name : peer->FindPropertyValues(property))
      names.emplace_back(name.data(), name.size());
  }
  std::erase_if(names, IsUnusableName);
  return names;
}

void GrpcCall::End(const absl::Status& status) const {
  grpc_call_cancel_with_status(
      context_.c_call(), static_cast<grpc_status_code>(status.code()),
      wire::Shortened(std::string(status.message()), kLongestMessage).c_str(), nullptr);
}

std::optional<size_t> GrpcCall::Receive() {
  return stream_.Read(&request_) ? std::optional(request_.Length()) : std::nullopt;
}

bool GrpcCall::Parse(Message& message) {
  return grpc::SerializationTraits<Message>::Deserialize(&request_, &message).ok();
}

bool GrpcCall::Write(const Message& message, Next next) {
  grpc::WriteOptions options;
  // The first also carries the call's metadata, and is never held back.
  if (std::exchange(written_, true) && next == Next::kAtOnce) options.set_buffer_hint();
  if (next == Next::kNothing) options.set_last_message();
  grpc::ByteBuffer bytes;
  bool owned = false;
  return grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned).ok() &&
         stream_.Write(bytes, options);
}

grpc::Status GrpcCall::Finish(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  v1::Error error = wire::ToError(status);
  const std::string message = wire::Shortened(error.message(), kLongestMessage);
  telemetry::Log(
      telemetry::Level::kDebug, "a call failed",
      {{"peer", context_.peer()}, {"reason", wire::ReasonName(status)}, {"error", message}});
  if (error.reason() != v1::REASON_UNSPECIFIED) {
    error.clear_message();
    context_.AddTrailingMetadata(wire::kReasonTrailer, wire::ReasonName(status));
    context_.AddTrailingMetadata(wire::kErrorTrailer, error.SerializeAsString());
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

void CallService::Add(std::string path, std::function<absl::Status(Call&)> serve) {
  const auto handle = [serve = std::move(serve)](CallService*, grpc::ServerContext* context,
                                                 GrpcCall::Stream* stream) {
    GrpcCall call(*context, *stream);
    return call.Finish(serve(call));
  };
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.emplace_back(std::move(path)).c_str(), grpc::internal::RpcMethod::BIDI_STREAMING,
      new grpc::internal::BidiStreamingHandler<CallService, grpc::ByteBuffer, grpc::ByteBuffer>(
          handle, this)));
}

}  // namespace scenecast::transport
