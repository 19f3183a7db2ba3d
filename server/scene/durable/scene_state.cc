#include "server/scene/durable/scene_state.h"

#include "server/scene/playback.h"
#include "server/scene/record_builder.h"
#include "server/scene/sharing/changes.h"
#include "server/store/disk.h"
#include "wire/changes.h"
#include "wire/conventions.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

// The pieces apply to plain messages, which are compiled only at the end.
class Reader {
 public:
  explicit Reader(Instant now) : now_(now) {}

  absl::Status Read(const store::Pieces& pieces) {
    for (const std::string& bytes : pieces) {
      if (!last.ParseFromString(bytes))
        return store::Damaged("a stored piece", "it does not parse");
      for (const v1::StoredChange& stored : last.changes()) Apply(stored);
      for (const auto& [token, connection] : last.connections()) extras.Add(token, connection);
      extras.uploads.insert(last.uploads().begin(), last.uploads().end());
      for (const auto& [id, body] : last.bodies()) extras.bodies[id] = body;
    }
    if (last.has_head() || last.has_checkpoint()) return absl::OkStatus();
    return store::Damaged("a stored run of pieces", "its end is missing");
  }

  absl::StatusOr<Records> Compile(assets::AssetCache& cache) {
    Records records;
    records.reserve(notes_.size());
    for (auto& [key, note] : notes_) {
      if (key.kind == Kind::kSettings) continue;
      const google::protobuf::Message* message = nullptr;
      if (key.kind == Kind::kNode) message = &content_.nodes().at(key.id);
      if (key.kind == Kind::kMaterial) message = &content_.materials().at(key.id);
      RETURN_IF_ERROR(Build(key, *message, note, cache, records));
    }
    content_.clear_nodes();
    content_.clear_materials();
    RETURN_IF_ERROR(Build({}, content_, notes_[{}], cache, records));
    return records;
  }

  v1::StoredPiece last;
  Extras extras;

 private:
  void Apply(const v1::StoredChange& stored) {
    const v1::Change& change = stored.change();
    wire::ApplyChange(change, content_);
    if (change.deleted()) {
      notes_.erase(KeyOf(change));
      return;
    }
    Record& note = notes_[KeyOf(change)];
    if (note.history.created() != stored.created()) note.history = EditHistory(stored.created());
    for (const auto& write : stored.writes())
      note.history.NoteWrite(write.path(), write.revision());
    note.playback = stored.has_playback() ? PlaybackOf(stored.playback()) : nullptr;
    if (change.has_claim()) note.claim = ClaimOf(change.claim(), now_);
  }

  static absl::Status Build(const Key& key, const google::protobuf::Message& message, Record& note,
                            assets::AssetCache& cache, Records& records) {
    const absl::StatusOr<RecordRef> built = BuildRecord(nullptr, {.patch = message}, cache);
    if (!built.ok()) return wire::InContext(Describe(key), built.status());
    note.parts = (*built)->parts;
    records.emplace_back(key, std::make_shared<const Record>(std::move(note)));
    return absl::OkStatus();
  }

  const Instant now_;
  v1::Scene content_;
  // With no parts.
  absl::flat_hash_map<Key, Record> notes_;
};

}  // namespace

void Extras::Add(const std::string& token, const v1::StoredConnection& more) {
  connections[token].MergeFrom(more);
}

void Extras::Add(const Extras& more) {
  for (const auto& [token, connection] : more.connections) Add(token, connection);
  uploads.insert(more.uploads.begin(), more.uploads.end());
  for (const auto& [id, body] : more.bodies) bodies[id] = body;
}

void PieceWriter::Add(const Key& key, const Record* stored, const Record* record) {
  if (stored == record) return;
  v1::StoredChange& change = *piece_.add_changes();
  WriteChange(key, stored, record, now_, *change.mutable_change());
  if (record != nullptr) {
    change.set_created(record->history.created());
    if (record->playback != nullptr) WritePlayback(*record->playback, *change.mutable_playback());
    const uint64_t known = stored == nullptr ? 0 : stored->history.LastWrite("");
    for (const EditHistory::Write& write : record->history.writes()) {
      if (write.revision <= known) continue;
      v1::StoredChange::Write& out = *change.add_writes();
      out.set_path(write.path);
      out.set_revision(write.revision);
    }
  }
  Count(change.ByteSizeLong());
}

void PieceWriter::Add(const Extras& extras) {
  for (const auto& [token, connection] : extras.connections) {
    (*piece_.mutable_connections())[token].MergeFrom(connection);
    Count(connection.ByteSizeLong());
  }
  for (const auto& [id, body] : extras.bodies) {
    (*piece_.mutable_bodies())[id] = body;
    Count(id.size() + body.ByteSizeLong());
  }
  piece_.mutable_uploads()->Add(extras.uploads.begin(), extras.uploads.end());
}

void PieceWriter::Count(size_t bytes) {
  if ((bytes_ += bytes) < wire::kChunkBytes) return;
  pieces_.push_back(piece_.SerializeAsString());
  piece_.Clear();
  bytes_ = 0;
}

store::Pieces PieceWriter::Finish(const v1::StoredHead& head) && {
  *piece_.mutable_head() = head;
  Count(wire::kChunkBytes);
  return std::move(pieces_);
}

store::Pieces PieceWriter::Finish(const v1::Checkpoint& checkpoint) && {
  *piece_.mutable_checkpoint() = checkpoint;
  Count(wire::kChunkBytes);
  return std::move(pieces_);
}

store::Pieces Encode(const SceneState& state, Instant now) {
  PieceWriter writer(now);
  for (const auto& [key, record] : state.records) writer.Add(key, nullptr, record.get());
  writer.Add(state.extras);
  return std::move(writer).Finish(state.head);
}

store::Pieces Encode(const Checkpoint& checkpoint, Instant now) {
  PieceWriter writer(now);
  for (const auto& [key, record] : checkpoint.records) writer.Add(key, nullptr, record.get());
  return std::move(writer).Finish(checkpoint.info);
}

absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, assets::AssetCache& cache,
                                  Instant now) {
  Reader reader(now);
  RETURN_IF_ERROR(reader.Read(stored.snapshot));
  RETURN_IF_ERROR(reader.Read(stored.log));
  SceneState state{.head = reader.last.head(), .extras = std::move(reader.extras)};
  ASSIGN_OR_RETURN(state.records, reader.Compile(cache));
  for (const auto& [name, pieces] : stored.checkpoints) {
    Reader saved(now);
    const absl::Status read = saved.Read(pieces);
    absl::StatusOr<Records> records = read.ok() ? saved.Compile(cache) : read;
    if (!records.ok()) return wire::InContext("checkpoint " + wire::Quoted(name), records.status());
    state.checkpoints.push_back({saved.last.checkpoint(), *std::move(records)});
  }
  return state;
}

}  // namespace scenecast::scene
