#include "server/scene/commit_queue.h"

#include "server/base/telemetry/timings.h"
#include "server/base/time/wall_time.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "server/transaction/precondition.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// It says nothing of the commit, which can be sent again.
bool IsInterruption(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsUnavailable(status);
}

bool Undoes(const v1::CommitRequest& request) {
  return !request.operations().empty() &&
         (request.operations(0).has_undo() || request.operations(0).has_redo());
}

UndoStep UndoStepOf(const v1::CommitRequest& request, UndoStep of_operations) {
  if (request.is_volatile()) return UndoStep::kNone;
  return request.merge_undo() && of_operations == UndoStep::kEdit ? UndoStep::kMergedEdit
                                                                  : of_operations;
}

// A stream's failures are taken in its order, in which the numbers rise.
void NoteFailure(uint64_t sequence, uint64_t& first) {
  const uint64_t number = std::max<uint64_t>(sequence, 1);
  first = first == 0 ? number : std::min(first, number);
}

// Whether the next commit can be worked out only once this one is published.
bool EndsBatch(const StagedCommit& commit) {
  return commit.tentative || !commit.steps.empty() || commit.plan.Any(&SystemPlan::changes_state);
}

void AddWarnings(const std::vector<std::string>& warnings, v1::CommitResponse& response) {
  response.mutable_warnings()->Add(warnings.begin(), warnings.end());
}

}  // namespace

struct CommitQueue::Job {
  const v1::CommitRequest* request = nullptr;
  const CommitGuard* guard = nullptr;
  // Of its stream. The second says why the rest of its call's commits must wait to be sent again.
  uint64_t* failed_sequence = nullptr;
  absl::Status* abandoned = nullptr;
  // Null for the server's own.
  std::shared_ptr<Connection> connection{};
  std::shared_ptr<void> pin{};
  absl::StatusOr<PreparedCommit> prepared = PreparedCommit();

  std::optional<Answer> answer{};
  // The answer is a first one, and so is to be remembered.
  bool tried = false;
  // As in Persistence::Attempt.
  bool admitted = true;
  std::optional<StagedCommit> applied{};
};

CommitQueue::CommitQueue(WorkingState& state, Connections& connections, SceneAssets& assets,
                         History& history, const Checkpoints& checkpoints, Persistence& persistence,
                         LoadPast load_past)
    : state_(state),
      services_(state.services),
      connections_(connections),
      assets_(assets),
      history_(history),
      checkpoints_(checkpoints),
      persistence_(persistence),
      load_past_(std::move(load_past)) {}

CommitQueue::~CommitQueue() = default;

std::vector<Answer> CommitQueue::Commit(std::span<const v1::CommitRequest> requests,
                                        const CommitGuard& guard, uint64_t& failed_sequence) {
  const Instant start = SteadyNow();
  const CallScope scope(guard.call);
  std::vector<Job> jobs;
  jobs.reserve(requests.size());
  // What follows a commit that is to be sent again must not overtake it.
  absl::Status outage;
  absl::Status abandoned;
  for (const v1::CommitRequest& request : requests) {
    Job& job = jobs.emplace_back(Job{&request, &guard, &failed_sequence, &abandoned});
    absl::StatusOr<std::shared_ptr<Connection>> connection = connections_.Find(request.token());
    if (!connection.ok()) {
      job.answer = connection.status();
      continue;
    }
    job.connection = *std::move(connection);
    job.pin = job.connection->Pin(request.sequence());
    job.answer = job.connection->Recall(request.sequence());
    if (!job.answer && !outage.ok()) job.answer = outage;
    if (job.answer) continue;
    const absl::Status admitted = guard.admit ? guard.admit(request) : absl::OkStatus();
    job.admitted = admitted.ok();
    job.prepared = admitted.ok() ? Prepare(request) : admitted;
    if (IsInterruption(job.prepared.status())) job.answer = outage = job.prepared.status();
    if (job.prepared.ok() && job.prepared->converted != nullptr)
      job.request = job.prepared->converted.get();
  }
  waiting_.Run(jobs, [this](const std::vector<Job*>& waiting) { CommitAll(waiting); });

  const Instant::duration taken = SteadyNow() - start;
  std::vector<Answer> answers;
  answers.reserve(jobs.size());
  for (Job& job : jobs) {
    answers.push_back(*std::move(job.answer));
    if (services_.timings != nullptr) services_.timings->commit.Add(taken);
  }
  return answers;
}

