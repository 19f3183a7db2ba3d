#include "server/persistence/piece_reader.h"

#include "server/base/call/call_scope.h"
#include "server/components/record_builder.h"
#include "server/persistence/stored_change.h"
#include "server/store/disk.h"
#include "server/transaction/live_state.h"
#include "server/transaction/record_difference.h"
#include "wire/protocol/changes.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::Status PieceReader::Read(std::span<const std::string> pieces) {
  for (const std::string& bytes : pieces) {
    RETURN_IF_ERROR(Parse(bytes, last));
    for (const v1::StoredChange& stored : last.changes()) Apply(stored);
    TakeExtras(last);
  }
  if (last.has_head() || last.has_checkpoint()) return absl::OkStatus();
  return store::Damaged("a stored run of pieces", "its end is missing");
}

void PieceReader::Apply(const v1::StoredChange& stored) {
  const v1::Change& change = stored.change();
  const Key key = KeyOf(change);
  wire::ApplyChange(change, key.kind == Kind::kSettings ? settings_ : content_);
  if (change.deleted()) {
    notes_.erase(key);
  } else {
    TakeNotes(stored, now_, notes_[key]);
  }
}

void PieceReader::TakeExtras(v1::StoredPiece& piece) {
  for (const auto& [token, connection] : piece.connections()) extras.Add(token, connection);
  extras.uploads.insert(piece.uploads().begin(), piece.uploads().end());
  for (const auto& [id, link] : piece.links()) extras.links[id] = link;
  // Whatever else it has is the systems'.
  piece.clear_changes();
  piece.clear_revisions();
  piece.clear_connections();
  piece.clear_uploads();
  piece.clear_links();
  piece.clear_history();
  piece.clear_assets();
  if (std::ranges::any_of(piece.particles(), &v1::StoredParticles::has_state))
    extras.simulation.clear_particles();
  extras.simulation.MergeFrom(piece);
  extras.simulation.clear_live_state();
  extras.simulation.clear_head();
  extras.simulation.clear_checkpoint();
}

absl::StatusOr<RecordRef> PieceReader::Compile(const Key& key, assets::AssetCache& cache) const {
  const auto note = notes_.find(key);
  if (note == notes_.end()) return nullptr;
  const google::protobuf::Message* message = &settings_;
  if (key.kind == Kind::kNode) message = &content_.nodes().at(key.id);
  if (key.kind == Kind::kMaterial) message = &content_.materials().at(key.id);
  const absl::StatusOr<RecordRef> built = BuildRecord(nullptr, {.patch = *message}, cache);
  if (!built.ok()) return wire::InContext(Describe(key), built.status());
  auto record = std::make_shared<Record>(note->second);
  record->components = (*built)->components;
  return record;
}

absl::StatusOr<Records> PieceReader::CompileAll(assets::AssetCache& cache) const {
  Records records;
  records.reserve(notes_.size());
  for (const auto& entry : notes_) {
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(RecordRef record, Compile(entry.first, cache));
    records.emplace_back(entry.first, std::move(record));
  }
  return records;
}

std::set<std::string> PieceReader::Digests() const {
  std::set<std::string> digests = AssetsOf(extras.simulation);
  digests.merge(AssetsOf(last.live_state().simulation()));
  wire::CollectDigests(settings_, digests);
  wire::CollectDigests(content_, digests);
  return digests;
}

}  // namespace scenecast::scene
