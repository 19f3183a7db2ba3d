// Where scenes are kept. It takes their content as opaque pieces, and checks those as it reads
// them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::store {

using Pieces = std::vector<std::string>;
// Never used again, even for a scene of the same name.
using SceneId = int64_t;

struct StoredScene {
  Pieces snapshot;
  // The pieces of a scene's log are numbered from 0. These are those from `log_start` on.
  uint64_t log_start = 0;
  Pieces log;
  std::map<std::string, Pieces> checkpoints;
};

// Thread-safe. A write is atomic, and is on the disk when it returns. The errors are
// STORAGE_FAILED, after which nothing has changed, and DATA_DAMAGED.
class Store {
 public:
  virtual ~Store() = default;

  virtual absl::StatusOr<std::map<std::string, SceneId>> List() = 0;
  virtual absl::StatusOr<StoredScene> Load(SceneId scene) = 0;

  virtual absl::StatusOr<SceneId> Create(const std::string& name, const Pieces& snapshot) = 0;
  virtual absl::Status Delete(SceneId scene) = 0;
  // `first` is the number of the first piece.
  virtual absl::Status Append(SceneId scene, uint64_t first, const Pieces& entry) = 0;
  // Replaces the snapshot, and drops the log before `log_start`. The scene may have been deleted.
  virtual absl::Status Compact(SceneId scene, uint64_t log_start, const Pieces& snapshot) = 0;
  // `name` is not empty. No pieces delete it. The scene may have been deleted.
  virtual absl::Status PutCheckpoint(SceneId scene, const std::string& name,
                                     const Pieces& pieces) = 0;
};

}  // namespace scenecast::store
