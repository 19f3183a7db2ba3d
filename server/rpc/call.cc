#include "server/rpc/call.h"

#include <fmt/format.h>
#include <grpc/grpc.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "server/rpc/grpc_call.h"

namespace scenecast::rpc {

bool Call::Read(Message& message) {
  grpc::ByteBuffer bytes;
  if (!malformed_.ok() || !stream_.Read(&bytes)) return false;
  if (grpc::SerializationTraits<Message>::Deserialize(&bytes, &message).ok()) return true;
  malformed_ = wire::Error(v1::REASON_INVALID_VALUE,
                           fmt::format("a request does not parse as a {}: it is cut short, nested "
                                       "too deeply, of another type, or has text that is not UTF-8",
                                       message.GetTypeName()));
  return false;
}

bool Call::Send(const Message& message, grpc::WriteOptions options) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  return grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned).ok() &&
         stream_.Write(bytes, options);
}

bool Call::Write(const Message& message, bool more) {
  grpc::WriteOptions options;
  // The first also carries the call's metadata, and is never held back.
  if (std::exchange(written_, true) && more) options.set_buffer_hint();
  return Send(message, options);
}

absl::Status Call::Reply(const Message& response) {
  Send(response, grpc::WriteOptions().set_last_message());
  return absl::OkStatus();
}

// The client gets the code and the text, but no trailers.
void Call::End(const absl::Status& status) const {
  grpc_call_cancel_with_status(context.c_call(), static_cast<grpc_status_code>(status.code()),
                               wire::Shortened(std::string(status.message()), 1500).c_str(),
                               nullptr);
}

absl::Status Call::NoRequest() {
  return wire::Error(v1::REASON_INVALID_VALUE, "the call has no request");
}

absl::Status Call::WithScene(const std::string& name, const Message& first, Pace pace,
                             const std::function<absl::Status(const SceneRef&)>& body) {
  Passage passage{first, Sender(), pace, [this](Message& message) { return Read(message); }};
  return Route(name, passage, [&](const scene::Visitor& visitor) {
    ASSIGN_OR_RETURN(const SceneRef scene, backend.scenes->Find(name, visitor));
    passage.begun = true;
    return body(scene);
  });
}

absl::Status Call::About(const std::string& name, const Message& request,
                         const std::function<absl::Status(const scene::Visitor&)>& attempt) {
  Passage passage{request, Sender()};
  return Route(name, passage, attempt);
}

absl::Status Call::Route(const std::string& name, Passage& passage,
                         const std::function<absl::Status(const scene::Visitor&)>& attempt) {
  if (const std::string header = HeaderOf(context, wire::kSceneHeader);
      context.client_metadata().contains(wire::kSceneHeader) && header != name) {
    return wire::FieldError(v1::REASON_INVALID_NAME, "scene",
                            fmt::format("is {}, but the metadata {} says {}", wire::Quoted(name),
                                        wire::kSceneHeader, wire::Quoted(header)));
  }
  RETURN_IF_ERROR(caller.grant->Require(name));
  return Reach(backend.fleet, context, caller, passage, attempt);
}

absl::Status MustStartWith(const char* field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          "must be the stream's first message, and come once");
}

}  // namespace scenecast::rpc
