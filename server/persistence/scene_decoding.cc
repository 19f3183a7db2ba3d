#include "server/persistence/scene_decoding.h"

#include <google/protobuf/util/time_util.h>

#include "server/components/record_builder.h"
#include "server/persistence/stored_change.h"
#include "server/store/disk.h"
#include "server/transaction/record_difference.h"
#include "wire/protocol/changes.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// The pieces apply to plain messages, which are compiled only at the end.
class Reader {
 public:
  explicit Reader(Instant now) : now_(now) {}

  // With `take`, that gets each piece, and its changes are left alone.
  absl::Status Read(std::span<const std::string> pieces,
                    const std::function<absl::Status(const v1::StoredPiece&)>& take = nullptr) {
    for (const std::string& bytes : pieces) {
      RETURN_IF_ERROR(Parse(bytes, last));
      if (take) {
        RETURN_IF_ERROR(take(last));
      } else {
        for (const v1::StoredChange& stored : last.changes()) Apply(stored);
      }
      for (const auto& [token, connection] : last.connections()) extras.Add(token, connection);
      extras.uploads.insert(last.uploads().begin(), last.uploads().end());
      for (const auto& [id, link] : last.links()) extras.links[id] = link;
      TakeSimulation();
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
  // Whatever else a piece has is the systems'.
  void TakeSimulation() {
    last.clear_changes();
    last.clear_revisions();
    last.clear_connections();
    last.clear_uploads();
    last.clear_links();
    if (std::ranges::any_of(last.particles(), &v1::StoredParticles::has_state))
      extras.simulation.clear_particles();
    extras.simulation.MergeFrom(last);
    extras.simulation.clear_live_state();
    extras.simulation.clear_head();
    extras.simulation.clear_checkpoint();
  }

  void Apply(const v1::StoredChange& stored) {
    const v1::Change& change = stored.change();
    wire::ApplyChange(change, content_);
    if (change.deleted()) {
      notes_.erase(KeyOf(change));
      return;
    }
    TakeNotes(stored, now_, notes_[KeyOf(change)]);
  }

  static absl::Status Build(const Key& key, const google::protobuf::Message& message, Record& note,
                            assets::AssetCache& cache, Records& records) {
    const absl::StatusOr<RecordRef> built = BuildRecord(nullptr, {.patch = message}, cache);
    if (!built.ok()) return wire::InContext(Describe(key), built.status());
    note.components = (*built)->components;
    records.emplace_back(key, std::make_shared<const Record>(std::move(note)));
    return absl::OkStatus();
  }

  const Instant now_;
  v1::Scene content_;
  // With no components.
  absl::flat_hash_map<Key, Record> notes_;
};

// Takes compiled records through pieces of the log, one revision at a time.
class Replayer {
 public:
  Replayer(const Records& records, const Services& services)
      : records_(records.begin(), records.end()), services_(services) {}

  absl::Status Take(const v1::StoredPiece& piece) {
    auto end = piece.revisions().begin();
    for (int i = 0; i <= piece.changes_size(); ++i) {
      for (; end != piece.revisions().end() && static_cast<int>(end->changes()) == i; ++end)
        End(*end);
      if (i == piece.changes_size()) break;
      const Key key = KeyOf(piece.changes(i).change());
      RecordRef& record = records_[key];
      ASSIGN_OR_RETURN(RecordRef after, Changed(record, piece.changes(i), services_));
      changes_.push_back({key, std::exchange(record, after), after});
    }
    return absl::OkStatus();
  }

  void Finish(SceneState& state) && {
    state.records.assign(records_.begin(), records_.end());
    std::erase_if(state.records, [](const auto& entry) { return entry.second == nullptr; });
    if (changes_.empty() && !revisions_.empty() &&
        revisions_.back()->number() == state.head.position().revision())
      state.revisions = std::move(revisions_);
  }

 private:
  void End(const v1::StoredRevision& end) {
    const uint64_t bytes = BytesOf(changes_);
    const auto made = std::make_shared<const Revision>(
        Revision{end.commit(), end.client(), services_.now(), std::exchange(changes_, {}), bytes});
    if (!revisions_.empty() && made->number() != revisions_.back()->number() + 1)
      revisions_.clear();
    if (end.has_commit()) revisions_.push_back(made);
  }

  RecordTable records_;
  const Services& services_;
  std::vector<RecordChange> changes_;
  std::vector<RevisionRef> revisions_;
};

// The place in the log of the first entry that counts as history.
size_t StartOfHistory(const store::Pieces& log, const Limits& limits) {
  size_t start = log.size();
  uint64_t bytes = 0;
  std::optional<google::protobuf::Timestamp> latest;
  for (size_t i = log.size(); i-- > 0;) {
    v1::StoredPiece piece;
    if (!Parse(log[i], piece).ok()) return start;
    if (piece.has_head()) start = i + 1;
    const google::protobuf::Timestamp& edited = piece.head().last_edit().time();
    if (!latest) latest = edited;
    if ((bytes += log[i].size()) > limits.max_handover_history_bytes ||
        (piece.has_head() &&
         (*latest - edited).seconds() > static_cast<int64_t>(limits.handover_history_seconds)))
      return start;
  }
  return 0;
}

// The log from `history` on is replayed.
absl::StatusOr<SceneState> DecodeFrom(size_t history, const store::StoredScene& stored,
                                      const Services& services) {
  const assets::AssetCache::Accepted accepted;
  const std::span log(stored.log);
  Reader reader(services.now());
  RETURN_IF_ERROR(reader.Read(stored.snapshot));
  RETURN_IF_ERROR(reader.Read(log.first(history)));
  SceneState state{.head = reader.last.head()};
  ASSIGN_OR_RETURN(state.records, reader.Compile(services.assets));
  if (history < log.size()) {
    Replayer replayer(state.records, services);
    RETURN_IF_ERROR(reader.Read(
        log.subspan(history), [&](const v1::StoredPiece& piece) { return replayer.Take(piece); }));
    state.head = reader.last.head();
    std::move(replayer).Finish(state);
  }
  state.extras = std::move(reader.extras);
  for (const auto& [name, pieces] : stored.checkpoints) {
    absl::StatusOr<Checkpoint> checkpoint = DecodeCheckpoint(pieces, services);
    if (!checkpoint.ok())
      return wire::InContext("checkpoint " + wire::Quoted(name), checkpoint.status());
    state.checkpoints.push_back(*std::move(checkpoint));
  }
  return state;
}

}  // namespace

absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, const Services& services) {
  return DecodeFrom(stored.log.size(), stored, services);
}

absl::StatusOr<SceneState> DecodeWithHistory(const store::StoredScene& stored,
                                             const Services& services) {
  absl::StatusOr<SceneState> state =
      DecodeFrom(StartOfHistory(stored.log, services.limits), stored, services);
  return state.ok() || absl::IsUnavailable(state.status()) ? std::move(state)
                                                           : Decode(stored, services);
}

absl::StatusOr<Checkpoint> DecodeCheckpoint(const store::Pieces& pieces, const Services& services) {
  const assets::AssetCache::Accepted accepted;
  Reader reader(services.now());
  RETURN_IF_ERROR(reader.Read(pieces));
  Checkpoint checkpoint{reader.last.checkpoint()};
  ASSIGN_OR_RETURN(checkpoint.records, reader.Compile(services.assets));
  if (reader.last.has_live_state()) checkpoint.live_state.reset(reader.last.release_live_state());
  return checkpoint;
}

}  // namespace scenecast::scene
