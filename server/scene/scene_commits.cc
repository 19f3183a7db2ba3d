// Scene's commits. Those that wait together are worked out in turn, stored at once, and then
// published.

#include <google/protobuf/util/time_util.h>

#include "server/scene/commit_job.h"
#include "server/scene/durable/journal.h"
#include "server/scene/particles/particle_plan.h"
#include "server/scene/precondition.h"
#include "server/scene/sharing/eviction.h"
#include "server/telemetry/log.h"
#include "server/telemetry/timings.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kBytesOfAParticle = sim::ParticlePool::kBytesEach + sizeof(sim::Sprite);

// More takes long enough to be worth a backup, so that it can be cancelled: about 0.1 seconds.
constexpr double kBriefParticleWork = 2e7;
constexpr uint64_t kBriefPhysicsWork = 5000;

// It says nothing of the commit, which can be sent again.
bool IsInterruption(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsUnavailable(status);
}

bool Undoes(const v1::CommitRequest& request) {
  return !request.operations().empty() &&
         (request.operations(0).has_undo() || request.operations(0).has_redo());
}

// A stream's failures are taken in its order, in which the numbers rise.
void NoteFailure(uint64_t sequence, uint64_t& first) {
  const uint64_t number = std::max<uint64_t>(sequence, 1);
  first = first == 0 ? number : std::min(first, number);
}

}  // namespace

Answer Scene::Commit(const v1::CommitRequest& request, const CommitGuard& guard) {
  if (request.more() || request.failed_sequence() != 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, request.more() ? "more" : "failed_sequence",
                            "is set; it is only for CommitStream");
  }
  uint64_t failed_sequence = 0;
  return std::move(Commit({&request, 1}, guard, failed_sequence).front());
}

std::vector<Answer> Scene::Commit(std::span<const v1::CommitRequest> requests,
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
    job.prepared =
        admitted.ok() ? PrepareCommit(request, services_.limits, services_.assets) : admitted;
    if (IsInterruption(job.prepared.status())) job.answer = outage = job.prepared.status();
  }
  commits_.Run(jobs, [this](const std::vector<Job*>& waiting) { CommitAll(waiting); });

  const Instant::duration taken = SteadyNow() - start;
  std::vector<Answer> answers;
  answers.reserve(jobs.size());
  for (Job& job : jobs) {
    answers.push_back(*std::move(job.answer));
    if (services_.timings != nullptr) services_.timings->commit.Add(taken);
  }
  return answers;
}

void Scene::CommitAll(const std::vector<Job*>& jobs) {
  const std::lock_guard lock(commit_mutex_);
  // This thread does the work of other calls too.
  const CallScope scope(NoCall());
  Settle();
  Batch batch;
  absl::flat_hash_set<std::pair<const Connection*, uint64_t>> numbers;
  for (Job* job : jobs) {
    // Answers and undo stacks know only of what is published.
    const bool repeats = journal_ != nullptr &&
                         !numbers.emplace(job->connection.get(), job->request->sequence()).second;
    if (repeats || Undoes(*job->request)) Flush(batch);
    while (!Stage(*job, /*alone=*/batch.empty())) Flush(batch);
    batch.push_back(job);
    if (journal_ == nullptr || (job->applied && job->applied->EndsBatch())) Flush(batch);
  }
  Flush(batch);
}

CallInfo Scene::CallOf(const Job& job) const {
  const CallInfo& call = job.guard->call;
  return {call.client, [this, &call] {
            if (call.cancelled) RETURN_IF_ERROR(call.cancelled());
            const std::lock_guard lock(state_mutex_);
            return interruptions_.empty() ? absl::OkStatus() : interruptions_.front();
          }};
}

