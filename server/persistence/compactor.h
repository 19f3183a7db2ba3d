// Bounds a scene's log by replacing its start with a new snapshot. What that replaces becomes a
// segment of the scene's history, which is bounded in turn by age and size.
#pragma once

#include <mutex>

#include "server/persistence/scene_encoding.h"
#include "server/persistence/segment.h"

namespace scenecast::scene {

// Thread-safe. Only Run and Purge wait for the store.
class Compactor {
 public:
  // The scene as it is stored before the log's piece of that number.
  struct Snapshot {
    uint64_t log_start = 0;
    SceneState state;
  };

  Compactor(const Services& services, store::WriteLease write_lease)
      : services_(services), write_lease_(write_lease) {}

  // First, with what the store has. It gives the digests of the uploads that history needs.
  absl::StatusOr<std::set<std::string>> Start(const store::StoredScene& stored);
  // For each entry of the log. `retained` says that it has a commit for history.
  void NoteEntry(uint64_t first, const store::Pieces& pieces,
                 const std::map<std::string, uint64_t>& assets, bool retained);

  // Whether a snapshot is due, because of the log's size or of history's bounds.
  bool WantsSnapshot() const;
  // Whether the segment has grown so long that it cannot wait for the next sweep, as seeking in it
  // would be slow.
  bool NeedsSnapshotNow() const;
  // If it is then not stored, the next is wanted once the log has grown as much again.
  void Add(Snapshot snapshot);
  // Stores those that were added.
  absl::Status Run();

  // Stores the snapshot that `capture` gives in place of all that came before it.
  absl::Status Purge(const std::function<absl::StatusOr<Snapshot>()>& capture);

 private:
  struct OpenAsset {
    // The number of the last piece that names it.
    uint64_t piece = 0;
    std::shared_ptr<void> pin;
  };

  // These need `writing_mutex_`.
  absl::Status Write(const std::vector<Snapshot>& snapshots, bool purges);
  absl::Status Seal(uint64_t log_start, PieceSpan snapshot, PieceSpan log,
                    v1::StoredHistory& index);
  // These need `mutex_`. The second says whether the asset is new.
  void Adopt(const std::optional<v1::StoredHistory>& index);
  bool PinOpenAsset(const std::string& digest, uint64_t piece);
  uint64_t LongestLog() const;

  // `shown` are the assets that cost history nothing. It returns whether it dropped a segment.
  bool Trim(const std::map<std::string, uint64_t>& shown, v1::StoredHistory& index) const;
  // In seconds since 1970, by the injected clock.
  int64_t Now() const;

  const Services& services_;
  const store::WriteLease write_lease_;
  // Taken before the scene's commit lock, which is taken before `mutex_`.
  std::mutex writing_mutex_;

  mutable std::mutex mutex_;
  std::vector<Snapshot> waiting_;
  // Since the last snapshot that was added.
  uint64_t log_bytes_ = 0;
  uint64_t new_asset_bytes_ = 0;
  std::optional<int64_t> first_commit_time_;
  uint64_t snapshot_bytes_ = 0;
  // When the index must be written again, though the log is short.
  std::optional<int64_t> trim_time_;
  std::map<std::string, OpenAsset> open_assets_;
  std::vector<std::shared_ptr<void>> sealed_pins_;
};

}  // namespace scenecast::scene
