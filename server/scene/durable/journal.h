// What a scene has that its store does not yet have.
//
// A save writes all of that, so the store always holds a state that the scene was really in.
// However often a record changed since the last save, it is written once.
#pragma once

#include "server/scene/durable/scene_state.h"
#include "server/scene/head.h"

namespace scenecast::scene {

// Use it under the scene's commit lock, but for `id`.
class Journal {
 public:
  // `stored` is what the store has now.
  Journal(store::Store& store, store::SceneId id, const store::StoredScene& stored, bool loose);

  store::SceneId id() const { return id_; }
  // As in the StoredHead that was saved last.
  bool loose() const { return loose_; }

  // `before` is null for a new record. A change that is rolled back needs no undoing here.
  void NoteChange(const Key& key, const RecordRef& before) { stored_.try_emplace(key, before); }
  // It goes with the next save.
  void Defer(const Extras& extras);
  bool behind() const { return !stored_.empty() || deferrals_ > 0; }
  bool full() const { return deferrals_ >= 4096; }

  // If it fails, `extras` are dropped and the rest still waits.
  absl::Status Save(const Head& head, const v1::StoredHead& stored_head, const Extras& extras,
                    Instant now);

  // Whether the log has outgrown both the snapshot and `at_least`.
  bool WantsSnapshot(uint64_t at_least) const {
    return log_bytes_ > std::max(snapshot_bytes_, at_least);
  }
  // Returns the number of the first piece that a snapshot of the saved state leaves in the log. If
  // that is then not stored, the next is wanted once the log has grown as much again.
  uint64_t BeginSnapshot();
  void NoteSnapshot(const store::Pieces& snapshot);

 private:
  store::Store& store_;
  const store::SceneId id_;
  bool loose_;
  uint64_t next_piece_;
  uint64_t log_bytes_;
  uint64_t snapshot_bytes_;
  // The stored version of each record that has changed. Holding it keeps its assets on the disk.
  RecordTable stored_;
  Extras deferred_;
  uint64_t deferrals_ = 0;
};

}  // namespace scenecast::scene
