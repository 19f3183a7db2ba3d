#include "server/persistence/segment.h"

#include <zstd.h>

#include "server/base/call/call_scope.h"
#include "server/persistence/stored_change.h"
#include "server/store/disk.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

// PostgreSQL takes values of under 1 GiB.
constexpr size_t kMostSegmentBytes = 1'000'000'000;

// By its first tag, so that a piece full of nodes is not parsed for nothing.
bool StartsWithIndex(PieceSpan snapshot) {
  constexpr char kTag = v1::StoredPiece::kHistoryFieldNumber << 3 | 2;
  return !snapshot.empty() && snapshot.front().starts_with(kTag);
}

absl::Status ParseOutline(const std::string& bytes, v1::StoredPieceOutline& piece,
                          SegmentOutline& outline) {
  if (!piece.ParseFromString(bytes)) return store::Damaged("a stored piece", "it does not parse");
  for (const auto& [digest, size] : piece.assets())
    outline.assets[digest] = std::max(outline.assets[digest], size);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<v1::StoredHistory>> IndexIn(PieceSpan snapshot) {
  if (!StartsWithIndex(snapshot)) return std::nullopt;
  v1::StoredPiece piece;
  RETURN_IF_ERROR(Parse(snapshot.front(), piece));
  return std::move(*piece.mutable_history());
}

void AddIndex(const v1::StoredHistory& index, store::Run& snapshot) {
  v1::StoredPiece piece;
  *piece.mutable_history() = index;
  snapshot.pieces.insert(snapshot.pieces.begin(), piece.SerializeAsString());
  for (const auto& entry : index.assets()) snapshot.assets.insert(entry.first);
}

absl::StatusOr<SegmentOutline> OutlineOf(PieceSpan snapshot, PieceSpan log) {
  SegmentOutline outline;
  v1::StoredPieceOutline piece;
  if (!snapshot.empty()) RETURN_IF_ERROR(ParseOutline(snapshot.back(), piece, outline));
  outline.start = piece.head();
  if (!outline.start.last_edit_volatile()) outline.oldest = outline.start.position().revision();
  for (const std::string& bytes : log) {
    RETURN_IF_ERROR(ParseOutline(bytes, piece, outline));
    outline.stepped |= piece.head().stepped() && !piece.head().last_edit_volatile();
    for (const v1::StoredRevision& end : piece.revisions()) {
      if (!end.has_commit() || end.is_volatile()) continue;
      if (!outline.oldest) outline.oldest = end.commit().position().revision();
      outline.last_time = end.commit().time().seconds();
      if (!std::exchange(outline.edited, true)) outline.first_time = outline.last_time;
    }
  }
  return outline;
}

std::optional<std::string> CompressSegment(PieceSpan snapshot, PieceSpan log) {
  v1::StoredSegment segment;
  for (const std::string& piece : snapshot.subspan(StartsWithIndex(snapshot) ? 1 : 0))
    segment.add_snapshot(piece);
  for (const std::string& piece : log) segment.add_log(piece);
  if (segment.ByteSizeLong() > kMostSegmentBytes) return std::nullopt;
  const std::string plain = segment.SerializeAsString();
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
  if (ZSTD_isError(size) != 0) return std::nullopt;
  packed.resize(size);
  return packed;
}

absl::StatusOr<store::StoredScene> DecompressSegment(const std::string& bytes) {
  const uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::string plain(size <= kMostSegmentBytes ? size : 0, '\0');
  v1::StoredSegment segment;
  if (size > kMostSegmentBytes ||
      ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != size ||
      !segment.ParseFromString(plain))
    return store::Damaged("a segment of history", "it does not decompress");
  store::StoredScene stored;
  for (std::string& piece : *segment.mutable_snapshot())
    stored.snapshot.push_back(std::move(piece));
  for (std::string& piece : *segment.mutable_log()) stored.log.push_back(std::move(piece));
  return stored;
}

absl::Status VisitLog(PieceSpan log, const LogVisitor& visitor) {
  v1::StoredPiece piece;
  bool open = false;
  for (const std::string& bytes : log) {
    RETURN_IF_ERROR(CheckCancelled());
    RETURN_IF_ERROR(Parse(bytes, piece));
    auto end = piece.revisions().begin();
    for (int i = 0; i <= piece.changes_size(); ++i) {
      for (; end != piece.revisions().end() && static_cast<int>(end->changes()) == i; ++end) {
        open = false;
        RETURN_IF_ERROR(visitor.end_revision(*end));
      }
      if (i == piece.changes_size()) break;
      open = true;
      RETURN_IF_ERROR(visitor.change(piece.changes(i)));
    }
    if (!piece.has_head()) continue;
    if (std::exchange(open, false)) RETURN_IF_ERROR(visitor.end_revision({}));
    if (visitor.head) visitor.head(piece.head());
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
