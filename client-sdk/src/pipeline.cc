#include <scenecast/pipeline.h>

#include "client-sdk/src/commit_pieces.h"
#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "conversions.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

constexpr size_t kMaxUnanswered = 256;
// They are kept until they are answered, to be sent again.
constexpr size_t kMaxUnansweredBytes = 64 << 20;

using CommitDuplex = Duplex<v1::CommitRequest, v1::CommitResult>;

struct Unanswered {
  std::vector<CommitDuplex::Message> pieces;
  size_t bytes = 0;
  std::function<void(const absl::StatusOr<CommitResponse>&)> on_answer;
  // The caller did not send it, and does not hear of it.
  bool silent = false;
};

}  // namespace

// It has a connection of its own, which the server keeps alive while the stream is open.
class Pipeline::Stream {
 public:
  explicit Stream(const std::shared_ptr<Connection>& of_scene)
      : of_scene_(of_scene),
        connection_(of_scene->transport(), of_scene->scene()),
        duplex_(of_scene->transport(), &Stub::PrepareAsyncCommitStream, of_scene->scene(),
                {[this](const v1::CommitResult& result) { Receive(result); },
                 [this](const absl::Status& status) { End(status); },
                 [this](const absl::Status&) { return Resume(); }}) {
    duplex_.Start();
  }
  Stream(const Stream&) = delete;
  ~Stream() { Flush().IgnoreError(); }

  absl::Status Send(const Edit& edit, SendOptions options) {
    RETURN_IF_ERROR(CheckText(edit.request()));
    const Deadline deadline = connection_.transport()->DeadlineAfter();
    v1::CommitRequest header;
    RETURN_IF_ERROR(connection_.Stamp(header));
    header.set_despite_failure(options.despite_failure);
    Unanswered commit{.on_answer = std::move(options.on_answer)};
    SendInPieces(header, edit.request(), [&](v1::CommitRequest piece) {
      commit.bytes += piece.ByteSizeLong();
      commit.pieces.push_back(std::make_shared<const v1::CommitRequest>(std::move(piece)));
      return true;
    });
    const std::vector<CommitDuplex::Message> pieces = commit.pieces;
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(Wait(lock, deadline, kMaxUnanswered - 1));
    lock.unlock();
    const std::lock_guard sending(send_mutex_);
    lock.lock();
    RETURN_IF_ERROR(ended_);
    unanswered_bytes_ += commit.bytes;
    unanswered_.push_back(std::move(commit));
    lock.unlock();
    for (const CommitDuplex::Message& piece : pieces) {
      if (!duplex_.Send(WithFailure(piece), deadline)) return GiveUp();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<CommitResponse> Flush() {
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(Wait(lock, connection_.transport()->DeadlineAfter(), 0));
    RETURN_IF_ERROR(std::exchange(failure_, absl::OkStatus()));
    return last_;
  }

 private:
  absl::Status Wait(std::unique_lock<std::mutex>& lock, Deadline deadline, size_t at_most) {
    const bool reached = answered_.wait_until(lock, deadline, [&] {
      return unanswered_.size() <= at_most && unanswered_bytes_ < kMaxUnansweredBytes;
    });
    return reached ? absl::OkStatus() : GiveUp();
  }

  absl::Status GiveUp() {
    duplex_.Cancel();
    return InDoubt(absl::DeadlineExceededError("the server did not answer the pipeline in time"));
  }

  void Receive(const v1::CommitResult& result) {
    if (result.error().code() == grpc::UNAVAILABLE) {
      duplex_.Abandon(wire::FromError(result.error()));
    } else if (result.has_error()) {
      if (failed_sequence_ == 0) failed_sequence_ = result.sequence();
      Answer(wire::FromError(result.error()));
    } else {
      Answer(Converted<CommitResponse>(result.committed()));
    }
  }

  absl::Status Resume() {
    const std::scoped_lock lock(send_mutex_, mutex_);
    // The server keeps a token alive only for a stream that has used it.
    if (v1::CommitRequest nothing; unanswered_.empty() && connection_.client() != 0) {
      RETURN_IF_ERROR(connection_.Stamp(nothing));
      nothing.set_despite_failure(true);
      nothing.set_is_volatile(true);
      unanswered_.push_back(
          {.pieces = {std::make_shared<const v1::CommitRequest>(nothing)}, .silent = true});
    }
    std::deque<CommitDuplex::Message> messages;
    for (const Unanswered& commit : unanswered_)
      messages.insert(messages.end(), commit.pieces.begin(), commit.pieces.end());
    resumed_failure_ = failed_sequence_;
    if (!messages.empty()) messages.front() = WithFailure(messages.front());
    duplex_.Reopen(std::move(messages));
    return absl::OkStatus();
  }

  // The first message of a new call tells it of the old one's failure. Needs `send_mutex_`.
  CommitDuplex::Message WithFailure(const CommitDuplex::Message& message) {
    if (resumed_failure_ == 0) return message;
    auto told = std::make_shared<v1::CommitRequest>(*message);
    told->set_failed_sequence(std::exchange(resumed_failure_, 0));
    return told;
  }

  void Answer(const absl::StatusOr<CommitResponse>& answer) {
    std::unique_lock lock(mutex_);
    if (unanswered_.empty()) return;
    if (const auto on_answer = std::move(unanswered_.front().on_answer)) {
      lock.unlock();
      on_answer(answer);
      lock.lock();
    }
    unanswered_bytes_ -= unanswered_.front().bytes;
    if (!unanswered_.front().silent) {
      failure_.Update(answer.status());
      if (answer.ok()) last_ = *answer;
    }
    unanswered_.pop_front();
    answered_.notify_all();
  }

  void End(const absl::Status& status) {
    std::unique_lock lock(mutex_);
    ended_ = status;
    size_t left = unanswered_.size();
    lock.unlock();
    for (; left > 0; --left) Answer(InDoubt(status));
  }

  // Keeps the client from ending with the pipeline.
  const std::shared_ptr<Connection> of_scene_;
  Connection connection_;
  // For the stream's thread.
  uint64_t failed_sequence_ = 0;

  // Taken before `mutex_`.
  std::mutex send_mutex_;
  uint64_t resumed_failure_ = 0;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::deque<Unanswered> unanswered_;
  size_t unanswered_bytes_ = 0;
  CommitResponse last_;
  absl::Status failure_;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  CommitDuplex duplex_;
};

absl::StatusOr<Pipeline> RemoteScene::OpenPipeline() const {
  RETURN_IF_ERROR(Info().status());
  RETURN_IF_ERROR(connection_->Token().status());
  return Pipeline(std::make_unique<Pipeline::Stream>(connection_));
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
