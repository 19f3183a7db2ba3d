// Keeps one scene in its store.
#pragma once

#include "server/persistence/journal.h"
#include "server/state/scene_assets.h"
#include "server/state/working_state.h"

namespace scenecast::scene {

// A commit is stored before it is published, so this is called with each batch, where history and
// replication only listen. For a scene that is not durable, its functions save nothing and succeed.
// Unless they say otherwise, they need the scene's commit lock.
class Persistence {
 public:
  Persistence(const std::string& name, double expire_after_seconds, WorkingState& state,
              const Connections& connections, SceneAssets& assets, const SceneLinks& links)
      : name_(name),
        expire_after_seconds_(expire_after_seconds),
        state_(state),
        connections_(connections),
        assets_(assets),
        links_(links) {}

  // Before the scene is shared, one of these two makes it durable.
  absl::Status Create();
  // `head` is the one that the scene was loaded with, under the store's present lineage.
  absl::Status Resume(store::WriteLease write_lease, const store::StoredScene& stored,
                      const v1::StoredHead& head);
  // In a fleet, also before it is shared. While `check` fails, so do commits.
  void RequireLease(std::function<absl::Status()> check) { check_lease_ = std::move(check); }

  // These three need no lock. The journal is null unless the scene is durable.
  bool durable() const { return journal_ != nullptr; }
  const Journal* journal() const { return journal_.get(); }
  // As Checkpoints::Store.
  absl::Status SaveCheckpoint(const std::string& name, const Checkpoint* checkpoint) const;

  // Checks the lease, and settles any write that is in doubt. It sets `writable`.
  void Recover();
  // Why nothing can be committed now, or OK.
  const absl::Status& writable() const { return writable_; }

  // For a commit that has been staged. It stays in the head until it is published or rolled back.
  void NoteChanges(const std::vector<RecordChange>& changes);
  struct Attempt {
    const v1::CommitRequest& request;
    // Null unless it was tried for the first time, for a client.
    const Answer* answer = nullptr;
    // It is within its caller's rate. One that is not must cost no sync.
    bool admitted = true;
    // Null if it failed.
    const StagedCommit* commit = nullptr;
  };
  // With one write, or none if all are volatile.
  absl::Status SaveBatch(std::span<const Attempt> batch);
  // Once a batch is published.
  void AfterBatch();
  // Before a long commit, since nothing else can save the volatile ones until that ends.
  void SaveVolatileCommits();

  absl::Status SaveConnection(const std::string& token, const Connection& connection);
  void NoteClosedConnection(const std::string& token);
  absl::Status SaveUpload(const std::string& digest);
  // As for SceneLinks::Set.
  absl::Status SaveLink(const std::string& id, const v1::Link& link);

  // Saves volatile commits and the simulation when that is due, and bounds the log. It may release
  // the lock.
  void SavePeriodically(std::unique_lock<std::mutex>& lock);
  // Deletes the stored history. It takes the commit lock itself, and calls `forget` under it.
  absl::Status Purge(const std::function<void()>& forget);
  // For a scene that has closed. It fails only if something is lost.
  absl::Status SaveLast();
  absl::Status Delete();

 private:
  // What a save has of the commits that are being stored.
  struct Batch {
    std::vector<MadeRevision> made;
    std::span<const double> steps;
    bool stepped;
  };

  absl::Status Save(Extras extras, bool loose, Batch batch = {});
  absl::Status SaveWithSimulation(bool loose);
  // Of the stored state, once any that is behind has been saved.
  absl::StatusOr<Compactor::Snapshot> TakeSnapshot();
  void Compact(std::unique_lock<std::mutex>& lock);
  v1::StoredHead HeadAfter(std::span<const double> steps, bool loose) const;
  SceneState Capture() const;
  bool behind() const { return journal_->behind() || state_.simulation.unsaved(); }

  const std::string& name_;
  const double expire_after_seconds_;
  WorkingState& state_;
  const Services& services_ = state_.services;
  const Connections& connections_;
  SceneAssets& assets_;
  const SceneLinks& links_;
  std::unique_ptr<Journal> journal_;
  std::function<absl::Status()> check_lease_;

  absl::Status writable_;
  // These two are as in StoredHead.
  std::string lineage_;
  bool last_edit_volatile_ = false;
  // The simulation goes with the next save, as it is at this revision or at the latest, since the
  // tick of that save would not fit the stored one.
  std::optional<uint64_t> simulation_due_;
  // There has been a volatile commit since `last_periodic_save_`.
  bool had_volatile_commit_ = false;
  uint64_t saved_tick_ = 0;
  Instant last_periodic_save_ = services_.now();
};

}  // namespace scenecast::scene
