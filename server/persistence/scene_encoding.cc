#include "server/persistence/scene_encoding.h"

#include "server/persistence/stored_change.h"
#include "server/transaction/live_state.h"
#include "wire/protocol/conventions.h"

namespace scenecast::scene {

void Extras::Add(const std::string& token, const v1::StoredConnection& more) {
  connections[token].MergeFrom(more);
}

void Extras::Add(const Extras& more) {
  for (const auto& [token, connection] : more.connections) Add(token, connection);
  uploads.insert(more.uploads.begin(), more.uploads.end());
  simulation.MergeFrom(more.simulation);
  for (const auto& [id, link] : more.links) links[id] = link;
}

void PieceWriter::Add(const Key& key, const Record* stored, const Record* record) {
  if (stored == record) return;
  v1::StoredChange& change = *piece_.add_changes();
  WriteStoredChange(key, stored, record, now_, change);
  if (record != nullptr)
    ForEachBlob(*record, stored,
                [&](const store::Blob& blob) { assets_[blob.digest] = blob.bytes.size(); });
  open_ = true;
  Count(change.ByteSizeLong());
}

void PieceWriter::EndRevision(v1::StoredRevision end) {
  if (!std::exchange(open_, false) && !end.has_commit()) return;
  end.set_changes(piece_.changes_size());
  *piece_.add_revisions() = std::move(end);
}

void PieceWriter::Add(const Extras& extras) {
  for (const auto& [token, connection] : extras.connections) {
    (*piece_.mutable_connections())[token].MergeFrom(connection);
    Count(connection.ByteSizeLong());
  }
  piece_.MergeFrom(extras.simulation);
  for (const std::string& digest : AssetsOf(extras.simulation)) assets_.try_emplace(digest, 0);
  Count(extras.simulation.ByteSizeLong());
  piece_.mutable_uploads()->Add(extras.uploads.begin(), extras.uploads.end());
  piece_.mutable_links()->insert(extras.links.begin(), extras.links.end());
}

void PieceWriter::Count(size_t bytes) {
  if ((bytes_ += bytes) < wire::kChunkBytes) return;
  run_.pieces.push_back(piece_.SerializeAsString());
  piece_.Clear();
  bytes_ = 0;
}

store::Run PieceWriter::Finish() && {
  for (const auto& entry : assets_) run_.assets.insert(entry.first);
  Count(wire::kChunkBytes);
  return std::move(run_);
}

store::Run PieceWriter::Finish(const v1::StoredHead& head) && {
  *piece_.mutable_head() = head;
  piece_.mutable_assets()->insert(assets_.begin(), assets_.end());
  return std::move(*this).Finish();
}

store::Run PieceWriter::Finish(const Checkpoint& checkpoint) && {
  *piece_.mutable_checkpoint() = checkpoint.info;
  if (checkpoint.live_state != nullptr) {
    *piece_.mutable_live_state() = *checkpoint.live_state;
    run_.assets.merge(AssetsOf(checkpoint.live_state->simulation()));
  }
  return std::move(*this).Finish();
}

store::Run Encode(const SceneState& state, Instant now) {
  PieceWriter writer(now);
  for (const auto& [key, record] : state.records) writer.Add(key, nullptr, record.get());
  writer.Add(state.extras);
  return std::move(writer).Finish(state.head);
}

store::Run Encode(const Checkpoint& checkpoint, Instant now) {
  PieceWriter writer(now);
  for (const auto& [key, record] : checkpoint.records) writer.Add(key, nullptr, record.get());
  return std::move(writer).Finish(checkpoint);
}

}  // namespace scenecast::scene
