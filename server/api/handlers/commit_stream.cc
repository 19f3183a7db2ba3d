#include "server/api/handlers/commit_stream.h"

#include <thread>

#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

// With this much waiting, the stream is not read.
constexpr size_t kMostWaiting = 256;
constexpr size_t kMostWaitingBytes = wire::kChunkBytes;

class Committer {
 public:
  Committer(scene::Scene& scene, const scene::CommitGuard& guard, Call& call)
      : scene_(scene), guard_(guard), call_(call) {}
  Committer(const Committer&) = delete;

  // It first commits what is waiting.
  ~Committer() {
    {
      const std::lock_guard lock(mutex_);
      ended_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  void Add(v1::CommitRequest commit, size_t bytes, MemoryBudget::Lease memory) {
    std::unique_lock lock(mutex_);
    if (memory.use_count() > 0) waiting_memory_.push_back(std::move(memory));
    waiting_.push_back(std::move(commit));
    waiting_bytes_ += bytes;
    changed_.notify_all();
    changed_.wait(
        lock, [&] { return waiting_.size() < kMostWaiting && waiting_bytes_ < kMostWaitingBytes; });
  }

 private:
  // The last ones are done with.
  std::vector<v1::CommitRequest> Take() {
    taken_memory_.clear();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_ || !waiting_.empty(); });
    waiting_bytes_ = 0;
    taken_memory_.swap(waiting_memory_);
    changed_.notify_all();
    return std::exchange(waiting_, {});
  }

  void Run() {
    uint64_t failed_sequence = 0;
    // What follows a commit that is to be sent again must not overtake it.
    absl::Status outage;
    // Keeps the token from expiring while the stream is open.
    std::shared_ptr<scene::Connection> connection;
    for (auto commits = Take(); !commits.empty(); commits = Take()) {
      connection = scene_.connections().Find(commits.back().token()).value_or(nullptr);
      const std::vector<scene::Answer> answers =
          outage.ok() ? scene_.commits().Commit(commits, guard_, failed_sequence)
                      : std::vector<scene::Answer>(commits.size(), outage);
      v1::CommitResult result;
      for (size_t i = 0; i < answers.size(); ++i) {
        const absl::Status& status = answers[i].status();
        if (absl::IsUnavailable(status) ||
            (absl::IsCancelled(status) && wire::ReasonName(status).empty()))
          outage = status;
        scene::WriteResult(commits[i].sequence(), answers[i], result);
        call_.Write(result, i + 1 < answers.size() ? Call::Next::kAtOnce : Call::Next::kUnknown);
      }
      commits.clear();
    }
  }

  scene::Scene& scene_;
  const scene::CommitGuard& guard_;
  Call& call_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<v1::CommitRequest> waiting_;
  size_t waiting_bytes_ = 0;
  std::vector<MemoryBudget::Lease> waiting_memory_;
  std::vector<MemoryBudget::Lease> taken_memory_;
  bool ended_ = false;
  std::thread thread_{[this] { Run(); }};
};

absl::Status Join(v1::CommitRequest& message, std::optional<v1::CommitRequest>& commit,
                  const Limits& limits) {
  if (!commit) {
    commit = std::move(message);
    return absl::OkStatus();
  }
  if (message.sequence() != commit->sequence() || message.token() != commit->token()) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "sequence",
        "or the token changed in the middle of a commit; the last message set more");
  }
  commit->MergeFrom(message);
  return CheckLimit(limits, &Limits::max_operations,
                    commit->operations_size() + commit->preconditions_size(),
                    "operations in the commit");
}

}  // namespace

absl::Status RunCommitStream(scene::Scene& scene, const scene::CommitGuard& guard,
                             v1::CommitRequest message, Call& call) {
  const Limits& limits = scene.services().limits;
  Committer committer(scene, guard, call);
  std::optional<v1::CommitRequest> commit;
  size_t bytes = 0;
  do {
    if (message.scene() != scene.name()) {
      return wire::FieldError(
          v1::REASON_INVALID_NAME, "scene",
          fmt::format("is {}; the stream is for {}", wire::Quoted(message.scene()),
                      wire::Quoted(scene.name())));
    }
    bytes += message.ByteSizeLong();
    RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_commit_bytes, bytes, "bytes in the commit"));
    const bool more = message.more();
    RETURN_IF_ERROR(Join(message, commit, limits));
    if (more) {
      call.KeepLastRequest();
    } else {
      ASSIGN_OR_RETURN(MemoryBudget::Lease memory, call.TakeRequestMemory());
      committer.Add(*std::exchange(commit, std::nullopt), std::exchange(bytes, 0),
                    std::move(memory));
    }
  } while (call.Read(message));
  if (!commit) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, "more",
                          "is set on the stream's last message; its commit was not applied");
}

}  // namespace scenecast::api
