// A client's token for one scene, and the numbering of its commits.
#pragma once

#include <mutex>

#include "client-sdk/src/transport.h"

namespace scenecast {

// Thread-safe. It asks for a token at the first commit, and gives it back when it goes.
class Connection {
 public:
  Connection(std::shared_ptr<Transport> transport, std::string scene)
      : transport_(std::move(transport)), scene_(std::move(scene)) {}
  Connection(const Connection&) = delete;
  ~Connection();

  const std::shared_ptr<Transport>& transport() const { return transport_; }
  const std::string& scene() const { return scene_; }

  // Fills in the scene, the token and the next sequence number.
  absl::Status Stamp(v1::CommitRequest& request);

  // Stamps `request` and calls `attempt` until the outcome is known. The server applies it once.
  absl::Status Deliver(v1::CommitRequest& request, Deadline deadline,
                       const std::function<absl::Status()>& attempt);

 private:
  void Forget(const std::string& token);

  const std::shared_ptr<Transport> transport_;
  const std::string scene_;
  std::mutex mutex_;
  std::string token_;
  uint64_t sequence_ = 0;
};

}  // namespace scenecast
