// A scene as its readers see it.
#pragma once

#include <condition_variable>
#include <set>

#include "scenecast/v1/catalog.pb.h"
#include "server/components/node/ancestor_chain.h"
#include "server/model/scene_clock.h"
#include "server/state/observers.h"
#include "server/state/publication.h"

namespace scenecast::scene {

// Thread-safe. Its lock is held only to read or to swap in a change, so readers and the renderer
// never wait for a commit to be worked out or stored.
class PublishedState {
 public:
  // It starts as an empty scene in a new epoch.
  PublishedState(TimeSource now, SimulationSnapshot simulation);

  Instant now() const { return now_(); }
  Position position() const;
  Totals totals() const;
  // Fills in all but the scene's name, its expiry and whether it is durable.
  void Describe(v1::SceneInfo& info) const;
  // Each of its calls sees the scene as it is then.
  Lookup lookup() const;
  // Every record as it was written, at one position.
  Delta Snapshot() const;
  // Whether it has anything that those would not give back.
  bool HasLiveState() const;

  struct Nodes {
    Position position;
    // With their simulated poses.
    std::vector<AncestorChain> chains;
    SimulationSnapshot simulation;
  };
  // All at one position. An error is on `field`.
  absl::StatusOr<Nodes> ReadNodes(const std::string& field, std::span<const std::string> ids) const;

  // The nodes that have a sound or a reverb zone, all at one position.
  struct Audible {
    Position position;
    RecordRef settings;
    // In order of ID, with their simulated poses.
    std::vector<std::pair<std::string, AncestorChain>> nodes;
  };
  Audible ReadAudible() const;

  // Returns a function that gives what changed since it was last called, and everything at first.
  // However often a record changed, it comes once. The function must go before this object does.
  std::function<Delta()> Follow();
  // Returns once the scene includes `position`. It asks `give_up` now and then.
  absl::Status WaitFor(const Position& position, const std::function<bool()>& give_up) const;
  // EPOCH_CHANGED for a position that the scene can never reach.
  absl::Status CheckEpoch(const Position& position) const;

  Observers& observers() { return observers_; }
  // A realtime clock runs while the scene has a view. `change` is 1 or -1.
  void CountView(int change);
  bool viewed() const;

  // OK while the scene is open. Until it is closed, this takes no lock.
  absl::Status status() const;
  // Restarts the time to expiry.
  void Touch();
  Instant last_used() const;
  // Whether it has had no view, no step in progress and no use for that long.
  bool IdleFor(double seconds) const;

  // The rest is for whoever holds the scene's commit lock, or has not yet shared the scene.
  void AddListener(PublishListener& listener) { listeners_.push_back(&listener); }
  // For a new scene that goes on from a stored one. A follower's clock moves only by its leader's.
  void Restore(const v1::StoredHead& head, bool follower);
  const RecordTable& records() const { return records_; }
  const v1::CommitResponse& last_edit() const { return last_edit_; }
  // Null if there is none.
  RecordRef Shown(const Key& key) const;

  // Stopped, and then stepped.
  SceneClock ClockAfter(std::span<const double> steps) const;
  // The clock stands while a commit simulates its steps.
  void SetStepping(bool stepping);
  // As in SceneClock. The first gives nothing once the scene is closed.
  std::optional<uint64_t> TicksOwed() const;
  double SecondsToNextTick() const;

  struct Update {
    // With whether any system is active. The clock then moves only as ticks are simulated.
    SimulationSnapshot simulation;
    bool simulating = false;
    // Null unless it is a commit, which may have steps and no edit.
    const Revision* commit = nullptr;
    const Totals* totals = nullptr;
    std::span<const double> steps{};
    // As for SceneClock::Pay.
    uint64_t simulated_ticks = 0;
    uint64_t forgiven_ticks = 0;
  };
  struct Published {
    Position position;
    // The simulation has started, or views need a new frame of it.
    bool simulation_changed = false;
  };
  // It fills in the publication's `reached`, and tells the listeners but not the observers.
  Published Publish(Update update, Publication publication);
  void Close(const absl::Status& reason);

 private:
  struct Follower {
    bool everything = true;
    absl::flat_hash_set<Key> changed{};
    // As it last took them.
    SimulationSnapshot simulation{};
  };

  Delta Take(Follower& follower);
  // These need `mutex_`.
  Position PositionLocked() const;
  Delta SnapshotLocked() const;
  void ApplyLocked(const Revision& commit);
  void UpdateClockLocked();

  const TimeSource now_;
  // These three do not change once the scene is shared.
  uint64_t epoch_;
  bool follower_ = false;
  std::vector<PublishListener*> listeners_;
  Observers observers_;
  std::atomic<bool> open_ = true;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  // These are written under the commit lock too, so its holder reads them freely.
  RecordTable records_;
  std::set<std::string> audible_;
  SimulationSnapshot simulation_;
  Totals totals_;
  uint64_t revision_ = 0;
  v1::CommitResponse last_edit_;

  absl::Status closed_;
  bool stepping_ = false;
  SceneClock clock_;
  std::list<Follower> followers_;
  int views_ = 0;
  Instant last_used_;
};

}  // namespace scenecast::scene
