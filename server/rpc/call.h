// One call that has been let in, as its handler sees it.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include "server/rpc/backend.h"
#include "server/rpc/forwarding.h"
#include "server/rpc/pipe.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {

using SceneRef = std::shared_ptr<scene::Scene>;

// Every kind of call is served as a stream of bytes. So nothing of a request is read until its
// token has been checked, and one that does not parse gets a reason. One thread may read while
// another writes.
class Call {
 public:
  using Message = google::protobuf::Message;
  using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  Call(Backend& backend, const Caller& caller, grpc::ServerContext& context, Stream& stream)
      : backend(backend), caller(caller), context(context), stream_(stream) {}

  // False at the end of the requests, and for one that does not parse.
  bool Read(Message& message);
  // With `more`, it may wait to go out with the next.
  bool Write(const Message& message, bool more = false);
  // The one answer of a call that has one.
  template <typename Response>
  absl::Status Reply(const absl::StatusOr<Response>& response) {
    return response.ok() ? Reply(*response) : response.status();
  }
  absl::Status Reply(const Message& response);
  // Ends it with that status, from any thread, even while its handler waits to read or write.
  void End(const absl::Status& status) const;
  // Why the last read failed, if not for the end of the requests.
  const absl::Status& malformed() const { return malformed_; }

  auto Sender() {
    return [this](const Message& message) { return Write(message); };
  }
  auto Ender() const {
    return [this](const absl::Status& status) { End(status); };
  }
  template <typename In, typename Out>
  Pipe<In, Out> AsPipe() {
    return {[this](In& message) { return Read(message); },
            [this](const Out& message, bool more) { return Write(message, more); },
            [this] { End(absl::CancelledError()); }};
  }

  // The first request, which every call must have.
  template <typename Request>
  absl::StatusOr<Request> First() {
    if (Request request; Read(request)) return request;
    return NoRequest();
  }
  // Reads that, and runs `body` with it and the scene that it names.
  template <typename Request, typename Body>
  absl::Status InScene(const Body& body, Pace pace = Pace::kSingle) {
    Request request;
    if (!Read(request)) return pace == Pace::kSingle ? NoRequest() : absl::OkStatus();
    return WithScene(request.scene(), request, pace,
                     [&](const SceneRef& scene) { return body(scene, request); });
  }
  // `body` runs only if the scene is here. Otherwise the call, which began with `first`, goes to
  // the server that has it.
  absl::Status WithScene(const std::string& name, const Message& first, Pace pace,
                         const std::function<absl::Status(const SceneRef&)>& body);
  // For a scene that need not exist. `attempt` is as for Reach.
  absl::Status About(const std::string& name, const Message& request,
                     const std::function<absl::Status(const scene::Visitor&)>& attempt);

  Backend& backend;
  const Caller& caller;
  grpc::ServerContext& context;

 private:
  static absl::Status NoRequest();
  bool Send(const Message& message, grpc::WriteOptions options);
  absl::Status Route(const std::string& name, Passage& passage,
                     const std::function<absl::Status(const scene::Visitor&)>& attempt);

  Stream& stream_;
  absl::Status malformed_;
  bool written_ = false;
};

absl::Status MustStartWith(const char* field);

}  // namespace scenecast::rpc
