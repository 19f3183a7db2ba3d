#include "server/persistence/persistence.h"

#include "server/base/telemetry/log.h"
#include "server/base/telemetry/timings.h"
#include "server/transaction/operations.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

void LogFailure(const char* event, const std::string& scene, const absl::Status& status) {
  if (!status.ok())
    telemetry::Log(telemetry::Level::kError, event,
                   {{"scene", scene}, {"error", std::string(status.message())}});
}

v1::StoredRevision EndOf(const StagedCommit& commit, const v1::CommitRequest& request) {
  static_assert(static_cast<int>(UndoStep::kSkipRedo) == v1::STORED_UNDO_STEP_SKIP_REDO);
  v1::StoredRevision end;
  *end.mutable_commit() = commit.response;
  end.mutable_commit()->clear_warnings();
  end.set_client(commit.client);
  end.set_is_volatile(request.is_volatile());
  end.set_restores(std::ranges::any_of(request.operations(), Restores));
  end.set_start_tick(commit.start_tick);
  end.set_undo_step(static_cast<v1::StoredUndoStep>(commit.undo_step));
  return end;
}

}  // namespace

absl::Status Persistence::Create() {
  ASSIGN_OR_RETURN(lineage_, services_.store->Lineage());
  store::Run snapshot = Encode(Capture(), services_.now());
  if (services_.stores_history) AddIndex({}, snapshot);
  ASSIGN_OR_RETURN(const store::WriteLease lease, services_.store->Create(name_, snapshot));
  journal_ = std::make_unique<Journal>(services_, lease, 0, /*loose=*/false);
  return journal_->compactor().Start({std::move(snapshot.pieces)}).status();
}

absl::Status Persistence::Resume(store::WriteLease write_lease, const store::StoredScene& stored,
                                 const v1::StoredHead& head) {
  lineage_ = head.lineage();
  last_edit_volatile_ = head.last_edit_volatile();
  saved_tick_ = head.position().tick();
  journal_ = std::make_unique<Journal>(services_, write_lease, stored.log_start + stored.log.size(),
                                       head.loose());
  ASSIGN_OR_RETURN(const std::set<std::string> digests, journal_->compactor().Start(stored));
  for (const std::string& digest : digests) assets_.AddStored(digest);
  if (head.loose()) {
    telemetry::Log(telemetry::Level::kWarning, "commits may have been lost, so the epoch is new",
                   {{"scene", name_}});
    // If the disk is full, the next start has another.
    if (absl::Status saved = Save({}, /*loose=*/false); absl::IsUnavailable(saved)) return saved;
  }
  // A scene that has no history starts one here, before its next commit.
  ASSIGN_OR_RETURN(const std::optional<v1::StoredHistory> index, IndexIn(stored.snapshot));
  if (index || !services_.stores_history) return absl::OkStatus();
  std::unique_lock lock(state_.mutex);
  Compact(lock);
  return absl::OkStatus();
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
  Batch saved_batch{};
  const bool one_by_one = services_.stores_history || services_.store->shared();
  const bool was_volatile = last_edit_volatile_;
  bool due = false;
  bool loose = journal_->loose();
  for (const auto& [request, answer, admitted, commit] : batch) {
    if (answer != nullptr)
      WriteResult(request.sequence(), *answer, *answers.connections[request.token()].add_answers());
    if (commit != nullptr && commit->edits) last_edit_volatile_ = request.is_volatile();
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
  for (const auto& [request, answer, admitted, commit] : batch) {
    if (one_by_one && commit != nullptr && commit->edits)
      saved_batch.made.push_back({commit->changes, EndOf(*commit, request)});
  }
  if (last != nullptr) saved_batch.steps = last->steps;
  saved_batch.stepped = !saved_batch.steps.empty() && !batch.back().request.is_volatile();
  absl::Status saved = Save(std::move(answers), loose, std::move(saved_batch));
  if (saved.ok()) return saved;
  simulation_due_ = was_due;
  last_edit_volatile_ = was_volatile;
  return saved;
}

void Persistence::AfterBatch() {
  if (durable() && journal_->compactor().NeedsSnapshotNow() && !behind())
    journal_->compactor().Add({journal_->next_piece(), Capture()});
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
    // Animations and glides follow from the tick alone.
    const bool clock_moved = state_.published.position().tick > saved_tick_;
    if ((behind() || clock_moved || loose != journal_->loose()) && !SaveWithSimulation(loose).ok())
      return;
  }
  Compact(lock);
}

absl::Status Persistence::Purge(const std::function<void()>& forget) {
  const auto capture = [&]() -> absl::StatusOr<Compactor::Snapshot> {
    const std::lock_guard lock(state_.mutex);
    Recover();
    RETURN_IF_ERROR(state_.published.status());
    RETURN_IF_ERROR(writable_);
    forget();
    return durable() ? TakeSnapshot() : Compactor::Snapshot();
  };
  return durable() ? journal_->compactor().Purge(capture) : capture().status();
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

absl::Status Persistence::Save(Extras extras, bool loose, Batch batch) {
  if (check_lease_) RETURN_IF_ERROR(check_lease_());
  const Instant start = SteadyNow();
  if (simulation_due_)
    extras.simulation = state_.simulation.Save(
        /*everything=*/false, std::max(*simulation_due_, state_.published.position().revision));
  v1::StoredHead head = HeadAfter(batch.steps, loose);
  head.set_stepped(batch.stepped);
  absl::Status status = journal_->Save(state_.head, head, extras, std::move(batch.made));
  if (services_.timings != nullptr) services_.timings->save.Add(SteadyNow() - start);
  if (status.ok() && std::exchange(simulation_due_, std::nullopt)) state_.simulation.MarkSaved();
  if (status.ok()) saved_tick_ = head.position().tick();
  LogFailure("cannot save", name_, status);
  if (status.ok() || absl::IsUnavailable(status)) writable_ = status;
  if (wire::ToError(status).reason() == v1::REASON_SCENE_MOVED) state_.published.Close(status);
  return status;
}

absl::Status Persistence::SaveWithSimulation(bool loose) {
  simulation_due_ = state_.published.position().revision;
  return Save({}, loose);
}

absl::StatusOr<Compactor::Snapshot> Persistence::TakeSnapshot() {
  if (behind()) RETURN_IF_ERROR(SaveWithSimulation(journal_->loose()));
  return Compactor::Snapshot{journal_->next_piece(), Capture()};
}

void Persistence::Compact(std::unique_lock<std::mutex>& lock) {
  Compactor& compactor = journal_->compactor();
  if (compactor.WantsSnapshot()) {
    if (absl::StatusOr<Compactor::Snapshot> snapshot = TakeSnapshot(); snapshot.ok())
      compactor.Add(*std::move(snapshot));
  }
  lock.unlock();
  LogFailure("cannot write a snapshot", name_, compactor.Run());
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
  head.set_last_edit_volatile(last_edit_volatile_);
  head.set_lineage(lineage_);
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
