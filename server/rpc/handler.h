// What every gRPC handler does before and after its own work. Only service.cc includes this.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include "server/rpc/gate.h"
#include "server/rpc/pipe.h"
#include "server/telemetry/log.h"
#include "wire/errors.h"

namespace scenecast::rpc {

class Handler {
 protected:
  Handler(Gate& gate, scene::SceneRegistry& scenes) : gate_(gate), scenes_(scenes) {}

  // Runs `body` with the caller, who must have that role.
  template <typename Body>
  grpc::Status As(access::Role role, grpc::ServerContext* context, const Body& body,
                  Span span = Span::kFinite) {
    const absl::StatusOr<std::shared_ptr<const Caller>> caller = gate_.Enter(*context, span);
    absl::Status status = caller.ok() ? (*caller)->grant->Require(role) : caller.status();
    if (status.ok()) status = body(**caller);
    return status.ok() ? grpc::Status::OK : Refusal(*context, status);
  }

  // Also with the scene that `request` names.
  template <typename Request, typename Body>
  grpc::Status InScene(access::Role role, grpc::ServerContext* context, const Request& request,
                       const Body& body, Span span = Span::kFinite) {
    const auto find = [&](const Caller& caller) -> absl::Status {
      ASSIGN_OR_RETURN(const auto scene, Find(*context, caller, request.scene()));
      return body(caller, scene);
    };
    return As(role, context, find, span);
  }

  // Also with the stream's first message, which names the scene.
  template <typename In, typename Out, typename Body>
  grpc::Status InStream(access::Role role, grpc::ServerContext* context,
                        grpc::ServerReaderWriter<Out, In>* stream, const Body& body) {
    const auto find = [&](const Caller& caller) -> absl::Status {
      In first;
      if (!stream->Read(&first)) return absl::OkStatus();
      ASSIGN_OR_RETURN(const auto scene, Find(*context, caller, first.scene()));
      return body(caller, scene, first);
    };
    return As(role, context, find, Span::kOpenEnded);
  }

  absl::StatusOr<std::shared_ptr<scene::Scene>> Find(const grpc::ServerContext& context,
                                                     const Caller& caller,
                                                     const std::string& scene) {
    RETURN_IF_ERROR(CheckName(context, caller, scene));
    return scenes_.Find(scene, caller.scope());
  }

  static absl::Status CheckName(const grpc::ServerContext& context, const Caller& caller,
                                const std::string& scene) {
    const auto header = context.client_metadata().find(wire::kSceneHeader);
    if (header == context.client_metadata().end() || header->second == scene)
      return caller.grant->Require(scene);
    return wire::FieldError(
        v1::REASON_INVALID_NAME, "scene",
        fmt::format("is {}, but the metadata {} says {}", wire::Quoted(scene), wire::kSceneHeader,
                    wire::Quoted({header->second.data(), header->second.size()})));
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

  template <typename In, typename Out>
  static Pipe<In, Out> PipeOf(grpc::ServerContext* context,
                              grpc::ServerReaderWriter<Out, In>* stream) {
    return {[stream](In& message) { return stream->Read(&message); },
            // The first also carries the call's metadata, and is never held back.
            [stream, started = false](const Out& message, bool more) mutable {
              grpc::WriteOptions options;
              if (std::exchange(started, true) && more) options.set_buffer_hint();
              return stream->Write(message, options);
            },
            [context] { context->TryCancel(); }};
  }

 private:
  // As gRPC's status, with our trailers.
  static grpc::Status Refusal(grpc::ServerContext& context, const absl::Status& status) {
    v1::Error error = wire::ToError(status);
    // Text that is not ASCII triples on the wire, and all the trailers share 8 KiB.
    const std::string message = wire::Shortened(error.message(), 1500);
    telemetry::Log(
        telemetry::Level::kDebug, "a call failed",
        {{"peer", context.peer()}, {"reason", wire::ReasonName(status)}, {"error", message}});
    if (error.reason() != v1::REASON_UNSPECIFIED) {
      error.clear_message();
      context.AddTrailingMetadata(wire::kReasonTrailer, wire::ReasonName(status));
      context.AddTrailingMetadata(wire::kErrorTrailer, error.SerializeAsString());
    }
    return {static_cast<grpc::StatusCode>(status.code()), message};
  }

  Gate& gate_;
  scene::SceneRegistry& scenes_;
};

}  // namespace scenecast::rpc
