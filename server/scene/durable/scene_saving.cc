// The parts of Scene that concern its store, other than its commits.

#include <absl/cleanup/cleanup.h>

#include "server/scene/commit_job.h"
#include "server/scene/durable/journal.h"
#include "server/scene/durable/stored_change.h"
#include "server/scene/particles/particle_plan.h"
#include "server/scene/precondition.h"
#include "server/telemetry/log.h"
#include "server/telemetry/timings.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

void AddDigests(const Records& records, std::set<std::string>& digests) {
  for (const auto& entry : records) scene::AddDigests(*entry.second, nullptr, digests);
}

void LogFailure(const char* event, const std::string& scene, const absl::Status& status) {
  if (!status.ok())
    telemetry::Log(telemetry::Level::kError, event,
                   {{"scene", scene}, {"error", std::string(status.message())}});
}

}  // namespace

absl::Status Scene::Adopt(SceneState state) {
  const Position stored = PositionOf(state.head.position());
  // What may have lost volatile commits keeps the new epoch that it was made with.
  if (stored.epoch != 0 && !state.head.loose()) epoch_ = stored.epoch;
  revision_ = stored.revision;
  last_edit_ = state.head.last_edit();
  *last_edit_.mutable_position() = ToProto({epoch_, revision_, stored.tick});
  head_edit_ = last_edit_;
  clock_ = SceneClock(stored.tick, state.head.clock_remainder());
  for (const auto& [token, connection] : state.extras.connections)
    connections_.Restore(token, connection);
  assets_ = std::move(state.extras.uploads);
  for (const std::string& digest : assets_) services_.assets.blobs().Expect(digest);
  std::set<std::string> used;
  AddDigests(state.records, used);
  for (const std::string& digest : used) services_.assets.blobs().NoteUsed(digest);
  assets_.merge(used);
  for (Checkpoint& checkpoint : state.checkpoints) {
    AddDigests(checkpoint.records, assets_);
    checkpoint.memory = std::make_shared<MemoryBudget::Account>(services_.scene_memory);
    checkpoint.memory->Force(TotalsOf(checkpoint.records).EstimatedBytes());
    const std::string name = checkpoint.info.name();
    checkpoints_[name] = std::make_shared<const Checkpoint>(std::move(checkpoint));
  }

  // It was within the limits when it was written, and opens whole even if they are now lower.
  const Limits highest = HighestLimits();
  v1::CommitRequest request;
  request.add_operations()->mutable_restore_checkpoint();
  Transaction transaction(head_, ledger_, services_,
                          {position(), 0, services_.now(), connections_, undo_, checkpoints_});
  for (const auto& [key, record] : state.records) transaction.Stage(key, record);
  Applied applied{.totals = ledger_.totals(), .response = last_edit_};
  ASSIGN_OR_RETURN(applied.plan, PlanParticles(request, transaction, particles_, highest, 0));
  ShortenPrewarming(services_.limits, applied.plan);
  if (original_ == nullptr) {
    ASSIGN_OR_RETURN(applied.bodies, PlanBodies(request, transaction, bodies_, services_.assets));
  }
  const Finder find = transaction.lookup().find;
  // The bodies come first, since emitters and trails start where those are.
  bodies_.Apply(std::exchange(applied.bodies, {}), find, stored.tick, revision_);
  for (const auto& [id, body] : state.extras.bodies) {
    if (body.has_position())
      bodies_.Restore(id, BodyStateOf(body), find, stored.tick, body.revision());
  }
  applied.changes = transaction.Accept();
  RETURN_IF_ERROR(RunSystems(applied));
  Publish(applied, {});
  for (size_t i = 0; epoch_ == stored.epoch && i < state.revisions.size(); ++i)
    recent_.Add(state.revisions[i]);
  saved_bodies_ = body_view_;
  pooled_particles_ = particles_.pooled();
  memory_.Force(totals_.EstimatedBytes());
  return absl::OkStatus();
}

absl::Status Scene::CreateInStore() {
  store::Run snapshot = Encode(Capture(), services_.now());
  ASSIGN_OR_RETURN(const store::Tenure tenure, services_.store->Create(name_, snapshot));
  journal_ = std::make_unique<Journal>(
      *services_.store, tenure, store::StoredScene{std::move(snapshot.pieces)}, /*loose=*/false);
  return absl::OkStatus();
}

