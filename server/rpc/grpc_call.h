// A gRPC call's headers, stream and outcome, in our terms.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include "server/rpc/pipe.h"
#include "server/telemetry/log.h"
#include "wire/conventions.h"
#include "wire/errors.h"

namespace scenecast::rpc {

// Empty if it is missing.
inline std::string HeaderOf(const grpc::ServerContext& context, const char* name) {
  const auto header = context.client_metadata().find(name);
  if (header == context.client_metadata().end()) return "";
  return {header->second.data(), header->second.size()};
}

template <typename In, typename Out>
Pipe<In, Out> PipeOf(grpc::ServerContext* context, grpc::ServerReaderWriter<Out, In>* stream) {
  return {[stream](In& message) { return stream->Read(&message); },
          // The first also carries the call's metadata, and is never held back.
          [stream, started = false](const Out& message, bool more) mutable {
            grpc::WriteOptions options;
            if (std::exchange(started, true) && more) options.set_buffer_hint();
            return stream->Write(message, options);
          },
          [context] { context->TryCancel(); }};
}

// As gRPC's status. A failure gets our trailers.
inline grpc::Status Outcome(grpc::ServerContext& context, const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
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

}  // namespace scenecast::rpc
