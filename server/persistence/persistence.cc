#include "server/persistence/persistence.h"

#include "server/base/telemetry/log.h"
#include "server/base/telemetry/timings.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

void LogFailure(const char* event, const std::string& scene, const absl::Status& status) {
  if (!status.ok())
    telemetry::Log(telemetry::Level::kError, event,
                   {{"scene", scene}, {"error", std::string(status.message())}});
}

}  // namespace

absl::Status Persistence::Create() {
  store::Run snapshot = Encode(Capture(), services_.now());
  ASSIGN_OR_RETURN(const store::WriteLease lease, services_.store->Create(name_, snapshot));
  journal_ = std::make_unique<Journal>(
      *services_.store, lease, store::StoredScene{std::move(snapshot.pieces)}, /*loose=*/false);
  return absl::OkStatus();
}

absl::Status Persistence::Resume(std::unique_ptr<Journal> journal) {
  journal_ = std::move(journal);
  if (!journal_->loose()) return absl::OkStatus();
  telemetry::Log(telemetry::Level::kWarning,
                 "volatile commits may have been lost, so the epoch is new", {{"scene", name_}});
  // If the disk is full, the next start has another.
  absl::Status saved = Save({}, /*loose=*/false);
  return absl::IsUnavailable(saved) ? saved : absl::OkStatus();
}

absl::Status Persistence::SaveCheckpoint(const std::string& name,
                                         const Checkpoint* checkpoint) const {
  if (!durable()) return absl::OkStatus();
  return services_.store->PutCheckpoint(
      journal_->write_lease(), name,
      checkpoint == nullptr ? store::Run() : Encode(*checkpoint, services_.now()));
}

void Persistence::Recover() {
  if (absl::Status lease = check_lease_ ? check_lease_() : absl::OkStatus(); !lease.ok()) {
    writable_ = std::move(lease);
  } else if (!durable()) {
    writable_ = absl::OkStatus();
  } else if (!writable_.ok() && state_.published.status().ok()) {
    // It takes the place in the log of any write that is in doubt, so only one of them gets there.
    Save({}, journal_->loose()).IgnoreError();
  }
}

void Persistence::NoteChanges(const std::vector<RecordChange>& changes) {
  if (!durable()) return;
  for (const RecordChange& change : changes) {
    journal_->NoteChange(change.key, change.before);
    state_.head.pending[change.key] = change.after;
  }
}

absl::Status Persistence::SaveBatch(std::span<const Attempt> batch) {
  if (!durable()) return absl::OkStatus();
  Extras answers;
  std::vector<MadeRevision> made;
  bool due = false;
  bool loose = journal_->loose();
  for (const auto& [request, answer, admitted, commit] : batch) {
    if (answer != nullptr)
      WriteResult(request.sequence(), *answer, *answers.connections[request.token()].add_answers());
    if (commit != nullptr && commit->edits)
      made.push_back({commit->changes, commit->response, commit->client});
    const bool acts = commit != nullptr && !request.operations().empty();
    const bool tried = answer != nullptr || commit != nullptr;
    // A failure is stored too, lest a retry after a restart succeed out of its order. And the store
    // must know beforehand that it may be missing something.
    due = due || (tried && ((admitted && !request.is_volatile()) || journal_->full())) ||
          (acts && !journal_->loose());
    loose = loose || (acts && request.is_volatile());
    had_volatile_commit_ = had_volatile_commit_ || (acts && request.is_volatile());
  }
  const StagedCommit* last = batch.back().commit;
  const std::optional<uint64_t> was_due = simulation_due_;
  if (last != nullptr && last->simulated) simulation_due_ = last->response.position().revision();
  if (!due) {
    journal_->Defer(answers);
    return absl::OkStatus();
  }
  absl::Status saved =
      Save(std::move(answers), loose,
           last != nullptr ? std::span(last->steps) : std::span<const double>(), &made);
  if (!saved.ok()) simulation_due_ = was_due;
  return saved;
}

void Persistence::SaveVolatileCommits() {
  if (durable() && journal_->behind()) SaveWithSimulation(journal_->loose()).IgnoreError();
}

absl::Status Persistence::SaveConnection(const std::string& token, const Connection& connection) {
  if (!durable()) return absl::OkStatus();
  RETURN_IF_ERROR(state_.published.status());
  Extras opened;
  connection.WriteTo(opened.connections[token]);
  return Save(std::move(opened), journal_->loose());
}

void Persistence::NoteClosedConnection(const std::string& token) {
  Extras closed;
  closed.connections[token].set_closed(true);
  if (durable()) journal_->Defer(closed);
}

