#include "server/persistence/journal.h"

namespace scenecast::scene {
namespace {

uint64_t SizeOf(const store::Pieces& pieces) {
  // A row's digest and its index.
  constexpr uint64_t kOverhead = 100;
  uint64_t bytes = 0;
  for (const std::string& piece : pieces) bytes += piece.size() + kOverhead;
  return bytes;
}

}  // namespace

Journal::Journal(store::Store& store, store::WriteLease write_lease,
                 const store::StoredScene& stored, bool loose)
    : store_(store),
      write_lease_(write_lease),
      loose_(loose),
      next_piece_(stored.log_start + stored.log.size()),
      log_bytes_(SizeOf(stored.log)),
      snapshot_bytes_(SizeOf(stored.snapshot)) {}

void Journal::Defer(const Extras& extras) {
  deferred_.Add(extras);
  for (const auto& entry : extras.connections)
    deferrals_ += std::max(1, entry.second.answers_size());
}

absl::Status Journal::Save(const Head& head, const v1::StoredHead& stored_head,
                           const Extras& extras, const std::vector<MadeRevision>* made,
                           Instant now) {
  PieceWriter writer(now);
  const bool one_by_one = made != nullptr && store_.shared();
  const Head published{head.published};
  for (const auto& [key, stored] : stored_)
    writer.Add(key, stored.get(), (one_by_one ? published : head).Find(key).get());
  if (store_.shared()) writer.EndRevision(nullptr, 0);
  for (size_t i = 0; one_by_one && i < made->size(); ++i) {
    const MadeRevision& revision = (*made)[i];
    for (const RecordChange& change : revision.changes)
      writer.Add(change.key, change.before.get(), change.after.get());
    writer.EndRevision(&revision.commit, revision.client);
  }
  writer.Add(deferred_);
  writer.Add(extras);
  const store::Run entry = std::move(writer).Finish(stored_head);
  RETURN_IF_ERROR(store_.Append(write_lease_, next_piece_, entry));
  next_piece_ += entry.pieces.size();
  log_bytes_ += SizeOf(entry.pieces);
  loose_ = stored_head.loose();
  stored_ = {};
  deferred_ = {};
  deferrals_ = 0;
  return absl::OkStatus();
}

uint64_t Journal::BeginSnapshot() {
  log_bytes_ = 0;
  return next_piece_;
}

void Journal::HoldSnapshot(Snapshot snapshot) {
  snapshot_bytes_ = SizeOf(snapshot.run.pieces);
  snapshot_ = std::move(snapshot);
}

std::optional<Journal::Snapshot> Journal::TakeSnapshot(Instant now) {
  return snapshot_ && snapshot_->due <= now ? std::exchange(snapshot_, std::nullopt) : std::nullopt;
}

}  // namespace scenecast::scene
