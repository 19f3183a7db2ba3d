// Where scenes are kept. It takes their content as opaque pieces, and checks those as it reads
// them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::store {

using Pieces = std::vector<std::string>;

// A snapshot, an entry of the log or a checkpoint.
struct Run {
  Pieces pieces;
  // The digests of the blobs that must last as long as it does.
  std::set<std::string> assets{};
};

// A server's right to write one scene.
struct WriteLease {
  // Never used again, even for a scene of the same name.
  int64_t scene = 0;
  // In a shared store it rises with each owner, and each write checks it.
  int64_t fence = 0;

  bool operator==(const WriteLease&) const = default;
};

struct StoredScene {
  Pieces snapshot;
  // The pieces of a scene's log are numbered from 0. These are those from `log_start` on.
  uint64_t log_start = 0;
  Pieces log;
  std::map<std::string, Pieces> checkpoints;

  // For a store that reads rows: the log with no name, and the snapshot with the empty one.
  Pieces& RunOf(const std::optional<std::string>& name) {
    return !name ? log : name->empty() ? snapshot : checkpoints[*name];
  }
};

// Thread-safe. A write is atomic, and is on the disk when it returns. The errors are
// STORAGE_FAILED, after which nothing has changed, and DATA_DAMAGED.
//
// A shared store has two more. After STORE_UNAVAILABLE the write may have happened. After
// SCENE_MOVED it has not, and the scene is no longer as its writer knows it.
class Store {
 public:
  virtual ~Store() = default;

  // Whether other servers take over its scenes.
  virtual bool shared() const = 0;
  // Why writes are failing, or OK. It may try one. A shared store's lease tells that instead.
  virtual absl::Status CheckHealth() { return absl::OkStatus(); }

  // Those that this server may write.
  virtual absl::StatusOr<std::map<std::string, WriteLease>> List() = 0;
  virtual absl::StatusOr<StoredScene> Load(WriteLease write_lease) = 0;
  // It changes when the store may have lost writes that it had answered. Empty until then.
  virtual absl::StatusOr<std::string> Lineage() { return ""; }

  // These three need no lease. Each number is a WriteLease::scene.
  virtual absl::StatusOr<std::map<std::string, int64_t>> ListAll() = 0;
  // As it is at one instant. It has no snapshot if it has been deleted.
  virtual absl::StatusOr<StoredScene> Read(int64_t scene, bool with_checkpoints) = 0;
  // Nothing if it has been dropped.
  virtual absl::StatusOr<std::optional<std::string>> ReadSegment(int64_t scene,
                                                                 const std::string& digest) = 0;

  // It fails if the name is taken.
  virtual absl::StatusOr<WriteLease> Create(const std::string& name, const Run& snapshot) = 0;
  virtual absl::Status Delete(WriteLease write_lease) = 0;
  // `first` is the number of the first piece. It fails if the log has that one already.
  virtual absl::Status Append(WriteLease write_lease, uint64_t first, const Run& entry) = 0;
  // These two leave nothing behind of a scene that has been deleted. The first replaces the
  // snapshot, and drops the log before `log_start`.
  virtual absl::Status Compact(WriteLease write_lease, uint64_t log_start, const Run& snapshot) = 0;
  // `name` is not empty. No pieces delete it.
  virtual absl::Status PutCheckpoint(WriteLease write_lease, const std::string& name,
                                     const Run& checkpoint) = 0;

  // The segments of a scene's history go by the digests of their bytes, and are deleted with it.
  virtual absl::Status PutSegment(WriteLease write_lease, const std::string& digest,
                                  std::string_view bytes) = 0;
  // Drops all others.
  virtual absl::Status KeepSegments(WriteLease write_lease,
                                    const std::set<std::string>& digests) = 0;
  // Removes what was deleted from the store's own log too, if the store has a way to.
  virtual absl::Status EraseDeleted() { return absl::OkStatus(); }
};

// Adds a row to `pieces`, which count from `first`. DATA_DAMAGED, naming `where`, unless it is the
// next and has its digest.
absl::Status TakePiece(const std::string& where, int64_t number, std::string_view digest,
                       std::string bytes, uint64_t first, Pieces& pieces);

}  // namespace scenecast::store
