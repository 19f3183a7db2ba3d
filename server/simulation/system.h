// A system simulates one kind of component on the scene's clock. system_list.cc lists them.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "scenecast/v1/stored.pb.h"
#include "server/model/services.h"
#include "server/simulation/delta.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

struct BodyView;

// What a leader sends its followers besides the records. They work nothing out by themselves.
struct ReplicatedSimulation {
  // As Save would write it. Those of several steps can be merged.
  v1::StoredPiece changes;
  // Null if they are as before.
  std::shared_ptr<const BodyView> bodies;
};

// A commit that can still fail.
struct PlanContext {
  const v1::CommitRequest& request;
  // It has applied the request.
  const Transaction& transaction;
  // That the request's steps come to.
  uint64_t ticks = 0;
  // The transaction has all of a scene that is being loaded or copied. No limit may refuse that.
  bool loading = false;
  // Null unless the scene is a follower.
  const ReplicatedSimulation* leader = nullptr;
  // What Save wrote, for the systems to go on from: the stored state, the leader's changes, or a
  // live state that the commit restores. It lasts until the plan is applied. Null for none.
  const v1::StoredPiece* saved = nullptr;
};

// What a commit will do to one system. Each derives its own.
struct SystemPlan {
  virtual ~SystemPlan() = default;

  // The next commit can be planned only once this is applied.
  bool changes_state = false;
  // It takes over about 0.1 seconds, and so is worth a backup that lets it be cancelled.
  bool lengthy = false;
  // It changes what Save writes, which must be stored together with its revision and its tick.
  bool changes_saved_state = false;
  // As System::memory_bytes will then be, if that may change.
  std::optional<uint64_t> memory_bytes;
  std::vector<std::string> warnings;
};

// The scene while a plan is applied or a tick is simulated.
struct StepContext {
  // Its records as they were written, and as the systems so far show them.
  const Finder& written;
  const Finder& shown;
  // As it last showed to readers.
  const Finder& published;
  uint64_t tick = 0;
  // The published revision, and the one that the commit makes. They are equal with no edit.
  uint64_t last_revision = 0;
  uint64_t revision = 0;
  // The commit's, if there is one.
  std::span<const RecordChange> changes;
  // A system sets this if it has moved nodes in this tick, for those after it in the list.
  bool nodes_moved = false;
};

// What one system shows at one position. It is shared with readers, and each `earlier` is of the
// same system.
class SystemSnapshot {
 public:
  virtual ~SystemSnapshot() = default;

  // The record with any simulated pose. That is all it takes to move a node in every picture.
  virtual RecordRef Shown(const Key& /*key*/, const RecordRef& record) const { return record; }
  // Adds the records for which Shown now gives something else.
  virtual void AddChangedKeys(const SystemSnapshot& /*earlier*/,
                              absl::flat_hash_set<Key>& /*keys*/) const {}
  // Adds whatever else the renderer draws of it. Calls never overlap.
  virtual void AddTo(Delta& /*delta*/, const Finder& /*shown*/) const {}
  // Whether views need a new frame.
  virtual bool LooksDifferentFrom(const SystemSnapshot& earlier) const { return this != &earlier; }
  // Whether it has anything that the records alone would not give back.
  virtual bool HasLiveState(uint64_t /*tick*/) const { return false; }
};
using SystemSnapshotRef = std::shared_ptr<const SystemSnapshot>;

// It runs under its scene's commit lock. Its state must follow from its commits and ticks alone.
class System {
 public:
  virtual ~System() = default;

  // Checks a commit, and changes nothing. It may give null. A plan may point into the request.
  virtual absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& /*context*/) const {
    return nullptr;
  }
  // For every commit, before its steps. `plan` is what Plan gave. It cannot fail.
  virtual void Apply(const SystemPlan* plan, const StepContext& context) = 0;
  // Simulates the tick that ends at `context.tick`. It is called while any system is active.
  virtual void Step(StepContext& context) = 0;
  // Refuses a commit whose steps have taken more work than could be foreseen. Its plan must be
  // `lengthy`.
  virtual absl::Status CheckWork() const { return absl::OkStatus(); }
  // Whether a step would do anything.
  virtual bool active() const = 0;
  // As SystemSnapshot::Shown, for the present state.
  virtual RecordRef Shown(const Key& /*key*/, const RecordRef& record) const { return record; }
  // Never null.
  virtual SystemSnapshotRef Snapshot() = 0;

  // Returns a function that undoes the plan and the steps after it, given the scene as it was.
  using Revert = std::function<void(const StepContext&)>;
  virtual Revert BackUp(const SystemPlan* plan) = 0;

  // For a system whose state outlives a restart. Save writes what has changed since MarkSaved, or
  // everything, as it is at `revision`. It comes back in a PlanContext.
  virtual bool unsaved() { return false; }
  virtual void Save(bool /*everything*/, uint64_t /*revision*/, v1::StoredPiece& /*piece*/) {}
  virtual void MarkSaved() {}

  // What a follower needs since the last publication, or everything for a new one.
  virtual void Replicate(bool /*everything*/, ReplicatedSimulation& /*out*/) {}

  // Readers and followers now have `position`, so watches may take the events up to there.
  virtual void NotePublished(const Position& /*position*/) {}
  // Adds what it has had to leave out of its steps, for the next commit's answer.
  virtual void TakeWarnings(std::vector<std::string>& /*warnings*/) {}
  // What it holds beyond what its components' amounts count.
  virtual uint64_t memory_bytes() { return 0; }
};

}  // namespace scenecast::scene