bool Scene::Stage(Job& job, bool alone) {
  const v1::CommitRequest& request = *job.request;
  uint64_t& failed = *job.failed_sequence;
  if (request.failed_sequence() != 0) NoteFailure(request.failed_sequence(), failed);
  // A retry can overtake its original while that is being prepared.
  if (!job.answer && job.connection != nullptr)
    job.answer = job.connection->Recall(request.sequence());
  // None of these is remembered, so the commit can be sent again under its number.
  if (!job.answer && !closed_.ok()) job.answer = closed_;
  if (!job.answer && !barred_.ok()) job.answer = barred_;
  if (!job.answer && !job.abandoned->ok()) job.answer = *job.abandoned;
  if (!job.answer && failed != 0 && !request.despite_failure()) {
    job.answer =
        wire::Error(v1::REASON_PIPELINE_CANCELLED,
                    fmt::format("not tried, because commit {} of the stream failed", failed));
  }
  if (!job.answer) {
    const CallInfo call = CallOf(job);
    const CallScope scope(call);
    absl::StatusOr<std::optional<Applied>> applied =
        job.prepared.ok() ? Apply(job, alone) : job.prepared.status();
    if (applied.ok() && !*applied) return false;
    if (IsInterruption(applied.status())) *job.abandoned = applied.status();
    job.tried = job.abandoned->ok();
    job.answer = applied.ok() ? Answer((*applied)->response) : applied.status();
    if (applied.ok()) job.applied = *std::move(applied);
  }
  if (!job.answer->ok()) NoteFailure(request.sequence(), failed);
  return true;
}

absl::StatusOr<std::optional<Scene::Applied>> Scene::Apply(const Job& job, bool alone) {
  const v1::CommitRequest& request = *job.request;
  const uint64_t revision = head_edit_.position().revision();
  for (int i = 0; i < request.preconditions_size(); ++i) {
    const absl::Status status =
        CheckPrecondition(request.preconditions(i), head_, {epoch_, revision});
    if (!status.ok()) return wire::InField(fmt::format("preconditions[{}]", i), status);
  }
  uint64_t tick = position().tick;
  Transaction transaction(head_, ledger_, services_,
                          {{epoch_, revision + 1, tick},
                           job.connection == nullptr ? 0 : job.connection->client(),
                           services_.now(),
                           connections_,
                           undo_,
                           checkpoints_});
  RETURN_IF_ERROR(transaction.Apply(request));
  if (job.guard->check) RETURN_IF_ERROR(job.guard->check(request, transaction));
  Applied applied{.edits = transaction.edits(),
                  .undo_step = request.is_volatile() ? UndoStep::kNone : transaction.undo_step(),
                  .steps = transaction.steps(),
                  .totals = ledger_.totals()};
  const uint64_t ticks = applied.steps.empty() ? 0 : ClockAfter(applied.steps).TickAt({}) - tick;
  ASSIGN_OR_RETURN(applied.plan,
                   PlanParticles(request, transaction, particles_, services_.limits, ticks));
  const uint64_t physics_work = applied.totals.bodies == 0 ? 0 : ticks * applied.totals.colliders;
  RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_physics_work, physics_work,
                             "colliders times the ticks that the commit steps"));
  // Where a step leaves the bodies must be stored together with its tick.
  const bool lengthy = applied.plan.work > kBriefParticleWork || physics_work > kBriefPhysicsWork;
  applied.tentative = lengthy || (journal_ != nullptr && physics_work > 0);
  if (applied.tentative && !alone) return std::nullopt;
  // No sweep can save earlier volatile commits until this one ends.
  if (lengthy && journal_ != nullptr && journal_->behind())
    SaveWithBodies(journal_->loose()).IgnoreError();
  ASSIGN_OR_RETURN(applied.bodies, PlanBodies(request, transaction, bodies_, services_.assets));
  const uint64_t pooled = applied.plan.pooled.value_or(pooled_particles_);
  RETURN_IF_ERROR(memory_.Resize(applied.totals.EstimatedBytes() + pooled * kBytesOfAParticle));
  pooled_particles_ = pooled;

  // A clock that the commit makes manual stops now, so that its answer has the tick that it will
  // show.
  if (!applied.steps.empty()) {
    std::unique_lock lock(state_mutex_);
    stepping_ = true;
    UpdateClockLocked();
    lock.unlock();
    tick = ClockAfter(applied.steps).TickAt({});
  }
  v1::CommitResponse& response = applied.response;
  *response.mutable_position() = ToProto({epoch_, revision + (applied.edits ? 1 : 0), tick});
  if (job.connection != nullptr) response.set_author(job.connection->author());
  *response.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  if (applied.edits) head_edit_ = response;
  for (const auto* warnings :
       {&transaction.advice(), &std::as_const(applied.plan.warnings), &job.prepared->warnings})
    response.mutable_warnings()->Add(warnings->begin(), warnings->end());
  applied.changes = transaction.Accept();
  for (size_t i = 0; journal_ != nullptr && i < applied.changes.size(); ++i) {
    const Altered& change = applied.changes[i];
    journal_->NoteChange(change.key, change.before);
    head_.pending[change.key] = change.after;
  }
  return applied;
}

