#include "server/state/working_state.h"

#include "server/base/call/call_scope.h"
#include "server/components/animation/stored_motion.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

// A realtime clock that is further behind than this much work slows down.
constexpr double kLongestCatchUpSeconds = 0.05;

}  // namespace

WorkingState::WorkingState(const Services& services) : services(services) {}

absl::Status WorkingState::Load(const v1::StoredHead& stored, const Records& records,
                                const v1::StoredPiece& saved, const ReplicatedSimulation* leader) {
  published.Restore(stored, /*follower=*/leader != nullptr);
  last_edit = published.last_edit();
  // The systems plan it as they would the return to a checkpoint.
  v1::CommitRequest request;
  request.add_operations()->mutable_restore_checkpoint();
  Transaction transaction(head, index, published.position());
  for (const auto& [key, record] : records) transaction.Stage(key, record);
  StagedCommit commit{.totals = index.totals(), .response = last_edit};
  ASSIGN_OR_RETURN(commit.plan,
                   simulation.Plan({request, transaction, 0, /*loading=*/true, leader, &saved}));
  commit.changes = transaction.Accept();
  RETURN_IF_ERROR(Simulate(commit));
  Publish(commit);
  RecountMemory();
  return absl::OkStatus();
}

absl::Status WorkingState::Simulate(StagedCommit& commit) {
  absl::flat_hash_map<Key, const RecordRef*> written;
  const Finder find = [&](const Key& key) {
    // Most scenes simulate nothing, and never ask.
    for (size_t i = written.size(); i < commit.changes.size(); ++i)
      written[commit.changes[i].key] = &commit.changes[i].after;
    const auto found = written.find(key);
    return found != written.end() ? *found->second : head.Find(key);
  };
  const Position start = published.position();
  const v1::Position& end = commit.response.position();
  const Simulation::Span span{find,
                              find_published_,
                              start.revision,
                              end.revision(),
                              commit.changes,
                              std::max(start.tick, commit.jumps_to),
                              commit.steps.empty() ? start.tick : end.tick()};
  commit.simulated = true;
  simulation.Apply(commit.plan, span);
  simulation.Step(span);
  return simulation.CheckStep();
}

std::function<void()> WorkingState::BackUp(const SimulationPlan& plan) {
  return [this, revert = simulation.BackUp(plan)] {
    const Position position = published.position();
    revert(
        {find_written_, find_published_, position.revision, position.revision, {}, position.tick});
  };
}

void WorkingState::Publish(StagedCommit& commit) {
  const uint64_t start = published.position().tick;
  if (!commit.simulated) {
    const CallScope uninterrupted(NoCall());
    Simulate(commit).IgnoreError();
  }
  const uint64_t bytes = BytesOf(commit.changes);
  const auto made = std::make_shared<Revision>(
      Revision{commit.response, commit.client, services.now(), std::move(commit.changes), bytes});
  made->commit.clear_warnings();
  const PublishedState::Published result = published.Publish(
      {simulation.Snapshot(), simulation.active(), made.get(), &commit.totals, commit.steps},
      {commit.edits ? made : nullptr, commit.undo_step, commit.replicated, {}, start});
  simulation.NotePublished(result.position);
}

void WorkingState::Republish(std::span<const std::string> uploads) {
  const uint64_t start = published.position().tick;
  const auto [position, changed] = published.Publish({simulation.Snapshot(), simulation.active()},
                                                     {.uploads = uploads, .start = start});
  simulation.NotePublished(position);
  if (changed && published.status().ok()) published.observers().Notify(position);
}

std::optional<double> WorkingState::RunDueTicks() {
  const Instant last = After(services.now(), kLongestCatchUpSeconds);
  // Most scenes simulate nothing, and their commits must not have to take turns with this.
  if (!published.TicksOwed()) return std::nullopt;
  const std::lock_guard lock(mutex);
  const std::optional<uint64_t> owed = published.TicksOwed();
  if (!owed) return std::nullopt;
  if (*owed == 0) return published.SecondsToNextTick();

  const Position start = published.position();
  uint64_t done = 0;
  do {
    const uint64_t tick = start.tick + done++;
    simulation.Step(
        {find_written_, find_published_, start.revision, start.revision, {}, tick, tick + 1});
  } while (done < *owed && services.now() < last);
  const auto [position, changed] = published.Publish({.simulation = simulation.Snapshot(),
                                                      .simulating = simulation.active(),
                                                      .simulated_ticks = done,
                                                      .forgiven_ticks = *owed - done},
                                                     {.start = start.tick});
  simulation.NotePublished(position);
  if (changed) published.observers().Notify(position);
  return published.SecondsToNextTick();
}

absl::Status WorkingState::RunClockTo(uint64_t tick, uint64_t most_ticks) {
  const std::lock_guard lock(mutex);
  Position position = published.position();
  if (tick <= position.tick) return absl::OkStatus();
  const uint64_t ticks = std::min(tick - position.tick, most_ticks);
  const Transaction transaction(head, index, position);
  const auto steps = published.ClockAfter({}).StepsTo(position.tick = tick, 0);
  StagedCommit commit{.steps = {steps.begin(), steps.end()},
                      .jumps_to = tick - ticks,
                      .totals = index.totals(),
                      .response = last_edit};
  *commit.response.mutable_position() = ToProto(position);
  ASSIGN_OR_RETURN(commit.plan,
                   simulation.Plan({v1::CommitRequest::default_instance(), transaction, ticks}));
  RETURN_IF_ERROR(Simulate(commit));
  Publish(commit);
  RecountMemory();
  return absl::OkStatus();
}

std::pair<Delta, v1::StoredLiveState> WorkingState::SnapshotWithLiveState() {
  const std::lock_guard lock(mutex);
  Delta snapshot = published.Snapshot();
  v1::StoredLiveState live;
  live.set_tick(snapshot.position.tick);
  live.set_clock_remainder(published.ClockAfter({}).remainder());
  for (const auto& [key, record] : snapshot.changes) {
    if (record->playback == nullptr && record->glide == nullptr) continue;
    v1::StoredChange& motion = *live.add_motions();
    motion.mutable_change()->set_node_id(key.id);
    WriteMotion(*record, motion);
  }
  *live.mutable_simulation() = simulation.Save(/*everything=*/true, snapshot.position.revision);
  return {std::move(snapshot), std::move(live)};
}

void WorkingState::RecountMemory() {
  simulation.RecountBytes();
  memory.Force(index.totals().EstimatedBytes() + simulation.BytesWith({}));
}

}  // namespace scenecast::scene
