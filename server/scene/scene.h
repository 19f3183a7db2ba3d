// One authoritative scene.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>

#include "scenecast/v1/catalog.pb.h"
#include "server/limits/call_scope.h"
#include "server/limits/combiner.h"
#include "server/scene/connections.h"
#include "server/scene/delta.h"
#include "server/scene/head.h"
#include "server/scene/input_hub.h"
#include "server/scene/ledger.h"
#include "server/scene/lineage.h"
#include "server/scene/lookup.h"
#include "server/scene/particles/particle_world.h"
#include "server/scene/physics/body_world.h"
#include "server/scene/scene_clock.h"
#include "server/scene/services.h"
#include "server/scene/sharing/checkpoint.h"
#include "server/scene/sharing/recent_revisions.h"
#include "server/scene/sharing/replaced_assets.h"
#include "server/scene/sharing/undo_stacks.h"
#include "server/scene/trail_recorder.h"

namespace scenecast::v1 {
class StoredHead;
}

namespace scenecast::scene {

class Journal;
class Original;
class Relay;
class Transaction;
struct Extras;
struct Imitation;
struct MadeRevision;
struct SceneState;

// What a caller may commit. Each part is optional. A retry gets its first answer without them.
struct CommitGuard {
  // Before any work is done for it.
  std::function<absl::Status(const v1::CommitRequest&)> admit{};
  // It sees the scene as the commit would leave it. It may run on another caller's thread.
  std::function<absl::Status(const v1::CommitRequest&, const Transaction&)> check{};
  // A long commit is given up once this is cancelled. It then changes nothing, and can be sent
  // again.
  CallInfo call{};
};

// Thread-safe, and always owned by a shared_ptr. Commits take turns, and each is published under a
// short lock of its own, so readers and the renderer never wait for one to be worked out or stored.
class Scene : public std::enable_shared_from_this<Scene> {
 public:
  // Ends a subscription when it goes.
  using Subscription = std::shared_ptr<void>;

  Scene(std::string name, double expire_after_seconds, Services services);
  ~Scene();

  // Before it is shared, call Adopt if it is not to start empty, and then one of the other two if
  // it is to be durable.
  absl::Status Adopt(SceneState state);
  absl::Status CreateInStore();
  absl::Status ContinueInStore(std::unique_ptr<Journal> journal);
  // In a fleet, also before it is shared. While `standing` fails, so do commits.
  void CommitOnlyWith(std::function<absl::Status()> standing) { standing_ = std::move(standing); }
  // Null unless it is durable.
  const Journal* journal() const { return journal_.get(); }

  // In relay/scene_relay.cc. A relay gets the scene as it is, and then each step that it takes,
  // until it is dropped.
  absl::StatusOr<std::shared_ptr<Relay>> OpenRelay();
  // In place of Adopt, for a scene that only shows what a relay of another gives.
  absl::Status StartImitating(std::shared_ptr<Original> original, Imitation first);
  absl::Status Imitate(const Imitation& step);

  const std::string& name() const { return name_; }
  const Services& services() const { return services_; }

  // To open and close one so that the store knows of it, use the two below.
  Connections& connections() { return connections_; }
  // `author` is an access token's name, or empty. `quota` is that token's.
  absl::StatusOr<v1::ConnectResponse> Connect(const v1::ConnectRequest& request,
                                              const std::string& author, const Limits& quota = {});
  void Disconnect(const std::string& token);

  Position position() const;
  v1::SceneInfo Info() const;
  // Each of its calls sees the scene as it is then.
  Lookup lookup() const;
  Totals totals() const;
  // A node and its ancestors, at one position. An error is on `field`.
  absl::StatusOr<std::pair<Position, Lineage>> LineageOf(const std::string& field,
                                                         const std::string& id) const;
  // Every record, at one position.
  Delta Snapshot() const;
  // As RecentRevisions::After. It waits up to `wait` for there to be one.
  std::optional<std::vector<RevisionRef>> RevisionsAfter(uint64_t revision, size_t most,
                                                         Seconds wait) const;

  Answer Commit(const v1::CommitRequest& request, const CommitGuard& guard = {});
  // The next commits of a stream, which can share one write to the disk. `failed_sequence` is that
  // of the stream's first failure, or 0, and is kept up to date.
  std::vector<Answer> Commit(std::span<const v1::CommitRequest> requests, const CommitGuard& guard,
                             uint64_t& failed_sequence);

