// A call on a WebSocket, as a Call. It is two bounded queues between the socket and the handler.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "server/base/call/call.h"

namespace scenecast::transport {

// Thread-safe.
class WebCall final : public Call {
 public:
  // `wake` tells the socket that there is something to send, or room to read. It must not wait.
  WebCall(std::map<std::string, std::string> metadata, std::string peer,
          std::vector<std::string> certificate_names, std::function<void()> wake)
      : metadata_(std::move(metadata)),
        peer_(std::move(peer)),
        certificate_names_(std::move(certificate_names)),
        wake_(std::move(wake)) {}

  std::optional<std::string> Header(const char* name) const override;
  std::string peer() const override { return peer_; }
  std::vector<std::string> certificate_names() const override { return certificate_names_; }
  // A browser keeps its own time, and closes the socket.
  std::chrono::system_clock::time_point deadline() const override {
    return std::chrono::system_clock::time_point::max();
  }
  bool cancelled() const override { return ended_; }
  // The first status counts. It follows the answers that have been written.
  void End(const absl::Status& status) const override;
  bool Write(const Message& message, Next next) override;

  // The rest is for the socket.
  void AddRequest(std::string bytes);
  void EndRequests();
  // Queues an empty response, unless the call has ended or has others waiting.
  void SendHeartbeat();
  // Whether to go on reading, with that much of the next message read. Until the handler has
  // checked the token and asks for a request, only a little is taken in.
  bool WantsMore(size_t partial_bytes) const;
  size_t waiting_request_bytes() const;
  // A serialised WebResponse.
  std::optional<std::string> TakeResponse();
  // Its last response has been taken.
  bool finished() const;

 private:
  std::optional<size_t> Receive() override;
  bool Parse(Message& message) override;

  const std::map<std::string, std::string> metadata_;
  const std::string peer_;
  const std::vector<std::string> certificate_names_;
  const std::function<void()> wake_;
  // For the thread that reads.
  std::string request_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::deque<std::string> requests_;
  size_t request_bytes_ = 0;
  bool requests_ended_ = false;
  bool reading_ = false;
  mutable std::deque<std::string> responses_;
  mutable size_t response_bytes_ = 0;
  mutable std::atomic<bool> ended_ = false;
};

// Of requests that no handler has asked for.
inline constexpr size_t kReadAheadBytes = 64 << 10;

}  // namespace scenecast::transport
