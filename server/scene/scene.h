// One authoritative scene.
#pragma once

#include <condition_variable>
#include <list>

#include "scenecast/v1/catalog.pb.h"
#include "server/scene/connections.h"
#include "server/scene/delta.h"
#include "server/scene/ledger.h"
#include "server/scene/lookup.h"
#include "server/scene/particles/particle_world.h"
#include "server/scene/scene_clock.h"
#include "server/scene/trail_recorder.h"

namespace scenecast::scene {

class Transaction;

// What all scenes share. It outlives them.
struct Services {
  const Limits& limits;
  assets::AssetCache& assets;
  TimeSource now = SteadyNow;
};

// Thread-safe, and always owned by a shared_ptr. Commits take turns, and each is published under a
// short lock of its own, so readers and the renderer never wait for one to be worked out.
class Scene : public std::enable_shared_from_this<Scene> {
 public:
  // Ends a subscription when it goes.
  using Subscription = std::shared_ptr<void>;

  Scene(std::string name, double expire_after_seconds, Services services);

  const std::string& name() const { return name_; }
  const Services& services() const { return services_; }
  Connections& connections() { return connections_; }

  Position position() const;
  v1::SceneInfo Info() const;
  // Each of its calls sees the scene as it is then.
  Lookup lookup() const;
  // Every record, at one position.
  Delta Snapshot() const;

  // `check`, if given, sees the scene as the commit would leave it, and can refuse the commit.
  using Check = std::function<absl::Status(const Lookup&)>;
  Answer Commit(const v1::CommitRequest& request, const Check& check = nullptr);

  // Returns once the scene includes `position`. It asks `give_up` now and then.
  absl::Status WaitFor(const Position& position, const std::function<bool()>& give_up) const;
  // EPOCH_CHANGED for a position that the scene can never reach.
  absl::Status CheckEpoch(const Position& position) const;

  // Returns a function that gives what changed since it was last called, and everything at first.
  // However often a record changed, it comes once.
  std::function<Delta()> Follow();

  // A realtime clock runs while the scene is observed. `on_change` gets the position of each commit
  // or simulated tick that changed something, or why the scene closed. It runs on the committer's
  // thread, and must return quickly and neither commit nor end a subscription.
  using Observer = std::function<void(const absl::StatusOr<Position>&)>;
  Subscription Observe(Observer on_change);
  bool observed() const;

  // While a scene has particles, its realtime clock moves only by this, which simulates the ticks
  // that are due and tells observers of them. It returns the seconds until there is more to do, or
  // nothing if that takes a commit or a new observer.
  std::optional<double> Simulate();
  v1::ParticleCounts CountParticles() const;
  // It gets the events from here on, until it is dropped.
  absl::StatusOr<std::shared_ptr<ParticleWatch>> WatchParticles(const v1::ParticleFilter& filter);

  // Fails every later commit and wait with `reason`. With `unchanged_since`, it is refused if the
  // scene was edited after that.
  absl::Status Close(const absl::Status& reason,
                     const std::optional<Position>& unchanged_since = {});
  // OK while the scene is open.
  absl::Status status() const;

  // Restarts the time to expiry.
  void Touch();
  bool Expired() const;

 private:
  struct Follower {
    bool everything = true;
    absl::flat_hash_set<Key> changed;
  };

  Answer Apply(const v1::CommitRequest& request, const std::string& author, const Check& check);
  // How many ticks its steps come to.
  uint64_t TicksOf(const Transaction& transaction) const;
  void Publish(Transaction& transaction, v1::CommitResponse& response);
  void Notify(const absl::StatusOr<Position>& event);
  Delta Take(Follower& follower);
  // These need `state_mutex_`.
  Position PositionLocked() const;
  Delta SnapshotLocked() const;
  void UpdateClockLocked();

  const std::string name_;
  const double expire_after_seconds_;
  const Services services_;
  const uint64_t epoch_;
  Connections connections_;

  // The locks are taken in this order. What `state_mutex_` guards is written only under both it and
  // `commit_mutex_`, but for the clock and the members after it.
  std::mutex commit_mutex_;
  Ledger ledger_;
  ParticleWorld particles_{services_.limits};

  std::mutex observers_mutex_;
  std::list<Observer> observers_;

  mutable std::mutex state_mutex_;
  mutable std::condition_variable state_changed_;
  RecordTable records_;
  std::shared_ptr<const ParticleView> particle_view_;
  Totals totals_;
  uint64_t revision_ = 0;
  v1::CommitResponse last_edit_;
  absl::Status closed_;
  // A commit is simulating its steps, so the clock must stand.
  bool stepping_ = false;
  SceneClock clock_;
  TrailRecorder trails_;
  std::list<Follower> followers_;
  uint32_t observer_count_ = 0;
  Instant last_used_;
};

}  // namespace scenecast::scene