  absl::StatusOr<v1::Checkpoint> CreateCheckpoint(const std::string& name);
  absl::Status DeleteCheckpoint(const std::string& name);
  Checkpoints checkpoints() const;

  // An asset is the scene's once it has been uploaded for it or used in it.
  absl::Status NoteUpload(const std::string& digest);
  bool HasAsset(const std::string& digest) const;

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

  // While a scene has particles or bodies that are awake, its realtime clock moves only by this,
  // which simulates the ticks that are due and tells observers of them. It returns the seconds
  // until there is more to do, or nothing if that takes a commit or a new observer.
  std::optional<double> Simulate();
  v1::ParticleCounts CountParticles() const;
  // It gets the events from here on, until it is dropped.
  absl::StatusOr<std::shared_ptr<ParticleWatch>> WatchParticles(const v1::ParticleFilter& filter);

  // In physics/scene_bodies.cc. All but the first wait for any commit or step that is under way.
  absl::StatusOr<v1::NodePoses> Poses(const v1::GetPosesRequest& request) const;
  // Returns the position that `read` saw.
  Position ReadBodies(const std::function<void(const BodyWorld&)>& read);
  absl::StatusOr<std::shared_ptr<ContactReporter::Queue>> WatchContacts(
      const v1::ContactFilter& filter);
  // As in BodyWorld. A locked node cannot be grabbed.
  std::optional<Grip> Grab(const std::string& id, const std::string& viewer,
                           const glm::dvec3& anchor);
  void Drag(const Grip& grip, const glm::dvec3& target);
  void Release(const Grip& grip, const std::optional<glm::dvec3>& velocity);

  InputHub& inputs() { return inputs_; }

  // Drops what has expired, saves volatile commits and bodies, and bounds the log. Call it about
  // once a second. It waits for a commit in progress, but returns at once if it is running already.
  void Sweep();

  // The asset that only watches and undo keep, and that was replaced longest ago. These two wait
  // for no commit, so they may be called in the middle of one.
  std::optional<ReplacedAsset> OldestReplacedAsset() const;
  // Drops the undo steps and the revisions that keep it.
  void ForgetAsset(const std::string& digest);

  // Both cancel a long commit, and fail every later commit and wait with `reason`. The first saves
  // what is not yet stored. The second takes the scene out of the store, unless it was edited after
  // `unchanged_since`.
  absl::Status Close(const absl::Status& reason);
  absl::Status Delete(const absl::Status& reason,
                      const std::optional<Position>& unchanged_since = {});
  // OK while the scene is open.
  absl::Status status() const;

  // Restarts the time to expiry.
  void Touch();
  Instant last_used() const;
  bool Expired() const;

 private:
  struct Follower {
    bool everything = true;
    absl::flat_hash_set<Key> changed;
    // As it last took them. Null for never.
    std::shared_ptr<const BodyView> bodies{};
  };
  struct Job;
  struct Applied;
  using Batch = std::vector<Job*>;

  // All but the last few need `commit_mutex_`. In scene_commits.cc:
  void CommitAll(const std::vector<Job*>& jobs);
  // Both do nothing, and say so, if the job needs a batch to itself and is not `alone`.
  bool Stage(Job& job, bool alone);
  absl::StatusOr<std::optional<Applied>> Apply(const Job& job, bool alone);
  CallInfo CallOf(const Job& job) const;
  void Flush(Batch& batch);
  absl::Status SaveBatch(const Batch& batch);
  absl::Status SimulateAndSave(Job& job);
  void RollBack(const Batch& batch, const absl::Status& cause);
  void Publish(Applied& applied, const Job& job);
  void Evict();
  // In relay/scene_relay.cc. The first needs `state_mutex_` too.
  void RelayLocked(RevisionRef revision, const ParticlePlan& plan, uint64_t start,
                   const std::vector<std::string>& assets = {});
  absl::Status ImitateUpTo(uint64_t tick, const Imitation& step);
  // In durable/scene_saving.cc:
  void Settle();
  absl::Status Save(Extras extras, bool loose, std::span<const double> steps = {},
                    const std::vector<MadeRevision>* made = nullptr);
  void Compact(std::unique_lock<std::mutex>& commit_lock);
  absl::Status SaveWithBodies(bool loose);
  void NoteClosed(const std::string& token);
  v1::StoredHead HeadAfter(std::span<const double> steps, bool loose) const;
  SceneState Capture() const;
  // Until the result goes, commits are cancelled with `reason`. It needs no lock.
  std::shared_ptr<void> Interrupt(const absl::Status& reason);

