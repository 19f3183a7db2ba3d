#include "server/persistence/compactor.h"

#include "server/base/time/wall_time.h"
#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A revision outlives stored_history_seconds by at most this share of it.
constexpr int64_t kSegmentsInARetention = 8;
// Each holds a table of the scene's records.
constexpr size_t kMostWaitingSnapshots = 32;
constexpr int64_t kSecondsBeforeRetry = 60;

uint64_t StoredSizeOf(PieceSpan pieces) {
  // A row's digest and its index.
  constexpr uint64_t kOverhead = 100;
  uint64_t bytes = 0;
  for (const std::string& piece : pieces) bytes += piece.size() + kOverhead;
  return bytes;
}

}  // namespace

absl::StatusOr<std::set<std::string>> Compactor::Start(const store::StoredScene& stored) {
  ASSIGN_OR_RETURN(std::optional<v1::StoredHistory> index, IndexIn(stored.snapshot));
  ASSIGN_OR_RETURN(const SegmentOutline open, OutlineOf(stored.snapshot, stored.log));
  const std::lock_guard lock(mutex_);
  log_bytes_ = StoredSizeOf(stored.log);
  snapshot_bytes_ = StoredSizeOf(stored.snapshot);
  Adopt(index);
  std::set<std::string> digests;
  if (index) {
    if (open.edited || open.stepped) first_commit_time_ = open.edited ? open.first_time : Now();
    for (const auto& entry : index->assets()) digests.insert(entry.first);
    for (const auto& entry : open.assets) {
      digests.insert(entry.first);
      PinOpenAsset(entry.first, stored.log_start + std::max<size_t>(stored.log.size(), 1) - 1);
    }
  }
  // The flags may have changed since it was stored.
  if (index.has_value() != services_.stores_history || (index && Trim(open.assets, *index)))
    trim_time_ = 0;
  return digests;
}

void Compactor::NoteEntry(uint64_t first, const store::Pieces& pieces,
                          const std::map<std::string, uint64_t>& assets, bool retained) {
  const std::lock_guard lock(mutex_);
  log_bytes_ += StoredSizeOf(pieces);
  if (!services_.stores_history) return;
  if (retained && !first_commit_time_) first_commit_time_ = Now();
  for (const auto& [digest, size] : assets)
    new_asset_bytes_ += PinOpenAsset(digest, first) ? size : 0;
}

uint64_t Compactor::LongestLog() const {
  return std::max(snapshot_bytes_, services_.limits.snapshot_after_bytes);
}

bool Compactor::WantsSnapshot() const {
  const auto retention = static_cast<int64_t>(services_.limits.stored_history_seconds);
  const std::lock_guard lock(mutex_);
  return log_bytes_ + new_asset_bytes_ > LongestLog() || (trim_time_ && Now() >= *trim_time_) ||
         (first_commit_time_ && Now() > *first_commit_time_ + retention / kSegmentsInARetention);
}

bool Compactor::NeedsSnapshotNow() const {
  const std::lock_guard lock(mutex_);
  return services_.stores_history && log_bytes_ > 3 * LongestLog() &&
         waiting_.size() < kMostWaitingSnapshots;
}

void Compactor::Add(Snapshot snapshot) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(snapshot));
  log_bytes_ = new_asset_bytes_ = 0;
  first_commit_time_.reset();
}

absl::Status Compactor::Run() {
  const std::lock_guard writing(writing_mutex_);
  std::unique_lock lock(mutex_);
  const std::vector<Snapshot> snapshots = std::exchange(waiting_, {});
  lock.unlock();
  if (snapshots.empty()) return absl::OkStatus();
  absl::Status written = Write(snapshots, /*purges=*/false);
  lock.lock();
  if (!written.ok()) trim_time_ = Now() + kSecondsBeforeRetry;
  return written;
}

absl::Status Compactor::Purge(const std::function<absl::StatusOr<Snapshot>()>& capture) {
  const std::lock_guard writing(writing_mutex_);
  ASSIGN_OR_RETURN(Snapshot snapshot, capture());
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(waiting_,
                  [&](const Snapshot& other) { return other.log_start <= snapshot.log_start; });
  }
  // First, since that makes room on a full disk.
  RETURN_IF_ERROR(services_.store->KeepSegments(write_lease_, {}));
  RETURN_IF_ERROR(Write({std::move(snapshot)}, /*purges=*/true));
  return services_.store->EraseDeleted();
}