void Scene::Flush(Batch& batch) {
  if (batch.empty()) return;
  absl::Status saved;
  if (Job& last = *batch.back(); last.applied && last.applied->tentative) {
    saved = SimulateAndSave(last);
  } else if (journal_ != nullptr) {
    saved = SaveBatch(batch);
  }
  if (!saved.ok()) RollBack(batch, saved);
  head_.pending = {};
  bool changed = false;
  for (Job* job : batch) {
    if (job->applied) Publish(*job->applied, *job);
    if (job->tried && job->connection != nullptr)
      job->connection->Remember(job->request->sequence(), *job->answer);
    changed = changed || (job->applied && !job->request->operations().empty());
  }
  batch.clear();
  if (changed) Notify(position());
}

absl::Status Scene::SimulateAndSave(Job& job) {
  Applied& applied = *job.applied;
  ParticleWorld::Backup particles = particles_.BackUp();
  BodyWorld::Backup bodies = bodies_.BackUp(applied.bodies);
  const std::optional<uint64_t> was_due = bodies_due_;
  absl::Status status = [&] {
    const CallInfo call = CallOf(job);
    const CallScope scope(call);
    return *job.abandoned = RunSystems(applied);
  }();
  if (status.ok() && journal_ != nullptr) {
    bodies_due_ = applied.response.position().revision();
    status = SaveBatch({&job});
  }
  if (status.ok()) return status;
  head_.pending = {};
  bodies_due_ = was_due;
  particles_.Revert(std::move(particles));
  bodies_.Revert(
      std::move(bodies), [this](const Key& key) { return head_.Find(key); }, position().tick,
      revision_);
  return status;
}

absl::Status Scene::SaveBatch(const Batch& batch) {
  Extras answers;
  std::vector<MadeRevision> made;
  bool due = false;
  bool loose = journal_->loose();
  for (const Job* job : batch) {
    const v1::CommitRequest& request = *job->request;
    if (job->tried && job->connection != nullptr)
      WriteResult(request.sequence(), *job->answer,
                  *answers.connections[request.token()].add_answers());
    if (job->applied && job->applied->edits)
      made.push_back({job->applied->changes, job->applied->response,
                      job->connection == nullptr ? 0 : job->connection->client()});
    const bool acts = job->applied && !request.operations().empty();
    // A failure is stored too, lest a retry after a restart succeed out of its order. And the store
    // must know beforehand that it may be missing something.
    due = due || (job->tried && ((job->admitted && !request.is_volatile()) || journal_->full())) ||
          (acts && !journal_->loose());
    loose = loose || (acts && request.is_volatile());
    fed_ = fed_ || (acts && request.is_volatile());
  }
  const std::optional<Applied>& last = batch.back()->applied;
  if (due)
    return Save(std::move(answers), loose,
                last ? std::span(last->steps) : std::span<const double>(), &made);
  journal_->Defer(answers);
  return absl::OkStatus();
}

