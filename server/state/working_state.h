// A scene as its next commit finds it, and the way from there to its readers.
#pragma once

#include "server/state/published_state.h"

namespace scenecast::scene {

// A commit that only the disk, or its being cancelled, can now fail.
struct StagedCommit {
  std::vector<RecordChange> changes{};
  bool edits = false;
  UndoStep undo_step = UndoStep::kNone;
  // In seconds.
  std::vector<double> steps{};
  // The scene's tick before it.
  uint64_t start_tick = 0;
  // The clock jumps to this tick, by the first of those, with nothing simulated on the way.
  uint64_t jumps_to = 0;
  // The plan points into it. May be null.
  Transaction::LiveStateRef live_state{};
  SimulationPlan plan{};
  Totals totals{};
  v1::CommitResponse response{};
  // 0 for the server.
  uint64_t client = 0;
  // As in Publication.
  bool replicated = false;
  // It is simulated before it is stored, and undone if either fails. It has a batch to itself.
  bool tentative = false;
  bool simulated = false;
};

// `mutex` is the scene's commit lock. It guards all else here but `published`.
struct WorkingState {
  explicit WorkingState(const Services& services);
  WorkingState(const WorkingState&) = delete;

  // For a new scene that is not to start empty. `leader` is null unless it is a follower. The
  // records were within the limits when they were written, and load whole even if those are now
  // lower.
  absl::Status Load(const v1::StoredHead& stored, const Records& records,
                    const v1::StoredPiece& saved, const ReplicatedSimulation* leader);

  // Takes the systems through a commit and its steps. If the call is cancelled, it leaves them half
  // way.
  absl::Status Simulate(StagedCommit& commit);
  // Returns a function that puts the systems back as they are now.
  std::function<void()> BackUp(const SimulationPlan& plan);
  // It simulates the commit first, unless that is done. It does not tell the observers.
  void Publish(StagedCommit& commit);
  // After something other than a commit or a tick has changed a system, or for new uploads.
  void Republish(std::span<const std::string> uploads = {});

  // While a system is active, a realtime clock moves only by this, which simulates the ticks that
  // are due. It takes the lock itself. It returns the seconds until there is more to do, or nothing
  // if that takes a commit or a new view.
  std::optional<double> RunDueTicks();

  // For a scene that shows a past moment, and takes no commits. It simulates at most the last
  // `most_ticks` on the way, and takes the lock itself.
  absl::Status RunClockTo(uint64_t tick, uint64_t most_ticks);

  // The published records, and their live state. It takes the lock itself.
  std::pair<Delta, v1::StoredLiveState> SnapshotWithLiveState();

  // Counts the memory of what is published, and forgets that of any commit that was undone.
  void RecountMemory();

  const Services& services;
  std::mutex mutex;
  Simulation simulation{services};
  PublishedState published{services.now, simulation.Snapshot()};
  // These include the commits that wait for the disk.
  Head head{published.records()};
  SceneIndex index;
  v1::CommitResponse last_edit;
  MemoryBudget::Account memory{services.scene_memory};

 private:
  const Finder find_written_ = [this](const Key& key) { return head.Find(key); };
  const Finder find_published_ = [this](const Key& key) { return published.Shown(key); };
};

}  // namespace scenecast::scene
