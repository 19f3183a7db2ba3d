// Scene's checkpoints.

#include "server/scene/sharing/checkpoint.h"

#include <google/protobuf/util/time_util.h>

#include "server/scene/durable/journal.h"
#include "server/scene/scene.h"
#include "wire/errors.h"
#include "wire/spelling.h"

namespace scenecast::scene {

absl::StatusOr<std::shared_ptr<const Checkpoint>> FindCheckpoint(const Checkpoints& all,
                                                                 const char* field,
                                                                 const std::string& name) {
  if (const auto found = all.find(name); found != all.end()) return found->second;
  wire::NearestName nearest(name);
  for (const auto& entry : all) nearest.Consider(entry.first);
  return wire::FieldError(v1::REASON_CHECKPOINT_NOT_FOUND, field,
                          fmt::format("is {}, which is no checkpoint of the scene{}",
                                      wire::Quoted(name), nearest.Hint()));
}

absl::StatusOr<v1::Checkpoint> Scene::CreateCheckpoint(const std::string& name) {
  RETURN_IF_ERROR(wire::InContext("the checkpoint's name", CheckId(name)));
  RETURN_IF_ERROR(status());
  const std::lock_guard lock(checkpoints_mutex_);
  if (checkpoints_.contains(name))
    return wire::Error(v1::REASON_ALREADY_EXISTS,
                       fmt::format("checkpoint {} exists already", wire::Quoted(name)));
  RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_checkpoints, checkpoints_.size() + 1,
                             "checkpoints"));
  Delta snapshot = Snapshot();
  Checkpoint checkpoint{{},
                        std::move(snapshot.changes),
                        std::make_shared<MemoryBudget::Account>(services_.scene_memory)};
  const Totals totals = TotalsOf(checkpoint.records);
  RETURN_IF_ERROR(checkpoint.memory->Resize(totals.EstimatedBytes()));
  checkpoint.info.set_name(name);
  *checkpoint.info.mutable_position() = ToProto(snapshot.position);
  *checkpoint.info.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  checkpoint.info.set_nodes(totals.nodes);
  if (journal_ != nullptr)
    RETURN_IF_ERROR(services_.store->PutCheckpoint(journal_->tenure(), name,
                                                   Encode(checkpoint, services_.now())));
  const std::lock_guard commit_lock(commit_mutex_);
  return (checkpoints_[name] = std::make_shared<const Checkpoint>(std::move(checkpoint)))->info;
}

absl::Status Scene::DeleteCheckpoint(const std::string& name) {
  const std::lock_guard lock(checkpoints_mutex_);
  // Holding it has it freed after the commit lock.
  ASSIGN_OR_RETURN(const auto doomed, FindCheckpoint(checkpoints_, "name", name));
  if (journal_ != nullptr)
    RETURN_IF_ERROR(services_.store->PutCheckpoint(journal_->tenure(), name, {}));
  const std::lock_guard commit_lock(commit_mutex_);
  checkpoints_.erase(name);
  return absl::OkStatus();
}

Checkpoints Scene::checkpoints() const {
  const std::lock_guard lock(checkpoints_mutex_);
  return checkpoints_;
}

}  // namespace scenecast::scene
