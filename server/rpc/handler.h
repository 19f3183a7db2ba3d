// What every gRPC handler does before and after its own work. Only service.cc includes this.
#pragma once

#include "server/rpc/backend.h"
#include "server/rpc/forwarding.h"
#include "server/rpc/grpc_call.h"

namespace scenecast::rpc {

class Handler {
 protected:
  using Message = google::protobuf::Message;

  explicit Handler(Backend& backend) : backend_(backend) {}

  // Runs `body` with the caller, who must have that role.
  template <typename Body>
  grpc::Status As(access::Role role, grpc::ServerContext* context, const Body& body,
                  Span span = Span::kFinite) {
    const absl::StatusOr<std::shared_ptr<const Caller>> caller =
        backend_.gate->Enter(*context, span);
    absl::Status status = caller.ok() ? (*caller)->grant->Require(role) : caller.status();
    if (status.ok()) status = body(**caller);
    return Outcome(*context, status);
  }

  // Also with the scene that `request` names. `out` is the call's response or writer, for when
  // another server answers.
  template <typename Request, typename Out, typename Body>
  grpc::Status InScene(access::Role role, grpc::ServerContext* context, const Request& request,
                       Out* out, const Body& body, Span span = Span::kFinite) {
    const auto find = [&](const Caller& caller) {
      return WithScene(*context, caller, request.scene(), {request, Answering(out)},
                       [&](const auto& scene) { return body(caller, scene); });
    };
    return As(role, context, find, span);
  }

  // Also with the stream's first message, which names the scene.
  template <typename In, typename Out, typename Body>
  grpc::Status InStream(access::Role role, grpc::ServerContext* context,
                        grpc::ServerReaderWriter<Out, In>* stream, Pace pace, const Body& body) {
    const auto find = [&](const Caller& caller) -> absl::Status {
      In first;
      if (!stream->Read(&first)) return absl::OkStatus();
      return WithScene(*context, caller, first.scene(),
                       {first, Answering(stream), pace, Reading<In>(stream)},
                       [&](const auto& scene) { return body(caller, scene, first); });
    };
    return As(role, context, find, Span::kOpenEnded);
  }

  // `body` runs only if the scene is here.
  absl::Status WithScene(
      grpc::ServerContext& context, const Caller& caller, const std::string& name, Passage passage,
      const std::function<absl::Status(const std::shared_ptr<scene::Scene>&)>& body) {
    return About(context, caller, name, passage, [&](const scene::Visitor& visitor) {
      ASSIGN_OR_RETURN(const auto scene, backend_.scenes->Find(name, visitor));
      passage.begun = true;
      return body(scene);
    });
  }

  // `attempt` is as for Reach.
  absl::Status About(grpc::ServerContext& context, const Caller& caller, const std::string& name,
                     Passage& passage,
                     const std::function<absl::Status(const scene::Visitor&)>& attempt) {
    const auto header = context.client_metadata().find(wire::kSceneHeader);
    if (header != context.client_metadata().end() && header->second != name) {
      return wire::FieldError(
          v1::REASON_INVALID_NAME, "scene",
          fmt::format("is {}, but the metadata {} says {}", wire::Quoted(name), wire::kSceneHeader,
                      wire::Quoted({header->second.data(), header->second.size()})));
    }
    RETURN_IF_ERROR(caller.grant->Require(name));
    return Reach(backend_.fleet, context, caller, passage, attempt);
  }

  static absl::Status MustStartWith(const char* field) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                            "must be the stream's first message, and come once");
  }

  // `result` is a T, or a StatusOr of one.
  template <typename T>
  static absl::Status Store(std::type_identity_t<absl::StatusOr<T>> result, T& destination) {
    ASSIGN_OR_RETURN(destination, std::move(result));
    return absl::OkStatus();
  }

  template <typename Writer>
  static auto Sender(Writer* writer) {
    return [writer](const auto& message) { return writer->Write(message); };
  }

  // For a Passage, which gives these only messages of the call's own types.
  static std::function<bool(const Message&)> Answering(Message* response) {
    return [response](const Message& message) {
      response->CopyFrom(message);
      return true;
    };
  }
  template <typename Out>
  static std::function<bool(const Message&)> Answering(
      grpc::internal::WriterInterface<Out>* writer) {
    return [writer](const Message& message) {
      return writer->Write(static_cast<const Out&>(message));
    };
  }
  template <typename In, typename Reader>
  static std::function<bool(Message&)> Reading(Reader* reader) {
    return [reader](Message& message) { return reader->Read(static_cast<In*>(&message)); };
  }

  Backend& backend_;
};

}  // namespace scenecast::rpc
