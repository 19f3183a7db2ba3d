// A scene's checkpoints, by name.
#pragma once

#include "server/state/working_state.h"

namespace scenecast::scene {

// Thread-safe.
class Checkpoints final : public CheckpointSource {
 public:
  // Stores one, or with null deletes the stored one.
  using Store = std::function<absl::Status(const std::string& name, const Checkpoint*)>;

  Checkpoints(const Services& services, WorkingState& state, Store store)
      : services_(services), state_(state), store_(std::move(store)) {}

  // For a loaded scene.
  void Restore(Checkpoint checkpoint);
  // A live one takes the commit lock for a moment.
  absl::StatusOr<v1::Checkpoint> Create(const std::string& name, bool live = false);
  absl::Status Delete(const std::string& name);

  absl::StatusOr<CheckpointRef> Find(const char* field, const std::string& name) const override;
  std::map<std::string, CheckpointRef> All() const;

 private:
  void Add(Checkpoint checkpoint);
  void HoldLiveBlobs(Checkpoint& checkpoint) const;

  const Services& services_;
  WorkingState& state_;
  const Store store_;
  // Held, before `mutex_`, while one is made or deleted, so that finding another does not wait.
  std::mutex writing_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, CheckpointRef> checkpoints_;
};

}  // namespace scenecast::scene
