// Changes that are staged over a scene's records, and that nobody else sees yet.
#pragma once

#include "server/model/head.h"
#include "server/model/lookup.h"
#include "server/model/position.h"
#include "server/transaction/revision.h"
#include "server/transaction/scene_index.h"

namespace scenecast::v1 {
class StoredLiveState;
}

namespace scenecast::scene {

// The caller keeps other writers out. The index follows each change, and is put back unless Accept
// is called.
class Transaction {
 public:
  struct Staged {
    // Null where the record is absent.
    RecordRef before;
    RecordRef after;
    // The last operation that wrote it.
    int operation = 0;
    // No operation wrote it, so neither a lock nor a token's subtree stands in its way.
    bool consequence = false;
  };
  using StagedTable = absl::flat_hash_map<Key, Staged>;

  // `position` has the revision that the commit would make, and the tick before its steps.
  Transaction(const Head& head, SceneIndex& index, const Position& position)
      : head_(head), index_(index), totals_before_(index.totals()), position_(position) {}
  Transaction(const Transaction&) = delete;
  ~Transaction();

  // What is staged from here on counts as written by the operation of that number.
  void BeginOperation(int number) { operation_ = number; }
  // With no checks. A null record is deleted.
  void Stage(const Key& key, RecordRef record);
  // For a change that follows from those of the operations.
  void StageConsequence(const Key& key, RecordRef record);
  // Starts the clips, tracks and spins that the staged records newly ask for.
  void UpdatePlayback();
  std::vector<RecordChange> Accept();

  // The scene before the changes.
  const Head& head() const { return head_; }
  const Totals& totals_before() const { return totals_before_; }

  // The scene with the changes so far. Find gives null if there is no such record.
  const RecordRef& Find(const Key& key) const;
  std::vector<Key> ChildrenOf(const Key& node) const;
  Lookup lookup() const;
  const SceneIndex& index() const { return index_; }
  const Totals& totals() const { return index_.totals(); }

  const StagedTable& staged() const { return staged_; }
  const Position& position() const { return position_; }

  // The one that the commit restores, at the tick before its steps. Null for none.
  using LiveStateRef = std::shared_ptr<const v1::StoredLiveState>;
  const LiveStateRef& live_state() const { return live_state_; }
  void set_live_state(LiveStateRef state) { live_state_ = std::move(state); }

 private:
  const Head& head_;
  SceneIndex& index_;
  const Totals totals_before_;
  const Position position_;
  int operation_ = 0;
  StagedTable staged_;
  LiveStateRef live_state_;
};

}  // namespace scenecast::scene
