#include "server/replication/replication_sink.h"

#include "server/persistence/stored_change.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::Status ReplicationSink::Start(std::shared_ptr<Leader> leader, ReplicationStep first) {
  leader_ = std::move(leader);
  const Records records = std::exchange(first.changes, {});
  RETURN_IF_ERROR(state_.memory.Resize(TotalsOf(records).EstimatedBytes()));
  for (const std::string& digest : DigestsOf(records)) assets_.AddUsed(digest);
  v1::StoredHead head;
  *head.mutable_position() = ToProto(first.reached);
  RETURN_IF_ERROR(state_.Load(head, records, first.simulation.changes, &first.simulation));
  first.simulation.changes.Clear();
  return Apply(first);
}

absl::Status ReplicationSink::Apply(const ReplicationStep& step) {
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(state_.published.status());
  const Position before = state_.published.position();
  const SimulationSnapshot shown = state_.simulation.Snapshot();
  // Time that only passes comes before a step's start, and wakes no view.
  if (step.start > before.tick) RETURN_IF_ERROR(AdvanceTo(step.start, {.reached = before}));
  RETURN_IF_ERROR(AdvanceTo(step.reached.tick, step));
  if (step.reached.revision != before.revision || step.reached.tick > step.start ||
      state_.simulation.Snapshot().LooksDifferentFrom(shown))
    state_.published.observers().Notify(state_.published.position());
  return absl::OkStatus();
}

absl::Status ReplicationSink::AdvanceTo(uint64_t tick, const ReplicationStep& step) {
  const Position start = state_.published.position();
  const Position reached{start.epoch, step.reached.revision, std::max(tick, start.tick)};
  Transaction transaction(state_.head, state_.index, reached);
  std::set<std::string> digests(step.assets.begin(), step.assets.end());
  for (const auto& [key, record] : step.changes) {
    if (record != nullptr) AddDigests(*record, state_.head.Find(key).get(), digests);
    transaction.Stage(key, record);
  }
  StagedCommit commit{.edits = reached.revision != start.revision,
                      .totals = state_.index.totals(),
                      .replicated = true};
  *commit.response.mutable_position() = ToProto(reached);
  WriteTimestamp(step.timestamp, commit.response);
  if (reached.tick > start.tick) {
    const auto steps = SceneClock(start.tick).StepsTo(reached.tick, 0);
    commit.steps.assign(steps.begin(), steps.end());
  }
  ASSIGN_OR_RETURN(commit.plan,
                   state_.simulation.Plan({.request = v1::CommitRequest::default_instance(),
                                           .transaction = transaction,
                                           .leader = &step.simulation,
                                           .saved = &step.simulation.changes}));
  commit.changes = transaction.Accept();
  state_.Publish(commit);
  state_.RecountMemory();
  for (const std::string& digest : digests) assets_.AddStored(digest);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
