// A scene's commits. Those that wait together are worked out in turn, stored at once, and then
// published.
#pragma once

#include "server/base/call/call_scope.h"
#include "server/base/concurrency/combiner.h"
#include "server/history/checkpoints.h"
#include "server/history/history.h"
#include "server/persistence/persistence.h"
#include "server/transaction/prepared_commit.h"

namespace scenecast::scene {

// What a caller may commit. Each function is optional. A retry gets its first answer without them.
struct CommitGuard {
  // Before any work is done for it.
  std::function<absl::Status(const v1::CommitRequest&)> admit{};
  // It sees the scene as the commit would leave it. It may run on another caller's thread.
  std::function<absl::Status(const v1::CommitRequest&, const Transaction&)> check{};
  // A long commit is given up once this is cancelled. It then changes nothing, and can be sent
  // again.
  CallInfo call{};
  // Rewrites a failure that could tell the caller what it may not read.
  std::function<absl::Status(const absl::Status&)> redact{};
};

// Thread-safe.
class CommitQueue {
 public:
  // It is called without the commit lock.
  using LoadPast = std::function<absl::StatusOr<Checkpoint>(const v1::RestoreRevision&)>;

  CommitQueue(WorkingState& state, Connections& connections, SceneAssets& assets, History& history,
              const Checkpoints& checkpoints, Persistence& persistence, LoadPast load_past);
  ~CommitQueue();

  // The next commits of a stream, which can share one write to the disk. `failed_sequence` is that
  // of the stream's first failure, or 0, and is kept up to date.
  std::vector<Answer> Commit(std::span<const v1::CommitRequest> requests, const CommitGuard& guard,
                             uint64_t& failed_sequence);
  // The server's own commit, which no lock of a node stops. The caller holds the commit lock.
  absl::Status CommitLocked(const v1::CommitRequest& request);

  // Until the result goes, long commits are cancelled with `reason`.
  std::shared_ptr<void> Interrupt(const absl::Status& reason);

 private:
  struct Job;
  using Batch = std::vector<Job*>;

  // The work that needs no lock.
  absl::StatusOr<PreparedCommit> Prepare(const v1::CommitRequest& request);
  void CommitAll(const std::vector<Job*>& jobs);
  CallInfo CallOf(const Job& job) const;
  // The rest need the commit lock. The first two do nothing, and say so, if the job needs a batch
  // to itself and is not `alone`.
  bool Stage(Job& job, bool alone);
  absl::StatusOr<std::optional<StagedCommit>> Apply(const Job& job, bool alone);
  void Flush(Batch& batch);
  absl::Status Save(const Batch& batch);
  absl::Status SimulateAndSave(Job& job);
  void RollBack(const Batch& batch, const absl::Status& cause);

  WorkingState& state_;
  const Services& services_;
  Connections& connections_;
  SceneAssets& assets_;
  History& history_;
  const Checkpoints& checkpoints_;
  Persistence& persistence_;
  const LoadPast load_past_;
  Combiner<Job> waiting_;

  mutable std::mutex interruptions_mutex_;
  std::list<absl::Status> interruptions_;
};

}  // namespace scenecast::scene
