// A client's channels to its server, and what every call on them has in common.
#pragma once

#include <grpcpp/security/credentials.h>
#include <scenecast/client.h>

#include "client-sdk/src/backoff.h"
#include "client-sdk/src/text_check.h"
#include "client-sdk/src/token_keeper.h"
#include "scenecast/v1/service.grpc.pb.h"
#include "wire/status/status_macros.h"

namespace scenecast {

using Stub = v1::Scenecast::Stub;
using Deadline = std::chrono::steady_clock::time_point;

// Thread-safe.
class Transport {
 public:
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  // `options` are complete and checked.
  explicit Transport(ClientOptions options,
                     const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                         grpc::InsecureChannelCredentials());

  const ClientOptions& options() const { return options_; }
  // As in ConnectRequest.
  const std::string& key() const { return key_; }
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  Stub& stub() const { return *stub_; }
  // On a TCP connection of its own, so that an upload delays no edit and no frame.
  Stub& upload_stub() const { return *upload_stub_; }
  TokenKeeper& tokens() { return tokens_; }

  Deadline DeadlineAfter(Timeout timeout = {}) const;

  // For a call about `scene`, which may be empty. A stream that lives on has no deadline.
  std::unique_ptr<grpc::ClientContext> NewContext(const std::string& scene,
                                                  std::optional<Deadline> deadline) const;

  // With the server's reason. Any broken connection is UNAVAILABLE, with the address.
  absl::Status StatusOf(const grpc::Status& status, const grpc::ClientContext& context) const;

  // Calls `attempt` while it gives UNAVAILABLE, and there is time. It may reset the backoff.
  absl::Status Retry(Deadline deadline, const std::function<absl::Status()>& attempt,
                     Backoff* backoff = nullptr) const;

  // Waits between attempts, until `until` or `cancelled`, which it asks now and then. A plain sleep
  // would not do: gRPC makes a new connection only while some thread waits on it, or after 5 s.
  void Pause(Deadline until, const std::function<bool()>& cancelled = {}) const;

  // One attempt.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Try(Method<Request, Response> method, const std::string& scene,
                               const Request& request, Deadline deadline) const {
    RETURN_IF_ERROR(CheckText(request));
    const auto context = NewContext(scene, deadline);
    Response response;
    const grpc::Status status = (stub_.get()->*method)(context.get(), request, &response);
    if (!status.ok()) return StatusOf(status, *context);
    return response;
  }

  // For a call that is safe to repeat.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const std::string& scene,
                                const Request& request) const {
    const Deadline deadline = DeadlineAfter();
    absl::StatusOr<Response> response;
    RETURN_IF_ERROR(Retry(
        deadline, [&] { return (response = Try(method, scene, request, deadline)).status(); }));
    return response;
  }

  // For one that is not. It waits for a connection, and then tries again only if the server says
  // that it did nothing.
  template <typename Request, typename Response>
  absl::StatusOr<Response> CallOnce(Method<Request, Response> method, const std::string& scene,
                                    const Request& request) const {
    const Deadline deadline = DeadlineAfter();
    absl::StatusOr<Response> response;
    RETURN_IF_ERROR(Retry(deadline, [&] {
      RETURN_IF_ERROR(
          Try(&Stub::GetServerInfo, scene, v1::GetServerInfoRequest(), deadline).status());
      response = Try(method, scene, request, deadline);
      return TurnedAway(response.status()) ? response.status() : absl::OkStatus();
    }));
    return response;
  }

 private:
  static bool TurnedAway(const absl::Status& status);
  absl::Status KeepAlive(const std::string& scene, const std::string& token,
                         const std::stop_token& stop) const;

  const ClientOptions options_;
  const std::string key_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::shared_ptr<grpc::Channel> upload_channel_;
  const std::unique_ptr<Stub> stub_;
  const std::unique_ptr<Stub> upload_stub_;
  // Last, since its thread uses the rest.
  TokenKeeper tokens_{std::bind_front(&Transport::KeepAlive, this)};
};

}  // namespace scenecast
