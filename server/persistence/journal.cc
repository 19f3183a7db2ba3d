#include "server/persistence/journal.h"

#include "wire/status/status_macros.h"

namespace scenecast::scene {

void Journal::Defer(const Extras& extras) {
  deferred_.Add(extras);
  for (const auto& entry : extras.connections)
    deferrals_ += std::max(1, entry.second.answers_size());
}

absl::Status Journal::Save(const Head& head, const v1::StoredHead& stored_head,
                           const Extras& extras, std::vector<MadeRevision> made) {
  PieceWriter writer(services_.now());
  for (const auto& [key, stored] : stored_)
    writer.Add(key, stored.get(), (made.empty() ? head.Find(key) : head.FindPublished(key)).get());
  writer.EndRevision({});
  bool retained = stored_head.stepped();
  for (MadeRevision& revision : made) {
    for (const RecordChange& change : revision.changes)
      writer.Add(change.key, change.before.get(), change.after.get());
    retained = retained || !revision.end.is_volatile();
    writer.EndRevision(std::move(revision.end));
  }
  writer.Add(deferred_);
  writer.Add(extras);
  const std::map<std::string, uint64_t> assets = writer.assets();
  const store::Run entry = std::move(writer).Finish(stored_head);
  RETURN_IF_ERROR(services_.store->Append(write_lease_, next_piece_, entry));
  compactor_.NoteEntry(next_piece_, entry.pieces, assets, retained);
  next_piece_ += entry.pieces.size();
  loose_ = stored_head.loose();
  stored_ = {};
  deferred_ = {};
  deferrals_ = 0;
  return absl::OkStatus();
}

}  // namespace scenecast::scene
