// One authoritative scene. It puts its parts together, and each of those does one job.
#pragma once

#include "server/replication/replication_sink.h"
#include "server/replication/replication_source.h"
#include "server/scene/commit_queue.h"
#include "server/scene/input_hub.h"
#include "server/scene/ticker.h"

namespace scenecast::scene {

// Thread-safe, and always owned by a shared_ptr.
class Scene : public std::enable_shared_from_this<Scene> {
 public:
  Scene(std::string name, double expire_after_seconds, Services services);

  // Before it is shared, if it is not to start empty.
  absl::Status Load(SceneState state);

  const std::string& name() const { return name_; }
  const Services& services() const { return services_; }
  v1::SceneInfo Info() const;

  const PublishedState& published() const { return state_.published; }
  Position position() const { return published().position(); }
  Lookup lookup() const { return published().lookup(); }
  absl::Status status() const { return published().status(); }
  auto SnapshotWithLiveState() { return state_.SnapshotWithLiveState(); }

  // To open and close a connection so that the store knows of it, use Connect and Disconnect.
  Connections& connections() { return connections_; }
  const SceneAssets& assets() const { return assets_; }
  InputHub& inputs() { return inputs_; }
  // To add and end one so that the store knows of it, use CreateLink and RevokeLink.
  SceneLinks& links() { return links_; }
  History& history() { return history_; }
  Checkpoints& checkpoints() { return checkpoints_; }
  Persistence& persistence() { return persistence_; }
  ReplicationSource& replication_source() { return replication_source_; }
  ReplicationSink& replication_sink() { return replication_sink_; }
  Ticker& ticker() { return ticker_; }

  // Calls `use` with the WorkingState, once any commit or step that is under way has ended.
  auto WithWorkingState(const auto& use) {
    const std::lock_guard lock(state_.mutex);
    return use(state_);
  }

  // `author` is an access token's name, or empty. `quota` is that token's.
  absl::StatusOr<v1::ConnectResponse> Connect(const v1::ConnectRequest& request,
                                              const std::string& author, const Limits& quota = {});
  void Disconnect(const std::string& token);
  absl::Status NoteUpload(const std::string& digest);
  absl::StatusOr<v1::Link> CreateLink(const std::string& author, double seconds);
  absl::Status RevokeLink(const std::string& id);

  Answer Commit(const v1::CommitRequest& request, const CommitGuard& guard = {});
  CommitQueue& commits() { return commits_; }

  // As in PublishedState, but the result keeps the scene alive.
  std::function<Delta()> Follow();
  // For a view. A realtime clock runs while the scene is observed.
  Subscription Observe(Observers::Observer on_change);
  // To hear of its changes with no effect on the clock.
  Observers& observers() { return state_.published.observers(); }
  // As WorkingState::RunDueTicks, for a caller that runs no ticker.
  std::optional<double> Simulate() { return state_.RunDueTicks(); }
  absl::Status RunClockTo(uint64_t tick, uint64_t most_ticks) {
    return state_.RunClockTo(tick, most_ticks);
  }

  // Drops what has expired, and saves what is due. Call it about once a second. It waits for a
  // commit in progress, but returns at once if it is running already.
  void Sweep();
  // Restarts the time to expiry.
  void Touch() { state_.published.Touch(); }
  bool Expired() const;

  // Both cancel a long commit, and fail every later commit and wait with `reason`. The first saves
  // what is not yet stored. The second takes the scene out of the store, unless it was edited after
  // `unchanged_since`.
  absl::Status Close(const absl::Status& reason);
  absl::Status Delete(const absl::Status& reason,
                      const std::optional<Position>& unchanged_since = {});

 private:
  absl::StatusOr<Checkpoint> ContentToRestore(const v1::RestoreRevision& restore);
  // These need the commit lock.
  void ForgetEndedClients();
  absl::Status SetLink(const std::string& id, const v1::Link& link);

  const std::string name_;
  const double expire_after_seconds_;
  const Services services_;
  WorkingState state_{services_};
  Connections connections_{services_.limits, services_.now};
  SceneAssets assets_{services_.assets.blobs()};
  SceneLinks links_;
  InputHub inputs_{[this] { return position(); }};
  Persistence persistence_{name_, expire_after_seconds_, state_, connections_, assets_, links_};
  History history_{state_, persistence_};
  Checkpoints checkpoints_{services_, state_,
                           std::bind_front(&Persistence::SaveCheckpoint, &persistence_)};
  ReplicationSource replication_source_{state_, assets_};
  ReplicationSink replication_sink_{state_, assets_};
  CommitQueue commits_{state_,
                       connections_,
                       assets_,
                       history_,
                       checkpoints_,
                       persistence_,
                       std::bind_front(&Scene::ContentToRestore, this)};
  Ticker ticker_{state_};
  std::atomic<bool> sweeping_ = false;
};

}  // namespace scenecast::scene
