#include "server/scene/durable/journal.h"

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

Journal::Journal(store::Store& store, store::SceneId id, const store::StoredScene& stored,
                 bool loose)
    : store_(store),
      id_(id),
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
                           const Extras& extras, Instant now) {
  PieceWriter writer(now);
  for (const auto& [key, stored] : stored_) writer.Add(key, stored.get(), head.Find(key).get());
  writer.Add(deferred_);
  writer.Add(extras);
  const store::Pieces entry = std::move(writer).Finish(stored_head);
  RETURN_IF_ERROR(store_.Append(id_, next_piece_, entry));
  next_piece_ += entry.size();
  log_bytes_ += SizeOf(entry);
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

void Journal::NoteSnapshot(const store::Pieces& snapshot) { snapshot_bytes_ = SizeOf(snapshot); }

}  // namespace scenecast::scene