absl::StatusOr<PreparedCommit> CommitQueue::Prepare(const v1::CommitRequest& request) {
  ASSIGN_OR_RETURN(PreparedCommit prepared,
                   PrepareCommit(request, services_.limits, services_.assets));
  if (Undoes(request)) RETURN_IF_ERROR(history_.RecallUndo());
  for (int i = 0; i < request.operations_size(); ++i) {
    if (!request.operations(i).has_restore_revision()) continue;
    absl::StatusOr<Checkpoint> past =
        prepared.past == nullptr
            ? load_past_(request.operations(i).restore_revision())
            : wire::Error(v1::REASON_INVALID_VALUE, "a commit may restore only one revision");
    RETURN_IF_ERROR(InOperation(request, i, past.status()));
    prepared.past = std::make_shared<const Checkpoint>(*std::move(past));
  }
  return prepared;
}

absl::Status CommitQueue::CommitLocked(const v1::CommitRequest& request) {
  const CommitGuard guard;
  uint64_t failed_sequence = 0;
  absl::Status abandoned;
  Job job{&request, &guard, &failed_sequence, &abandoned};
  Stage(job, /*alone=*/true);
  Batch batch = {&job};
  Flush(batch);
  return job.answer->status();
}

std::shared_ptr<void> CommitQueue::Interrupt(const absl::Status& reason) {
  const std::lock_guard lock(interruptions_mutex_);
  return {nullptr, [this, entry = interruptions_.insert(interruptions_.end(), reason)](void*) {
            const std::lock_guard lock(interruptions_mutex_);
            interruptions_.erase(entry);
          }};
}

void CommitQueue::CommitAll(const std::vector<Job*>& jobs) {
  const std::lock_guard lock(state_.mutex);
  // This thread does the work of other calls too.
  const CallScope scope(NoCall());
  persistence_.Recover();
  Batch batch;
  absl::flat_hash_set<std::pair<const Connection*, uint64_t>> numbers;
  for (Job* job : jobs) {
    // Answers and undo stacks know only of what is published.
    const bool repeats = persistence_.durable() &&
                         !numbers.emplace(job->connection.get(), job->request->sequence()).second;
    if (repeats || Undoes(*job->request)) Flush(batch);
    while (!Stage(*job, /*alone=*/batch.empty())) Flush(batch);
    batch.push_back(job);
    if (!persistence_.durable() || (job->applied && EndsBatch(*job->applied))) Flush(batch);
  }
  Flush(batch);
}

CallInfo CommitQueue::CallOf(const Job& job) const {
  const CallInfo& call = job.guard->call;
  return {call.client, [this, &call] {
            if (call.cancelled) RETURN_IF_ERROR(call.cancelled());
            const std::lock_guard lock(interruptions_mutex_);
            return interruptions_.empty() ? absl::OkStatus() : interruptions_.front();
          }};
}

