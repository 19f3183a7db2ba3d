// A WebSocket to a server's web port on loopback, for what a page would and would not send.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "scenecast/v1/web.pb.h"

namespace scenecast::test {

class WebSocket {
 public:
  // `address` is 127.0.0.1:PORT.
  static absl::StatusOr<std::unique_ptr<WebSocket>> Open(
      const std::string& address, const std::map<std::string, std::string>& headers = {},
      const std::string& target = "/rpc");
  virtual ~WebSocket() = default;

  // Both ignore a socket that has closed.
  virtual void SendMessage(const std::string& bytes, bool binary = true) = 0;
  virtual void SendUnframed(const std::string& bytes) = 0;
  // Nothing once the server has closed it. It skips heartbeats.
  virtual std::optional<v1::WebResponse> Read() = 0;
  // What the server gave as it closed.
  virtual int close_code() const = 0;

  void Start(const std::string& method, const std::string& token = "");
  void Send(const google::protobuf::Message& request);
  // With one request. It is OK as soon as an answer comes, and it reads no further.
  absl::Status Call(const std::string& method, const std::string& token,
                    const google::protobuf::Message& request);
  // Reads to the end of the call.
  absl::Status Finish();
};

}  // namespace scenecast::test
