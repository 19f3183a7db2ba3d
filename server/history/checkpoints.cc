#include "server/history/checkpoints.h"

#include "server/base/time/wall_time.h"
#include "server/transaction/live_state.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

uint64_t BytesOf(const Checkpoint& checkpoint, const Totals& totals) {
  return totals.EstimatedBytes() +
         (checkpoint.live_state != nullptr ? checkpoint.live_state->ByteSizeLong() : 0);
}

}  // namespace

void Checkpoints::Add(Checkpoint checkpoint) {
  const auto added = std::make_shared<const Checkpoint>(std::move(checkpoint));
  const std::lock_guard lock(mutex_);
  checkpoints_[added->info.name()] = added;
}

void Checkpoints::HoldLiveBlobs(Checkpoint& checkpoint) const {
  if (checkpoint.live_state == nullptr) return;
  store::BlobStore& blobs = services_.assets.blobs();
  for (const std::string& digest : AssetsOf(checkpoint.live_state->simulation())) {
    // Restoring it then names the one that is missing.
    if (absl::StatusOr<store::BlobRef> blob = blobs.Find(digest); blob.ok() && *blob != nullptr)
      checkpoint.live_blobs.push_back(*std::move(blob));
  }
}

void Checkpoints::Restore(Checkpoint checkpoint) {
  checkpoint.memory = std::make_shared<MemoryBudget::Account>(services_.scene_memory);
  checkpoint.memory->Force(BytesOf(checkpoint, TotalsOf(checkpoint.records)));
  HoldLiveBlobs(checkpoint);
  Add(std::move(checkpoint));
}

absl::StatusOr<v1::Checkpoint> Checkpoints::Create(const std::string& name, bool live) {
  RETURN_IF_ERROR(wire::InContext("the checkpoint's name", CheckId(name)));
  RETURN_IF_ERROR(state_.published.status());
  const std::lock_guard writing(writing_mutex_);
  const std::map<std::string, CheckpointRef> others = All();
  if (others.contains(name))
    return wire::Error(v1::REASON_ALREADY_EXISTS,
                       fmt::format("checkpoint {} exists already", wire::Quoted(name)));
  RETURN_IF_ERROR(
      CheckLimit(services_.limits, &Limits::max_checkpoints, others.size() + 1, "checkpoints"));
  auto [snapshot, live_state] = live
                                    ? state_.SnapshotWithLiveState()
                                    : std::pair(state_.published.Snapshot(), v1::StoredLiveState());
  Checkpoint checkpoint{{},
                        std::move(snapshot.changes),
                        std::make_shared<MemoryBudget::Account>(services_.scene_memory)};
  if (live)
    checkpoint.live_state = std::make_shared<const v1::StoredLiveState>(std::move(live_state));
  HoldLiveBlobs(checkpoint);
  const Totals totals = TotalsOf(checkpoint.records);
  RETURN_IF_ERROR(checkpoint.memory->Resize(BytesOf(checkpoint, totals)));
  v1::Checkpoint info;
  info.set_name(name);
  *info.mutable_position() = ToProto(snapshot.position);
  *info.mutable_time() = WallTime();
  info.set_nodes(totals.nodes);
  info.set_live(live);
  info.set_left_out_live_state(!live && state_.published.HasLiveState());
  checkpoint.info = info;
  RETURN_IF_ERROR(store_(name, &checkpoint));
  Add(std::move(checkpoint));
  return info;
}

absl::Status Checkpoints::Delete(const std::string& name) {
  const std::lock_guard writing(writing_mutex_);
  // Holding it has it freed after the lock.
  ASSIGN_OR_RETURN(const CheckpointRef deleted, Find("name", name));
  RETURN_IF_ERROR(store_(name, nullptr));
  const std::lock_guard lock(mutex_);
  checkpoints_.erase(name);
  return absl::OkStatus();
}

absl::StatusOr<CheckpointRef> Checkpoints::Find(const char* field, const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = checkpoints_.find(name); found != checkpoints_.end()) return found->second;
  wire::NearestName nearest(name);
  for (const auto& entry : checkpoints_) nearest.Consider(entry.first);
  return wire::FieldError(v1::REASON_CHECKPOINT_NOT_FOUND, field,
                          fmt::format("is {}, which is no checkpoint of the scene{}",
                                      wire::Quoted(name), nearest.Hint()));
}

std::map<std::string, CheckpointRef> Checkpoints::All() const {
  const std::lock_guard lock(mutex_);
  return checkpoints_;
}

}  // namespace scenecast::scene
