#include "server/rpc/commit_stream.h"

#include "wire/errors.h"

namespace scenecast::rpc {

absl::StatusOr<std::optional<v1::CommitResult>> CommitPipeline::Take(v1::CommitRequest message) {
  const bool more = message.more();
  RETURN_IF_ERROR(Append(std::move(message)));
  if (more) return std::nullopt;
  const v1::CommitRequest commit = *std::exchange(partial_, std::nullopt);
  partial_bytes_ = 0;

  v1::CommitResult result;
  result.set_sequence(commit.sequence());
  if (scene::Answer answer = Answer(commit); answer.ok()) {
    *result.mutable_committed() = *std::move(answer);
  } else {
    *result.mutable_error() = wire::ToError(answer.status());
    if (!failed_sequence_) failed_sequence_ = commit.sequence();
  }
  return result;
}

absl::Status CommitPipeline::Append(v1::CommitRequest message) {
  if (message.scene() != scene_->name()) {
    return wire::FieldError(
        v1::REASON_INVALID_NAME, "scene",
        fmt::format("is {}; the stream is for {}", wire::Quoted(message.scene()),
                    wire::Quoted(scene_->name())));
  }
  const Limits& limits = scene_->services().limits;
  partial_bytes_ += message.ByteSizeLong();
  RETURN_IF_ERROR(
      CheckLimit(limits, &Limits::max_commit_bytes, partial_bytes_, "bytes in the commit"));
  if (!partial_) {
    partial_ = std::move(message);
    return absl::OkStatus();
  }
  if (message.sequence() != partial_->sequence() || message.token() != partial_->token()) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "sequence",
        "or the token changed in the middle of a commit; the last message set more");
  }
  partial_->MergeFrom(message);
  return CheckLimit(limits, &Limits::max_operations,
                    partial_->operations_size() + partial_->preconditions_size(),
                    "operations in the commit");
}

scene::Answer CommitPipeline::Answer(const v1::CommitRequest& commit) {
  ASSIGN_OR_RETURN(connection_, scene_->connections().Find(commit.token()));
  if (!failed_sequence_ || commit.despite_failure()) return scene_->Commit(commit);
  // A cancelled commit is not remembered, so it can be sent again under its number.
  return connection_->Recall(commit.sequence())
      .value_or(wire::Error(
          v1::REASON_PIPELINE_CANCELLED,
          fmt::format("not tried, because commit {} of the stream failed", *failed_sequence_)));
}

absl::Status CommitPipeline::Finish() const {
  if (!partial_) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, "more",
                          "is set on the stream's last message; its commit was not applied");
}

}  // namespace scenecast::rpc
