// What a scene has that its store does not yet have.
//
// A save writes all of that, so the store always holds a state that the scene was really in.
// However often volatile commits changed a record since the last save, it is written once.
#pragma once

#include "server/model/head.h"
#include "server/persistence/compactor.h"

namespace scenecast::scene {

// A commit that waits for the disk.
struct MadeRevision {
  const std::vector<RecordChange>& changes;
  v1::StoredRevision end;
};

// Use it under the scene's commit lock, but for `write_lease` and `compactor`.
class Journal {
 public:
  // `next_piece` and `loose` are as the store has them now.
  Journal(const Services& services, store::WriteLease write_lease, uint64_t next_piece, bool loose)
      : services_(services), write_lease_(write_lease), loose_(loose), next_piece_(next_piece) {}

  Compactor& compactor() { return compactor_; }
  // The number of the log's next piece.
  uint64_t next_piece() const { return next_piece_; }
  store::WriteLease write_lease() const { return write_lease_; }
  // As in the StoredHead that was saved last.
  bool loose() const { return loose_; }

  // `before` is null for a new record. A change that is rolled back needs no undoing here.
  void NoteChange(const Key& key, const RecordRef& before) { stored_.try_emplace(key, before); }
  // It goes with the next save.
  void Defer(const Extras& extras);
  bool behind() const { return !stored_.empty() || deferrals_ > 0; }
  bool full() const { return deferrals_ >= 4096; }

  // If it fails, `extras` are dropped and the rest still waits. `made` has the commits that are
  // pending in `head`, if they are to be stored one by one.
  absl::Status Save(const Head& head, const v1::StoredHead& stored_head, const Extras& extras,
                    std::vector<MadeRevision> made);

 private:
  const Services& services_;
  const store::WriteLease write_lease_;
  bool loose_;
  uint64_t next_piece_;
  // The stored version of each record that has changed. Holding it keeps its assets on the disk.
  RecordTable stored_;
  Extras deferred_;
  uint64_t deferrals_ = 0;
  Compactor compactor_{services_, write_lease_};
};

}  // namespace scenecast::scene