absl::Status Compactor::Write(const std::vector<Snapshot>& snapshots, bool purges) {
  store::Store& store = *services_.store;
  // It goes by what the store has, so a write that failed or is in doubt needs no undoing.
  store::StoredScene stored;
  std::optional<v1::StoredHistory> index;
  if (services_.stores_history && !purges) {
    ASSIGN_OR_RETURN(stored, store.Read(write_lease_.scene, /*with_checkpoints=*/false));
    if (stored.snapshot.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(index, IndexIn(stored.snapshot));
  }
  store::Run latest{std::move(stored.snapshot)};
  uint64_t log_start = stored.log_start;
  for (const Snapshot& next : snapshots) {
    if (index && !stored.log.empty()) {
      if (next.log_start < log_start || next.log_start > stored.log_start + stored.log.size())
        return store::Damaged("a scene's log", "it is not as it was written");
      const PieceSpan log =
          PieceSpan(stored.log).subspan(log_start - stored.log_start, next.log_start - log_start);
      RETURN_IF_ERROR(Seal(log_start, latest.pieces, log, *index));
    }
    if (services_.stores_history && !index) index.emplace();
    latest = Encode(next.state, services_.now());
    log_start = next.log_start;
  }
  ASSIGN_OR_RETURN(const SegmentOutline open, OutlineOf(latest.pieces, {}));
  std::set<std::string> kept;
  if (index) {
    Trim(open.assets, *index);
    AddIndex(*index, latest);
    for (const auto& segment : index->segments()) kept.insert(segment.digest());
  }
  RETURN_IF_ERROR(store.Compact(write_lease_, log_start, latest));
  {
    const std::lock_guard lock(mutex_);
    snapshot_bytes_ = StoredSizeOf(latest.pieces);
    Adopt(index);
    for (const auto& entry : open.assets) {
      if (index) PinOpenAsset(entry.first, log_start);
    }
    std::erase_if(open_assets_, [&](const auto& entry) {
      return !index || (entry.second.piece < log_start && !open.assets.contains(entry.first));
    });
  }
  return store.KeepSegments(write_lease_, kept);
}

absl::Status Compactor::Seal(uint64_t log_start, PieceSpan snapshot, PieceSpan log,
                             v1::StoredHistory& index) {
  ASSIGN_OR_RETURN(const SegmentOutline outline, OutlineOf(snapshot, log));
  if (!outline.oldest || !(outline.edited || outline.stepped)) return absl::OkStatus();
  const std::optional<std::string> bytes = CompressSegment(snapshot, log);
  if (!bytes) {
    // It is beyond any bound, and the oldest go first.
    index.Clear();
    return absl::OkStatus();
  }
  v1::StoredHistory::Segment& segment = *index.add_segments();
  segment.set_digest(wire::DigestOf(*bytes));
  segment.set_log_start(log_start);
  *segment.mutable_start() = outline.start.position();
  segment.set_oldest(*outline.oldest);
  // A step has no time of its own.
  segment.set_last_time(outline.stepped ? Now() : outline.last_time);
  segment.set_stored_bytes(bytes->size());
  segment.set_bytes(StoredSizeOf(snapshot) + StoredSizeOf(log));
  for (const auto& [digest, size] : outline.assets) {
    v1::StoredHistory::Upload& upload = (*index.mutable_assets())[digest];
    upload.set_bytes(std::max(upload.bytes(), size));
    upload.set_last_segment(log_start);
  }
  return services_.store->PutSegment(write_lease_, segment.digest(), *bytes);
}

bool Compactor::Trim(const std::map<std::string, uint64_t>& shown, v1::StoredHistory& index) const {
  // By `log_start`: the bytes that go with each segment.
  std::map<uint64_t, uint64_t> freed;
  uint64_t total = 0;
  for (const auto& segment : index.segments()) freed[segment.log_start()] = segment.stored_bytes();
  for (const auto& [digest, upload] : index.assets())
    freed[upload.last_segment()] += shown.contains(digest) ? 0 : upload.bytes();
  for (const auto& entry : freed) total += entry.second;
  const Limits& limits = services_.limits;
  const int64_t earliest = Now() - static_cast<int64_t>(limits.stored_history_seconds);
  int dropped = 0;
  for (const auto& segment : index.segments()) {
    if (total <= limits.max_stored_history_bytes && segment.last_time() >= earliest) break;
    total -= freed[segment.log_start()];
    ++dropped;
  }
  index.mutable_segments()->DeleteSubrange(0, dropped);
  const uint64_t first = index.segments().empty() ? UINT64_MAX : index.segments(0).log_start();
  auto& assets = *index.mutable_assets();
  for (auto asset = assets.begin(); asset != assets.end();)
    asset = asset->second.last_segment() < first ? assets.erase(asset) : std::next(asset);
  return dropped > 0;
}

void Compactor::Adopt(const std::optional<v1::StoredHistory>& index) {
  // The new ones are pinned before the old ones are let go.
  const std::vector<std::shared_ptr<void>> old_pins = std::exchange(sealed_pins_, {});
  trim_time_.reset();
  if (!index || index->segments().empty()) return;
  for (const auto& entry : index->assets())
    sealed_pins_.push_back(services_.assets.blobs().Pin(entry.first));
  trim_time_ = index->segments(0).last_time() + 1 +
               static_cast<int64_t>(services_.limits.stored_history_seconds);
}

bool Compactor::PinOpenAsset(const std::string& digest, uint64_t piece) {
  const auto [entry, is_new] = open_assets_.try_emplace(digest);
  if (is_new) entry->second.pin = services_.assets.blobs().Pin(digest);
  entry->second.piece = std::max(entry->second.piece, piece);
  return is_new;
}

int64_t Compactor::Now() const {
  return WallTime().seconds() +
         std::chrono::round<std::chrono::seconds>(services_.now() - SteadyNow()).count();
}

}  // namespace scenecast::scene