absl::Status Persistence::SaveUpload(const std::string& digest) {
  return durable() ? Save({.uploads = {digest}}, journal_->loose()) : absl::OkStatus();
}

absl::Status Persistence::SaveLink(const std::string& id, const v1::Link& link) {
  return durable() ? Save({.links = {{id, link}}}, journal_->loose()) : absl::OkStatus();
}

void Persistence::SavePeriodically(std::unique_lock<std::mutex>& lock) {
  if (!durable()) return;
  const Instant now = services_.now();
  if (now - last_periodic_save_ >= std::chrono::seconds(services_.limits.volatile_save_seconds)) {
    last_periodic_save_ = now;
    const bool loose = std::exchange(had_volatile_commit_, false);
    if ((behind() || loose != journal_->loose()) && !SaveWithSimulation(loose).ok()) return;
  }
  Compact(lock);
}

absl::Status Persistence::SaveLast() {
  if (!durable()) return absl::OkStatus();
  const bool at_stake = behind() || journal_->loose();
  absl::Status saved = SaveWithSimulation(/*loose=*/false);
  return at_stake ? saved : absl::OkStatus();
}

absl::Status Persistence::Delete() {
  return durable() ? services_.store->Delete(journal_->write_lease()) : absl::OkStatus();
}

absl::Status Persistence::Save(Extras extras, bool loose, std::span<const double> steps,
                               const std::vector<MadeRevision>* made) {
  if (check_lease_) RETURN_IF_ERROR(check_lease_());
  const Instant start = SteadyNow();
  if (simulation_due_)
    extras.simulation = state_.simulation.Save(
        /*everything=*/false, std::max(*simulation_due_, state_.published.position().revision));
  absl::Status status =
      journal_->Save(state_.head, HeadAfter(steps, loose), extras, made, services_.now());
  if (services_.timings != nullptr) services_.timings->save.Add(SteadyNow() - start);
  if (status.ok() && std::exchange(simulation_due_, std::nullopt)) state_.simulation.MarkSaved();
  LogFailure("cannot save", name_, status);
  if (status.ok() || absl::IsUnavailable(status)) writable_ = status;
  if (wire::ToError(status).reason() == v1::REASON_SCENE_MOVED) state_.published.Close(status);
  return status;
}

absl::Status Persistence::SaveWithSimulation(bool loose) {
  simulation_due_ = state_.published.position().revision;
  return Save({}, loose);
}

void Persistence::Compact(std::unique_lock<std::mutex>& lock) {
  const Instant now = services_.now();
  if (journal_->WantsSnapshot(services_.limits.snapshot_after_bytes)) {
    if (behind() && !SaveWithSimulation(journal_->loose()).ok()) return;
    const SceneState state = Capture();
    // The scene's next owner needs the end of the log for the watches that are a little behind.
    const std::chrono::seconds delay(
        services_.store->shared() ? services_.limits.handover_history_seconds : 0);
    Journal::Snapshot snapshot{.log_start = journal_->BeginSnapshot(), .due = now + delay};
    lock.unlock();
    snapshot.run = Encode(state, now);
    lock.lock();
    journal_->HoldSnapshot(std::move(snapshot));
  }
  const std::optional<Journal::Snapshot> due = journal_->TakeSnapshot(now);
  lock.unlock();
  if (due)
    LogFailure("cannot write a snapshot", name_,
               services_.store->Compact(journal_->write_lease(), due->log_start, due->run));
}

v1::StoredHead Persistence::HeadAfter(std::span<const double> steps, bool loose) const {
  const SceneClock clock = state_.published.ClockAfter(steps);
  v1::StoredHead head;
  *head.mutable_position() = ToProto({state_.published.position().epoch,
                                      state_.last_edit.position().revision(), clock.TickAt({})});
  head.set_clock_remainder(clock.remainder());
  head.set_loose(loose);
  *head.mutable_last_edit() = state_.last_edit;
  head.set_expire_after_seconds(expire_after_seconds_);
  return head;
}

SceneState Persistence::Capture() const {
  const RecordTable& records = state_.published.records();
  SceneState state{HeadAfter({}, durable() && journal_->loose()),
                   {records.begin(), records.end()},
                   {.uploads = assets_.All(), .links = links_.All()}};
  state.extras.simulation =
      state_.simulation.Save(/*everything=*/true, state_.published.position().revision);
  connections_.WriteTo(state.extras.connections);
  return state;
}

}  // namespace scenecast::scene