  // In scene_simulation.cc. It takes bodies and particles through a commit and its steps. If the
  // call is cancelled, it leaves them half way.
  absl::Status RunSystems(Applied& applied);
  // While bodies move, the ticks extend a copy of the trails, so that no
  // reader finds them ahead of the clock.
  std::optional<TrailRecorder> TrailsForTicks();
  void RunTick(const Finder& find, uint64_t tick, std::optional<TrailRecorder>& trails);
  void PublishEvents(const Position& position);
  bool Simulating() const { return particles_.active() || bodies_.active(); }
  // In physics/scene_bodies.cc:
  void PublishGrips();
  // In scene.cc:
  void SetClosed(const absl::Status& reason);
  // These need no lock.
  SceneClock ClockAfter(std::span<const double> steps) const;
  void Notify(const absl::StatusOr<Position>& event);
  Delta Take(Follower& follower);
  // These need `state_mutex_`.
  Position PositionLocked() const;
  Delta SnapshotLocked() const;
  // With their simulated poses.
  Finder ShownLocked() const;
  void UpdateClockLocked();

  const std::string name_;
  const double expire_after_seconds_;
  const Services services_;
  // These four do not change once it is shared.
  uint64_t epoch_;
  std::unique_ptr<Journal> journal_;
  std::function<absl::Status()> standing_;
  std::shared_ptr<Original> original_;
  Connections connections_;
  InputHub inputs_{[this] { return position(); }};
  Combiner<Job> commits_;
  std::atomic<bool> sweeping_ = false;

  // The locks are taken in this order. `checkpoints_` is written under both the first two. What
  // `state_mutex_` guards is written only under both it and `commit_mutex_`, but for the clock and
  // the members after it.
  mutable std::mutex checkpoints_mutex_;
  Checkpoints checkpoints_;

  std::mutex commit_mutex_;
  // These four include the commits that wait for the disk.
  Ledger ledger_;
  MemoryBudget::Account memory_{services_.scene_memory};
  uint64_t pooled_particles_ = 0;
  v1::CommitResponse head_edit_;
  ParticleWorld particles_{services_.limits};
  BodyWorld bodies_{services_.limits};
  // As the store has them.
  std::shared_ptr<const BodyView> saved_bodies_ = bodies_.View();
  // They go with the next save, as they are at this revision or at the latest, since its tick would
  // not fit the stored ones.
  std::optional<uint64_t> bodies_due_;
  UndoStacks undo_{services_.limits, services_.history_memory};
  // Why nothing can be committed until Settle has found the store to be as the scene knows it.
  absl::Status barred_;
  std::vector<std::weak_ptr<Relay>> relays_;
  // There has been a volatile commit since `last_periodic_save_`.
  bool fed_ = false;
  Instant last_periodic_save_ = services_.now();

  std::mutex observers_mutex_;
  std::list<Observer> observers_;

  mutable std::mutex state_mutex_;
  mutable std::condition_variable state_changed_;
  RecordTable records_;
  // For commits alone.
  Head head_{records_};
  RecentRevisions recent_{services_.limits, services_.history_memory};
  std::set<std::string> assets_;
  std::shared_ptr<const ParticleView> particle_view_;
  std::shared_ptr<const BodyView> body_view_ = saved_bodies_;
  Totals totals_;
  uint64_t revision_ = 0;
  v1::CommitResponse last_edit_;
  absl::Status closed_;
  // A commit is simulating its steps, so the clock must stand.
  bool stepping_ = false;
  std::list<absl::Status> interruptions_;
  SceneClock clock_;
  TrailRecorder trails_;
  std::list<Follower> followers_;
  uint32_t observer_count_ = 0;
  Instant last_used_;
};

}  // namespace scenecast::scene