bool CommitQueue::Stage(Job& job, bool alone) {
  const v1::CommitRequest& request = *job.request;
  uint64_t& failed = *job.failed_sequence;
  if (request.failed_sequence() != 0) NoteFailure(request.failed_sequence(), failed);
  // A retry can overtake its original while that is being prepared.
  if (!job.answer && job.connection != nullptr)
    job.answer = job.connection->Recall(request.sequence());
  const absl::Status open = state_.published.status();
  // None of these is remembered, so the commit can be sent again under its number.
  if (!job.answer && !open.ok()) job.answer = open;
  if (!job.answer && !persistence_.writable().ok()) job.answer = persistence_.writable();
  if (!job.answer && !job.abandoned->ok()) job.answer = *job.abandoned;
  if (!job.answer && failed != 0 && !request.despite_failure()) {
    job.answer =
        wire::Error(v1::REASON_PIPELINE_CANCELLED,
                    fmt::format("not tried, because commit {} of the stream failed", failed));
  }
  if (!job.answer) {
    const CallInfo call = CallOf(job);
    const CallScope scope(call);
    absl::StatusOr<std::optional<StagedCommit>> applied =
        job.prepared.ok() ? Apply(job, alone) : job.prepared.status();
    if (applied.ok() && !*applied) return false;
    if (!applied.ok() && job.prepared.ok() && job.guard->redact)
      applied = job.guard->redact(applied.status());
    if (IsInterruption(applied.status())) *job.abandoned = applied.status();
    job.tried = job.abandoned->ok();
    job.answer = applied.ok() ? Answer((*applied)->response) : applied.status();
    if (applied.ok()) job.applied = *std::move(applied);
  }
  if (!job.answer->ok()) NoteFailure(request.sequence(), failed);
  return true;
}

absl::StatusOr<std::optional<StagedCommit>> CommitQueue::Apply(const Job& job, bool alone) {
  const v1::CommitRequest& request = *job.request;
  Position position = state_.published.position();
  position.revision = state_.last_edit.position().revision();
  for (int i = 0; i < request.preconditions_size(); ++i) {
    const absl::Status status = CheckPrecondition(request.preconditions(i), state_.head,
                                                  {position.epoch, position.revision});
    if (!status.ok()) return wire::InField(fmt::format("preconditions[{}]", i), status);
  }
  const uint64_t client = job.connection == nullptr ? 0 : job.connection->client();
  Transaction transaction(state_.head, state_.index,
                          {position.epoch, position.revision + 1, position.tick});
  ASSIGN_OR_RETURN(OperationResults results,
                   ApplyOperations(request, transaction,
                                   {services_, client, services_.now(), connections_,
                                    history_.undo(), checkpoints_, job.prepared->past}));
  if (job.guard->check) RETURN_IF_ERROR(job.guard->check(request, transaction));

  StagedCommit commit{.edits = results.edits,
                      .undo_step = UndoStepOf(request, results.undo_step),
                      .steps = std::move(results.steps),
                      .start_tick = position.tick,
                      .totals = transaction.totals(),
                      .client = client};
  const auto tick_after_steps = [&] {
    return state_.published.ClockAfter(commit.steps).TickAt({});
  };
  const v1::StoredLiveState* live = (commit.live_state = transaction.live_state()).get();
  if (live != nullptr) {
    const SceneClock clock = state_.published.ClockAfter({});
    if (live->tick() > clock.TickAt({})) {
      const auto jump = clock.StepsTo(commit.jumps_to = live->tick(), live->clock_remainder());
      commit.steps.insert(commit.steps.begin(), jump.begin(), jump.end());
    }
  }
  const uint64_t ticks =
      commit.steps.empty() ? 0 : tick_after_steps() - std::max(position.tick, commit.jumps_to);
  ASSIGN_OR_RETURN(commit.plan, state_.simulation.Plan(
                                    {.request = request,
                                     .transaction = transaction,
                                     .ticks = ticks,
                                     .saved = live != nullptr ? &live->simulation() : nullptr}));
  const bool lengthy = commit.plan.Any(&SystemPlan::lengthy);
  commit.tentative =
      lengthy || (persistence_.durable() && commit.plan.Any(&SystemPlan::changes_saved_state));
  if (commit.tentative && !alone) return std::nullopt;
  if (lengthy) persistence_.SaveVolatileCommits();
  RETURN_IF_ERROR(state_.memory.Resize(commit.totals.EstimatedBytes() +
                                       state_.simulation.BytesWith(commit.plan)));
  state_.simulation.Reserve(commit.plan);

  // A clock that the commit makes manual stops now, so that its answer has the tick that it will
  // show.
  if (!commit.steps.empty()) {
    state_.published.SetStepping(true);
    position.tick = tick_after_steps();
  }
  position.revision += commit.edits ? 1 : 0;
  v1::CommitResponse& response = commit.response;
  *response.mutable_position() = ToProto(position);
  if (job.connection != nullptr) response.set_author(job.connection->author());
  *response.mutable_time() = WallTime();
  WriteTimestamp(request.has_timestamp() ? TimestampOf(request) : TimestampOf(state_.last_edit),
                 response);
  if (commit.edits) state_.last_edit = response;
  AddWarnings(results.warnings, response);
  for (const auto& plan : commit.plan.systems) {
    if (plan != nullptr) AddWarnings(plan->warnings, response);
  }
  AddWarnings(job.prepared->warnings, response);
  commit.changes = transaction.Accept();
  persistence_.NoteChanges(commit.changes);
  return commit;
}

