// A pipeline of commits to one scene.
#pragma once

#include "server/scene/scene.h"

namespace scenecast::rpc {

// Joins the messages of each commit, applies it, and cancels those that follow a failure.
class CommitPipeline {
 public:
  explicit CommitPipeline(std::shared_ptr<scene::Scene> scene) : scene_(std::move(scene)) {}

  // The answer, if `message` ends a commit. An error is a misuse that ends the stream.
  absl::StatusOr<std::optional<v1::CommitResult>> Take(v1::CommitRequest message);

  // An error if the stream stopped in the middle of a commit.
  absl::Status Finish() const;

 private:
  absl::Status Append(v1::CommitRequest message);
  scene::Answer Answer(const v1::CommitRequest& commit);

  const std::shared_ptr<scene::Scene> scene_;
  // Keeps the token from expiring while the stream is open.
  std::shared_ptr<scene::Connection> connection_;
  std::optional<v1::CommitRequest> partial_;
  uint64_t partial_bytes_ = 0;
  std::optional<uint64_t> failed_sequence_;
};

}  // namespace scenecast::rpc
