#include <scenecast/pipeline.h>

#include "client-sdk/src/commit_pieces.h"
#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "conversions.h"
#include "wire/errors.h"

namespace scenecast {
namespace {

constexpr size_t kMaxUnanswered = 256;

}  // namespace

// It has a connection of its own, which the server keeps alive while the stream is open.
class Pipeline::Stream {
 public:
  Stream(const std::shared_ptr<Transport>& transport, const std::string& scene)
      : connection_(transport, scene),
        duplex_(
            transport, &Stub::PrepareAsyncCommitStream, scene,
            [this](const v1::CommitResult& result) {
              Answer(result.has_error()
                         ? absl::StatusOr<CommitResponse>(wire::FromError(result.error()))
                         : Converted<CommitResponse>(result.committed()));
            },
            [this](const absl::Status& status) { End(status); }) {}
  Stream(const Stream&) = delete;
  ~Stream() { Flush().IgnoreError(); }

  absl::Status Send(const Edit& edit, SendOptions options) {
    RETURN_IF_ERROR(CheckText(edit.request()));
    const Deadline deadline = connection_.transport()->DeadlineAfter();
    v1::CommitRequest header;
    RETURN_IF_ERROR(connection_.Stamp(header));
    header.set_despite_failure(options.despite_failure);
    {
      std::unique_lock lock(mutex_);
      RETURN_IF_ERROR(Wait(lock, deadline, kMaxUnanswered - 1));
      RETURN_IF_ERROR(ended_);
      unanswered_.push_back(std::move(options));
    }
    const auto send = [&](v1::CommitRequest piece) {
      return duplex_.Send(std::move(piece), deadline);
    };
    return SendInPieces(header, edit.request(), send) ? absl::OkStatus() : GiveUp();
  }

  absl::StatusOr<CommitResponse> Flush() {
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(Wait(lock, connection_.transport()->DeadlineAfter(), 0));
    RETURN_IF_ERROR(std::exchange(failure_, absl::OkStatus()));
    return last_;
  }

 private:
  absl::Status Wait(std::unique_lock<std::mutex>& lock, Deadline deadline, size_t at_most) {
    const bool reached =
        answered_.wait_until(lock, deadline, [&] { return unanswered_.size() <= at_most; });
    return reached ? absl::OkStatus() : GiveUp();
  }

  absl::Status GiveUp() {
    duplex_.Cancel();
    return absl::DeadlineExceededError("the server did not answer the pipeline in time");
  }

  void Answer(const absl::StatusOr<CommitResponse>& answer) {
    std::unique_lock lock(mutex_);
    if (unanswered_.empty()) return;
    if (const auto on_answer = std::move(unanswered_.front().on_answer)) {
      lock.unlock();
      on_answer(answer);
      lock.lock();
    }
    unanswered_.pop_front();
    failure_.Update(answer.status());
    if (answer.ok()) last_ = *answer;
    answered_.notify_all();
  }

  void End(const absl::Status& status) {
    std::unique_lock lock(mutex_);
    ended_ = status;
    size_t left = unanswered_.size();
    lock.unlock();
    for (; left > 0; --left) Answer(status);
  }

  Connection connection_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::deque<SendOptions> unanswered_;
  CommitResponse last_;
  absl::Status failure_;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  Duplex<v1::CommitRequest, v1::CommitResult> duplex_;
};

absl::StatusOr<Pipeline> RemoteScene::OpenPipeline() const {
  RETURN_IF_ERROR(Info().status());
  return Pipeline(std::make_unique<Pipeline::Stream>(connection_->transport(), name()));
}

Pipeline::Pipeline(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

absl::Status Pipeline::Send(const Edit& edit, SendOptions options) {
  return stream_->Send(edit, std::move(options));
}
absl::StatusOr<CommitResponse> Pipeline::Flush() { return stream_->Flush(); }

}  // namespace scenecast
