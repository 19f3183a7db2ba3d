// A client's token for one scene, the numbering of its commits, and the calls that several parts of
// the SDK make on it.
#pragma once

#include <mutex>
#include <span>

#include "client-sdk/src/transport.h"

namespace scenecast {

// For a commit that was sent and never answered.
absl::Status InDoubt(const absl::Status& cause);

// Thread-safe. It asks for a token when it first needs one, keeps it alive, and gives it back when
// it goes.
class Connection {
 public:
  Connection(std::shared_ptr<Transport> transport, std::string scene)
      : transport_(std::move(transport)), scene_(std::move(scene)) {}
  Connection(const Connection&) = delete;
  ~Connection();

  const std::shared_ptr<Transport>& transport() const { return transport_; }
  const std::string& scene() const { return scene_; }
  // 0 until it has had a token.
  uint64_t client() const { return client_; }

  // Unless it is `patient`, it makes one short attempt.
  absl::StatusOr<std::string> Token(bool patient = true);
  // For a token that the server has refused.
  void Forget(const std::string& token);
  // Fills in the scene, the token and the next sequence number.
  absl::Status Stamp(v1::CommitRequest& request);

  // Stamps `request` and calls `attempt` until the outcome is known. The server applies it once.
  absl::Status Deliver(v1::CommitRequest& request, Deadline deadline,
                       const std::function<absl::Status()>& attempt);
  absl::StatusOr<CommitResponse> Commit(const v1::CommitRequest& content);

  // One attempt. It fills in the scene.
  absl::Status Read(v1::ReadSceneRequest request,
                    const std::function<void(v1::ReadSceneResponse&)>& take) const;

 private:
  // Needs `mutex_`.
  absl::Status Connect(bool patient);

  const std::shared_ptr<Transport> transport_;
  const std::string scene_;
  std::atomic<uint64_t> client_ = 0;
  std::mutex mutex_;
  std::string token_;
  std::shared_ptr<void> keeping_;
  uint64_t sequence_ = 0;
};

struct Delivery {
  Connection* connection;
  v1::CommitRequest* request;
  // The attempt sets it, for a commit that was answered in a call that went on to fail.
  bool applied = false;
};

// As Connection::Deliver, for a call that has any number of commits.
absl::Status DeliverAll(const Transport& transport, std::span<Delivery> commits, Deadline deadline,
                        const std::function<absl::Status()>& attempt);

}  // namespace scenecast