absl::Status Scene::ContinueInStore(std::unique_ptr<Journal> journal) {
  journal_ = std::move(journal);
  if (!journal_->loose()) return absl::OkStatus();
  telemetry::Log(telemetry::Level::kWarning,
                 "volatile commits may have been lost, so the epoch is new", {{"scene", name_}});
  // If the disk is full, the next start has another.
  absl::Status saved = Save({}, /*loose=*/false);
  return absl::IsUnavailable(saved) ? saved : absl::OkStatus();
}

v1::StoredHead Scene::HeadAfter(std::span<const double> steps, bool loose) const {
  const SceneClock clock = ClockAfter(steps);
  v1::StoredHead head;
  *head.mutable_position() = ToProto({epoch_, head_edit_.position().revision(), clock.TickAt({})});
  head.set_clock_remainder(clock.remainder());
  head.set_loose(loose);
  *head.mutable_last_edit() = head_edit_;
  head.set_expire_after_seconds(expire_after_seconds_);
  return head;
}

SceneState Scene::Capture() const {
  SceneState state{HeadAfter({}, journal_ != nullptr && journal_->loose()),
                   {records_.begin(), records_.end()},
                   {.uploads = assets_, .bodies = BodiesToStore({}, *body_view_, revision_)}};
  connections_.WriteTo(state.extras.connections);
  return state;
}

void Scene::Settle() {
  if (absl::Status standing = standing_ ? standing_() : absl::OkStatus(); !standing.ok()) {
    barred_ = std::move(standing);
  } else if (journal_ == nullptr) {
    barred_ = absl::OkStatus();
  } else if (!barred_.ok() && closed_.ok()) {
    // It takes the place in the log of any write that is in doubt, so only one of them gets there.
    Save({}, journal_->loose()).IgnoreError();
  }
}

absl::Status Scene::Save(Extras extras, bool loose, std::span<const double> steps,
                         const std::vector<MadeRevision>* made) {
  if (standing_) RETURN_IF_ERROR(standing_());
  const Instant start = SteadyNow();
  if (bodies_due_)
    extras.bodies =
        BodiesToStore(*saved_bodies_, *bodies_.View(), std::max(*bodies_due_, revision_));
  absl::Status status =
      journal_->Save(head_, HeadAfter(steps, loose), extras, made, services_.now());
  if (services_.timings != nullptr) services_.timings->save.Add(SteadyNow() - start);
  if (status.ok() && std::exchange(bodies_due_, std::nullopt)) saved_bodies_ = bodies_.View();
  LogFailure("cannot save", name_, status);
  if (status.ok() || absl::IsUnavailable(status)) barred_ = status;
  if (wire::ToError(status).reason() == v1::REASON_SCENE_MOVED) SetClosed(status);
  return status;
}

absl::Status Scene::SaveWithBodies(bool loose) {
  bodies_due_ = revision_;
  return Save({}, loose);
}

absl::StatusOr<v1::ConnectResponse> Scene::Connect(const v1::ConnectRequest& request,
                                                   const std::string& author, const Limits& quota) {
  ASSIGN_OR_RETURN(const std::string token,
                   connections_.Open(request.author(), author, request.client_key(), &quota));
  ASSIGN_OR_RETURN(const std::shared_ptr<Connection> connection, connections_.Find(token));
  if (journal_ != nullptr) {
    // A token that a restart forgot would leave its first commit in doubt.
    Extras opened;
    connection->WriteTo(opened.connections[token]);
    const std::lock_guard lock(commit_mutex_);
    if (absl::Status saved = closed_.ok() ? Save(opened, journal_->loose()) : closed_;
        !saved.ok()) {
      connections_.Close(token);
      return saved;
    }
  }
  v1::ConnectResponse response;
  response.set_token(token);
  response.set_idle_seconds(services_.limits.connection_idle_seconds);
  response.set_client(connection->client());
  return response;
}

void Scene::Disconnect(const std::string& token) {
  if (!connections_.Close(token)) return;
  const std::lock_guard lock(commit_mutex_);
  NoteClosed(token);
  undo_.Trim(services_.now(), [this](uint64_t client) { return connections_.IsLive(client); });
  Evict();
}

