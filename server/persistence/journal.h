// What a scene has that its store does not yet have.
//
// A save writes all of that, so the store always holds a state that the scene was really in.
// However often volatile commits changed a record since the last save, it is written once.
#pragma once

#include "server/model/head.h"
#include "server/persistence/scene_encoding.h"

namespace scenecast::scene {

// A commit that waits for the disk.
struct MadeRevision {
  const std::vector<RecordChange>& changes;
  const v1::CommitResponse& commit;
  uint64_t client = 0;
};

// Use it under the scene's commit lock, but for `write_lease`.
class Journal {
 public:
  // `stored` is what the store has now.
  Journal(store::Store& store, store::WriteLease write_lease, const store::StoredScene& stored,
          bool loose);

  store::WriteLease write_lease() const { return write_lease_; }
  // As in the StoredHead that was saved last.
  bool loose() const { return loose_; }

  // `before` is null for a new record. A change that is rolled back needs no undoing here.
  void NoteChange(const Key& key, const RecordRef& before) { stored_.try_emplace(key, before); }
  // It goes with the next save.
  void Defer(const Extras& extras);
  bool behind() const { return !stored_.empty() || deferrals_ > 0; }
  bool full() const { return deferrals_ >= 4096; }

  // If it fails, `extras` are dropped and the rest still waits. `made`, if given, has the commits
  // that are pending in `head`, which a shared store gets one by one.
  absl::Status Save(const Head& head, const v1::StoredHead& stored_head, const Extras& extras,
                    const std::vector<MadeRevision>* made, Instant now);

  // Whether the log has outgrown both the snapshot and `at_least`.
  bool WantsSnapshot(uint64_t at_least) const {
    return !snapshot_ && log_bytes_ > std::max(snapshot_bytes_, at_least);
  }
  // Returns the number of the first piece that a snapshot of the saved state leaves in the log. If
  // that is then not stored, the next is wanted once the log has grown as much again.
  uint64_t BeginSnapshot();
  struct Snapshot {
    uint64_t log_start = 0;
    store::Run run;
    Instant due;
  };
  void HoldSnapshot(Snapshot snapshot);
  // The one that is held, once it is due.
  std::optional<Snapshot> TakeSnapshot(Instant now);

 private:
  store::Store& store_;
  const store::WriteLease write_lease_;
  bool loose_;
  uint64_t next_piece_;
  uint64_t log_bytes_;
  uint64_t snapshot_bytes_;
  // The stored version of each record that has changed. Holding it keeps its assets on the disk.
  RecordTable stored_;
  Extras deferred_;
  uint64_t deferrals_ = 0;
  std::optional<Snapshot> snapshot_;
};

}  // namespace scenecast::scene