void CommitQueue::Flush(Batch& batch) {
  if (batch.empty()) return;
  Job& last = *batch.back();
  const absl::Status saved =
      last.applied && last.applied->tentative ? SimulateAndSave(last) : Save(batch);
  if (!saved.ok()) RollBack(batch, saved);
  state_.head.pending = {};
  // A rollback may start the clock again.
  bool changed = !saved.ok();
  for (Job* job : batch) {
    if (job->applied) {
      for (const assets::LoadedAsset& asset : job->prepared->assets) {
        for (const store::BlobRef& blob : asset.blobs) assets_.AddUsed(blob->digest);
      }
      state_.Publish(*job->applied);
      if (job->connection != nullptr) AddWarnings(state_.simulation.TakeWarnings(), **job->answer);
      changed = changed || !job->request->operations().empty() || job->request->has_timestamp();
    }
    if (job->tried && job->connection != nullptr)
      job->connection->Remember(job->request->sequence(), *job->answer);
  }
  batch.clear();
  persistence_.AfterBatch();
  if (changed) state_.published.observers().Notify(state_.published.position());
}

absl::Status CommitQueue::Save(const Batch& batch) {
  if (!persistence_.durable()) return absl::OkStatus();
  std::vector<Persistence::Attempt> attempts;
  attempts.reserve(batch.size());
  for (const Job* job : batch)
    attempts.push_back({*job->request,
                        job->tried && job->connection != nullptr ? &*job->answer : nullptr,
                        job->admitted, job->applied ? &*job->applied : nullptr});
  return persistence_.SaveBatch(attempts);
}

absl::Status CommitQueue::SimulateAndSave(Job& job) {
  const std::function<void()> revert = state_.BackUp(job.applied->plan);
  absl::Status status = [&] {
    const CallInfo call = CallOf(job);
    const CallScope scope(call);
    return *job.abandoned = state_.Simulate(*job.applied);
  }();
  if (status.ok()) status = Save({&job});
  if (status.ok()) return status;
  state_.head.pending = {};
  revert();
  return status;
}

void CommitQueue::RollBack(const Batch& batch, const absl::Status& cause) {
  for (size_t i = batch.size(); i-- > 0;) {
    Job& job = *batch[i];
    if (!std::exchange(job.tried, false)) continue;
    job.answer = cause;
    NoteFailure(job.request->sequence(), *job.failed_sequence);
    if (!job.applied) continue;
    for (const RecordChange& change : job.applied->changes)
      state_.index.Replace(change.key, change.after.get(), change.before.get());
    job.applied.reset();
  }
  state_.RecountMemory();
  state_.last_edit = state_.published.last_edit();
  state_.published.SetStepping(false);
}

}  // namespace scenecast::scene
