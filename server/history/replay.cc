#include "server/history/replay.h"

#include "server/base/time/wall_time.h"
#include "server/persistence/piece_reader.h"
#include "server/persistence/stored_change.h"
#include "server/transaction/record_difference.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

// Takes records through the log of one segment. It compiles only those that a wanted commit
// changes.
class Replayer {
 public:
  Replayer(const Services& services, std::function<bool(const v1::CommitResponse&)> wanted,
           const std::function<void(RevisionRef, UndoStep)>& take)
      : services_(services), wanted_(std::move(wanted)), take_(take), reader_(services.now()) {}

  absl::Status Run(const store::StoredScene& segment) {
    RETURN_IF_ERROR(reader_.Read(segment.snapshot));
    return VisitLog(segment.log, {[this](const v1::StoredChange& stored) {
                                    pending_.push_back(stored);
                                    return absl::OkStatus();
                                  },
                                  [this](const v1::StoredRevision& end) { return End(end); }});
  }

 private:
  absl::Status End(const v1::StoredRevision& end) {
    const bool wanted = end.has_commit() && wanted_(end.commit());
    std::vector<RecordChange> changes;
    for (const v1::StoredChange& stored : std::exchange(pending_, {})) {
      const Key key = KeyOf(stored.change());
      if (!wanted && !compiled_.contains(key)) {
        reader_.Apply(stored);
        continue;
      }
      const auto [record, is_new] = compiled_.try_emplace(key);
      if (is_new) {
        ASSIGN_OR_RETURN(record->second, reader_.Compile(key, services_.assets));
      }
      ASSIGN_OR_RETURN(const RecordRef after, Changed(record->second, stored, services_));
      changes.push_back({key, std::exchange(record->second, after), after});
    }
    if (!wanted) return absl::OkStatus();
    const auto age = static_cast<double>(WallTime().seconds() - end.commit().time().seconds());
    const uint64_t bytes = BytesOf(changes);
    take_(std::make_shared<const Revision>(Revision{end.commit(), end.client(),
                                                    After(services_.now(), -std::max(age, 0.0)),
                                                    std::move(changes), bytes}),
          static_cast<UndoStep>(end.undo_step()));
    return absl::OkStatus();
  }

  const Services& services_;
  const std::function<bool(const v1::CommitResponse&)> wanted_;
  const std::function<void(RevisionRef, UndoStep)>& take_;
  PieceReader reader_;
  RecordTable compiled_;
  std::vector<v1::StoredChange> pending_;
};

}  // namespace

absl::Status ReplayRevisions(SegmentList& segments, uint64_t after, uint64_t last,
                             const Services& services,
                             const std::function<void(RevisionRef, UndoStep)>& take) {
  const Limits& limits = services.limits;
  const int64_t earliest =
      WallTime().seconds() -
      static_cast<int64_t>(std::min(limits.handover_history_seconds, limits.history_seconds));
  const auto wanted = [&](const v1::CommitResponse& commit) {
    const uint64_t revision = commit.position().revision();
    return revision > after && revision <= last && commit.time().seconds() >= earliest;
  };
  const std::optional<size_t> newest = segments.Find(last, UINT64_MAX);
  if (!newest) return absl::OkStatus();
  size_t first = *newest;
  for (uint64_t bytes = 0; first > 0 && segments.StartOf(first).revision > after; --first) {
    bytes += segments.BytesOf(first - 1);
    if (bytes > limits.max_handover_history_bytes || segments.LastTimeOf(first - 1) < earliest)
      break;
  }
  const assets::AssetCache::Accepted accepted;
  for (size_t number = first; number <= *newest; ++number) {
    const absl::StatusOr<const store::StoredScene*> segment = segments.Read(number);
    absl::Status status =
        segment.ok() ? Replayer(services, wanted, take).Run(**segment) : segment.status();
    if (absl::IsUnavailable(status) || absl::IsCancelled(status)) return status;
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
