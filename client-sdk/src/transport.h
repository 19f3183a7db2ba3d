// A client's channels to its server, and what every call on them has in common.
#pragma once

#include <scenecast/client.h>

#include "client-sdk/src/text_check.h"
#include "scenecast/v1/service.grpc.pb.h"
#include "wire/status_macros.h"

namespace scenecast {

using Stub = v1::Scenecast::Stub;
using Deadline = std::chrono::steady_clock::time_point;

// Thread-safe.
class Transport {
 public:
  // `options.address` is filled in.
  explicit Transport(ClientOptions options);

  const ClientOptions& options() const { return options_; }
  Stub& stub() const { return *stub_; }
  // On a TCP connection of its own, so that an upload delays no edit and no frame.
  Stub& upload_stub() const { return *upload_stub_; }

  Deadline DeadlineAfter(Timeout timeout = {}) const;

  // For a call about `scene`, which may be empty. A stream that lives on has no deadline.
  static std::unique_ptr<grpc::ClientContext> NewContext(const std::string& scene,
                                                         std::optional<Deadline> deadline);

  // With the server's reason, or with the address if the server was not reached.
  absl::Status StatusOf(const grpc::Status& status, const grpc::ClientContext& context) const;

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const std::string& scene, const Request& request,
                                Timeout timeout = {}) const {
    RETURN_IF_ERROR(CheckText(request));
    const auto context = NewContext(scene, DeadlineAfter(timeout));
    Response response;
    const grpc::Status status = (stub_.get()->*method)(context.get(), request, &response);
    if (!status.ok()) return StatusOf(status, *context);
    return response;
  }

 private:
  const ClientOptions options_;
  const std::unique_ptr<Stub> stub_;
  const std::unique_ptr<Stub> upload_stub_;
};

}  // namespace scenecast
