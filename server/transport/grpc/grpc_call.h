// A gRPC call, as a Call.
#pragma once

#include <deque>

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/sync_stream.h>

#include "server/base/call/call.h"

namespace scenecast::transport {

// Every kind of call is served as a stream of bytes. So nothing of a request is read until its
// token has been checked, and one that does not parse gets a reason.
class GrpcCall final : public Call {
 public:
  using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  GrpcCall(grpc::ServerContext& context, Stream& stream) : context_(context), stream_(stream) {}

  std::optional<std::string> Header(const char* name) const override;
  std::string peer() const override;
  std::vector<std::string> certificate_names() const override;
  std::chrono::system_clock::time_point deadline() const override { return context_.deadline(); }
  bool cancelled() const override { return context_.IsCancelled(); }
  // The client gets the code and the text, but no trailers.
  void End(const absl::Status& status) const override;
  bool Write(const Message& message, Next next) override;

  // As gRPC's status. A failure gets our trailers.
  grpc::Status Finish(const absl::Status& status);

 private:
  std::optional<size_t> Receive() override;
  bool Parse(Message& message) override;

  grpc::ServerContext& context_;
  Stream& stream_;
  grpc::ByteBuffer request_;
  bool written_ = false;
};

// A gRPC service whose methods are added one by one. Each call has a thread.
class CallService : public grpc::Service {
 public:
  // `path` reads as "/package.Service/Method".
  void Add(std::string path, std::function<absl::Status(Call&)> serve);

 private:
  std::deque<std::string> paths_;
};

}  // namespace scenecast::transport
