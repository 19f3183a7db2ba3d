// A segment of a scene's history is a snapshot, with the log that leads from it to the next. The
// scene's present snapshot and log are its last, open segment.
#pragma once

#include <span>

#include "scenecast/v1/stored.pb.h"
#include "server/model/position.h"
#include "server/store/store.h"

namespace scenecast::scene {

using PieceSpan = std::span<const std::string>;

// The index of the segments before a scene's snapshot. Nothing if the scene keeps no history.
absl::StatusOr<std::optional<v1::StoredHistory>> IndexIn(PieceSpan snapshot);
// Makes it the snapshot's first piece.
void AddIndex(const v1::StoredHistory& index, store::Run& snapshot);

struct SegmentOutline {
  // The head of its snapshot.
  v1::StoredHead start;
  // The lowest revision that it retains.
  std::optional<uint64_t> oldest;
  // Whether its log has an edit, or a step of the clock, that history retains.
  bool edited = false;
  bool stepped = false;
  // Of those edits, in seconds since 1970.
  int64_t first_time = 0;
  int64_t last_time = 0;
  // The size of each upload that it names.
  std::map<std::string, uint64_t> assets;
};
absl::StatusOr<SegmentOutline> OutlineOf(PieceSpan snapshot, PieceSpan log);

// As a StoredSegment, without the snapshot's index. Nothing if it is too large for a store.
std::optional<std::string> CompressSegment(PieceSpan snapshot, PieceSpan log);
// It has no checkpoints and no `log_start`.
absl::StatusOr<store::StoredScene> DecompressSegment(const std::string& bytes);

// Each function may stop the visit with a failure.
struct LogVisitor {
  std::function<absl::Status(const v1::StoredChange&)> change;
  // The changes since the last call made that revision. With no commit, they made several.
  std::function<absl::Status(const v1::StoredRevision&)> end_revision;
  // At the end of each entry. Optional.
  std::function<void(const v1::StoredHead&)> head{};
};
absl::Status VisitLog(PieceSpan log, const LogVisitor& visitor);

}  // namespace scenecast::scene