void Scene::NoteClosed(const std::string& token) {
  Extras closed;
  closed.connections[token].set_closed(true);
  if (journal_ != nullptr) journal_->Defer(closed);
}

absl::Status Scene::NoteUpload(const std::string& digest) {
  if (HasAsset(digest)) return absl::OkStatus();
  const std::lock_guard commit_lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  if (journal_ != nullptr) RETURN_IF_ERROR(Save({.uploads = {digest}}, journal_->loose()));
  const std::lock_guard lock(state_mutex_);
  assets_.insert(digest);
  RelayLocked(nullptr, {}, PositionLocked().tick, {digest});
  return absl::OkStatus();
}

void Scene::Sweep() {
  if (sweeping_.exchange(true)) return;
  const absl::Cleanup done = [this] { sweeping_ = false; };
  const std::vector<std::string> expired = connections_.Expire();
  std::vector<RevisionRef> dropped;
  std::unique_lock commit_lock(commit_mutex_);
  Settle();
  if (!closed_.ok() || !barred_.ok()) return;
  const Instant now = services_.now();
  for (const std::string& token : expired) NoteClosed(token);
  Evict();
  undo_.Trim(now, [this](uint64_t client) { return connections_.IsLive(client); });
  {
    const std::lock_guard lock(state_mutex_);
    dropped = recent_.Trim(now);
    std::erase_if(assets_,
                  [&](const std::string& digest) { return !services_.assets.blobs().Has(digest); });
  }
  if (journal_ == nullptr) return;

  if (now - last_periodic_save_ >= std::chrono::seconds(services_.limits.volatile_save_seconds)) {
    last_periodic_save_ = now;
    const bool loose = std::exchange(fed_, false);
    const bool due =
        journal_->behind() || loose != journal_->loose() || saved_bodies_ != body_view_;
    if (due && !SaveWithBodies(loose).ok()) return;
  }
  Compact(commit_lock);
}

void Scene::Compact(std::unique_lock<std::mutex>& commit_lock) {
  const Instant now = services_.now();
  if (journal_->WantsSnapshot(services_.limits.snapshot_after_bytes)) {
    if ((journal_->behind() || saved_bodies_ != body_view_) &&
        !SaveWithBodies(journal_->loose()).ok())
      return;
    const SceneState state = Capture();
    // The scene's next owner needs the end of the log for the watches that are a little behind.
    const std::chrono::seconds delay(
        services_.store->shared() ? services_.limits.handover_history_seconds : 0);
    Journal::Snapshot snapshot{.log_start = journal_->BeginSnapshot(), .due = now + delay};
    commit_lock.unlock();
    snapshot.run = Encode(state, now);
    commit_lock.lock();
    journal_->HoldSnapshot(std::move(snapshot));
  }
  const std::optional<Journal::Snapshot> due = journal_->TakeSnapshot(now);
  commit_lock.unlock();
  if (due)
    LogFailure("cannot write a snapshot", name_,
               services_.store->Compact(journal_->tenure(), due->log_start, due->run));
}

std::shared_ptr<void> Scene::Interrupt(const absl::Status& reason) {
  const std::lock_guard lock(state_mutex_);
  return {nullptr, [this, entry = interruptions_.insert(interruptions_.end(), reason)](void*) {
            const std::lock_guard lock(state_mutex_);
            interruptions_.erase(entry);
          }};
}

absl::Status Scene::Close(const absl::Status& reason) {
  const std::shared_ptr<void> interruption = Interrupt(reason);
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  SetClosed(reason);
  if (journal_ == nullptr) return absl::OkStatus();
  const bool at_stake = journal_->behind() || journal_->loose() || saved_bodies_ != body_view_;
  absl::Status saved = SaveWithBodies(/*loose=*/false);
  return at_stake ? saved : absl::OkStatus();
}

absl::Status Scene::Delete(const absl::Status& reason,
                           const std::optional<Position>& unchanged_since) {
  const std::shared_ptr<void> interruption =
      unchanged_since ? nullptr : Interrupt(absl::UnavailableError("the scene is being deleted"));
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  if (unchanged_since)
    RETURN_IF_ERROR(CheckUnchanged("the scene", revision_, *unchanged_since, {epoch_, revision_}));
  if (journal_ != nullptr) RETURN_IF_ERROR(services_.store->Delete(journal_->tenure()));
  SetClosed(reason);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
