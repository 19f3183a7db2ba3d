// Messages and plain bytes, in order, over a socket between the server and a worker.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include <google/protobuf/message_lite.h>

namespace scenecast::ipc {

// A worker is started with this flag alone, and finds its two sockets at these numbers.
inline constexpr char kWorkerFlag[] = "--render-worker";
inline constexpr int kJobSocket = 3;
inline constexpr int kBlobSocket = 4;
// Its exit code when an allocation fails.
inline constexpr int kOutOfMemory = 12;

// One thread may read while another writes. Each call blocks, and is false once the other end has
// gone.
class Channel {
 public:
  // It closes the socket.
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  ~Channel();

  // With `more`, it may wait to go out with the next.
  bool Write(const google::protobuf::MessageLite& message, bool more = false);
  bool WriteBytes(std::span<const std::byte> bytes);

  // Also false for one that does not parse, or that is longer than `most_bytes`.
  bool Read(google::protobuf::MessageLite& message, uint32_t most_bytes = INT32_MAX) const;
  bool ReadBytes(std::span<std::byte> bytes) const;

  // Whether a write is waiting for the other end. Any thread may ask.
  bool sending() const { return sending_; }
  // Ends both sides, from any thread.
  void Shutdown() const;

 private:
  bool Flush();
  bool Send(std::span<const std::byte> bytes);

  const int socket_;
  std::string unsent_;
  std::atomic<bool> sending_ = false;
};

}  // namespace scenecast::ipc