void Scene::RollBack(const Batch& batch, const absl::Status& cause) {
  for (size_t i = batch.size(); i-- > 0;) {
    Job& job = *batch[i];
    if (!std::exchange(job.tried, false)) continue;
    job.answer = cause;
    NoteFailure(job.request->sequence(), *job.failed_sequence);
    if (!job.applied) continue;
    for (const Altered& change : job.applied->changes)
      ledger_.Replace(change.key, change.after.get(), change.before.get());
    job.applied.reset();
  }
  pooled_particles_ = particles_.pooled();
  memory_.Force(ledger_.totals().EstimatedBytes() + pooled_particles_ * kBytesOfAParticle);
  head_edit_ = last_edit_;
  const std::lock_guard lock(state_mutex_);
  stepping_ = false;
  UpdateClockLocked();
}

void Scene::Publish(Applied& applied, const Job& job) {
  const uint64_t revision = applied.response.position().revision();
  const uint64_t start = position().tick;
  if (!applied.simulated) {
    const CallScope uninterrupted(NoCall());
    RunSystems(applied).IgnoreError();
  }
  std::optional<TrailRecorder>& trails = applied.trails;

  // These hold what is old, so that it is freed after the lock.
  const uint64_t bytes = BytesOf(applied.changes);
  const auto made = std::make_shared<Revision>(
      Revision{applied.response, job.connection == nullptr ? 0 : job.connection->client(),
               services_.now(), std::move(applied.changes), bytes});
  made->commit.clear_warnings();
  std::shared_ptr<const ParticleView> view = particles_.View();
  std::shared_ptr<const BodyView> bodies = bodies_.View();
  std::vector<RevisionRef> dropped;
  if (applied.edits && made->client != 0) undo_.Note(made, applied.undo_step);

  std::unique_lock lock(state_mutex_);
  std::swap(particle_view_, view);
  const Finder published = ShownLocked();
  trails_.CatchUp(published, PositionLocked().tick);
  std::swap(body_view_, bodies);
  for (const Altered& change : made->changes) {
    if (change.after == nullptr) {
      records_.erase(change.key);
    } else {
      records_[change.key] = change.after;
    }
  }
  if (trails) {
    std::swap(trails_, *trails);
  } else {
    for (const Altered& change : made->changes) trails_.NoteChange(published, change.key, revision);
  }
  for (Follower& follower : followers_) {
    // The keys of deleted records would pile up for a follower that has stopped taking.
    if (follower.changed.size() > 2 * records_.size() + 1024) follower = {};
    if (follower.everything) continue;
    for (const Altered& change : made->changes) follower.changed.insert(change.key);
  }
  for (const assets::LoadedAsset& asset : job.prepared->assets) {
    for (const store::BlobRef& blob : asset.blobs) {
      assets_.insert(blob->digest);
      services_.assets.blobs().NoteUsed(blob->digest);
    }
  }
  totals_ = applied.totals;
  for (const double seconds : applied.steps) clock_.Step(seconds);
  stepping_ = stepping_ && applied.steps.empty();
  UpdateClockLocked();
  clock_.SetHeld(Simulating(), services_.now());
  if (applied.edits) {
    revision_ = revision;
    last_edit_ = made->commit;
    if (original_ == nullptr) dropped = recent_.Add(made);
  }
  RelayLocked(applied.edits ? made : nullptr, applied.plan, start);
  if (job.connection != nullptr) last_used_ = made->made;
  const Position reached = PositionLocked();
  lock.unlock();
  PublishEvents(reached);
}

void Scene::Evict() {
  const v1::CommitRequest request = Eviction(head_, ledger_, connections_, services_.now());
  if (request.operations().empty()) return;
  const CommitGuard guard;
  uint64_t failed_sequence = 0;
  absl::Status abandoned;
  Job job{&request, &guard, &failed_sequence, &abandoned};
  Stage(job, /*alone=*/true);
  Batch batch = {&job};
  Flush(batch);
  if (job.answer->ok() || !closed_.ok() || !barred_.ok()) return;
  telemetry::Log(telemetry::Level::kWarning, "cannot delete the nodes of a client that ended",
                 {{"scene", name_}, {"error", std::string(job.answer->status().message())}});
}

}  // namespace scenecast::scene
