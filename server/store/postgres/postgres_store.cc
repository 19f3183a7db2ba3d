#include "server/store/postgres/postgres_store.h"

#include <algorithm>

#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

// Stands for the scene that the batch has just inserted.
constexpr int64_t kNewScene = 0;

int64_t Signed(uint64_t number) { return static_cast<int64_t>(number); }

std::string AssetsOf(const Run& run, size_t piece) {
  return piece == 0 ? SqlArray(run.assets) : "{}";
}

void AddSnapshot(int64_t scene, const std::string& name, const Run& run, Batch& batch) {
  if (scene != kNewScene)
    batch.push_back({"DELETE FROM scenecast.snapshots WHERE scene = $1 AND name = $2",
                     {scene, SqlBytes{name}}});
  for (size_t i = 0; i < run.pieces.size(); ++i) {
    batch.push_back(
        {"INSERT INTO scenecast.snapshots VALUES"
         " (coalesce(nullif($1::bigint, 0), currval('scenecast.scenes_id_seq')), $2, $3, $4, $5, "
         "$6)",
         {scene, SqlBytes{name}, Signed(i), wire::DigestOf(run.pieces[i]), SqlBytes{run.pieces[i]},
          AssetsOf(run, i)}});
  }
}

void AddLog(int64_t scene, uint64_t first, const Run& run, Batch& batch) {
  for (size_t i = 0; i < run.pieces.size(); ++i) {
    batch.push_back(
        {"INSERT INTO scenecast.log VALUES"
         " (coalesce(nullif($1::bigint, 0), currval('scenecast.scenes_id_seq')), $2, $3, $4, $5)",
         {scene, Signed(first + i), wire::DigestOf(run.pieces[i]), SqlBytes{run.pieces[i]},
          AssetsOf(run, i)}});
  }
}

Statement InsertSegment(int64_t scene, const std::string& digest, std::string_view bytes) {
  return {
      "INSERT INTO scenecast.segments VALUES"
      " (coalesce(nullif($1::bigint, 0), currval('scenecast.scenes_id_seq')), $2, $3)"
      " ON CONFLICT DO NOTHING",
      {scene, digest, SqlBytes{bytes}}};
}

}  // namespace

Statement PostgresStore::Hold(WriteLease write_lease) const {
  return {"SELECT scenecast.hold($1, $2, $3)",
          {write_lease.scene, database_.server(), write_lease.fence}};
}

absl::StatusOr<std::map<std::string, WriteLease>> PostgresStore::List() {
  std::map<std::string, WriteLease> scenes;
  RETURN_IF_ERROR(database_.Run(
      {{"SELECT name, id, fence FROM scenecast.scenes WHERE owner = $1 AND NOT ephemeral",
        {database_.server()},
        [&](const SqlRow& row) {
          scenes[row.Bytes(0)] = {row.Number(1), row.Number(2)};
          return absl::OkStatus();
        }}}));
  return scenes;
}

absl::StatusOr<std::map<std::string, int64_t>> PostgresStore::ListAll() {
  std::map<std::string, int64_t> scenes;
  RETURN_IF_ERROR(database_.Run(
      {{"SELECT name, id FROM scenecast.scenes WHERE NOT ephemeral", {}, [&](const SqlRow& row) {
          scenes[row.Bytes(0)] = row.Number(1);
          return absl::OkStatus();
        }}}));
  return scenes;
}

absl::StatusOr<std::string> PostgresStore::Lineage() {
  std::string lineage;
  RETURN_IF_ERROR(database_.Run({{"SELECT scenecast.lineage()", {}, [&](const SqlRow& row) {
                                    lineage = row.Bytes(0);
                                    return absl::OkStatus();
                                  }}}));
  return lineage;
}

absl::StatusOr<StoredScene> PostgresStore::Load(WriteLease write_lease) {
  return ReadAfter({WithoutFlush(), Hold(write_lease)}, write_lease.scene,
                   /*with_checkpoints=*/true);
}

absl::StatusOr<StoredScene> PostgresStore::Read(int64_t scene, bool with_checkpoints) {
  return ReadAfter({}, scene, with_checkpoints);
}

absl::StatusOr<StoredScene> PostgresStore::ReadAfter(Batch batch, int64_t scene,
                                                     bool with_checkpoints) {
  enum Source { kSceneRow, kLogRow, kSnapshotRow };
  StoredScene stored;
  uint64_t log_end = 0;
  const auto take = [&](const SqlRow& row) {
    const int64_t source = row.Number(0);
    if (source == kSceneRow) {
      stored.log_start = row.Number(2);
      log_end = row.Number(5);
      return absl::OkStatus();
    }
    return TakePiece(database_.label(), row.Number(2), row.Bytes(3), row.Bytes(4),
                     source == kLogRow ? stored.log_start : 0,
                     stored.RunOf(source == kLogRow ? std::nullopt : std::optional(row.Bytes(1))));
  };
  // One statement sees one state of the tables.
  batch.push_back(
      {"SELECT 0, ''::bytea, log_start, '', ''::bytea, log_end FROM scenecast.scenes WHERE id = $1"
       " UNION ALL SELECT 1, '', number, digest, bytes, 0 FROM scenecast.log WHERE scene = $1"
       " UNION ALL SELECT 2, name, number, digest, bytes, 0 FROM scenecast.snapshots"
       " WHERE scene = $1 AND ($2::boolean OR name = '') ORDER BY 1, 2, 3",
       {scene, int64_t{with_checkpoints}},
       take});
  RETURN_IF_ERROR(database_.Run(batch));
  if (stored.log_start + stored.log.size() == log_end) return stored;
  return wire::Error(v1::REASON_DATA_DAMAGED,
                     database_.label() + " is damaged: the end of the scene's log is missing");
}

absl::StatusOr<WriteLease> PostgresStore::Create(const std::string& name, const Run& snapshot) {
  WriteLease write_lease;
  Batch batch = {{"INSERT INTO scenecast.scenes (name, owner) VALUES ($1, $2) RETURNING id, fence",
                  {name, database_.server()},
                  [&](const SqlRow& row) {
                    write_lease = {row.Number(0), row.Number(1)};
                    return absl::OkStatus();
                  }}};
  AddSnapshot(kNewScene, "", snapshot, batch);
  RETURN_IF_ERROR(database_.Run(batch));
  return write_lease;
}

absl::Status PostgresStore::Delete(WriteLease write_lease) {
  return database_.Run(
      {Hold(write_lease), {"DELETE FROM scenecast.scenes WHERE id = $1", {write_lease.scene}}});
}

absl::Status PostgresStore::Append(WriteLease write_lease, uint64_t first, const Run& entry) {
  Appended mine{write_lease, first, &entry};
  // A large one would hold up the other scenes' commits.
  if (entry.pieces.size() > 1) return AppendAll(std::array{&mine}, Purpose::kOther);
  appends_.Run({&mine, 1}, [&](std::vector<Appended*> entries) {
    // Whoever locks several scenes does so in this order.
    std::ranges::stable_sort(entries, {},
                             [](const Appended* one) { return one->write_lease.scene; });
    const absl::Status together = AppendAll(entries, Purpose::kLog);
    // One scene's refusal must not fail the others. But what is in doubt cannot be sent again.
    const bool singly = !together.ok() && entries.size() > 1 &&
                        wire::ToError(together).reason() != v1::REASON_STORE_UNAVAILABLE;
    for (Appended* const& one : entries)
      one->status = singly ? AppendAll({&one, 1}, Purpose::kLog) : together;
  });
  return mine.status;
}

absl::Status PostgresStore::AppendAll(std::span<Appended* const> entries, Purpose purpose) {
  Batch batch;
  for (const Appended* one : entries) {
    const Pieces& pieces = one->entry->pieces;
    batch.push_back({"SELECT scenecast.hold($1, $2, $3, $4, $5)",
                     {one->write_lease.scene, database_.server(), one->write_lease.fence,
                      Signed(one->first), Signed(pieces.size())}});
    AddLog(one->write_lease.scene, one->first, *one->entry, batch);
  }
  return database_.Run(batch, purpose);
}

// These two check the fence last, so that the scene's commits go on while the pieces are written.
absl::Status PostgresStore::Compact(WriteLease write_lease, uint64_t log_start,
                                    const Run& snapshot) {
  Batch batch = {{"DELETE FROM scenecast.log WHERE scene = $1 AND number < $2",
                  {write_lease.scene, Signed(log_start)}}};
  AddSnapshot(write_lease.scene, "", snapshot, batch);
  batch.push_back(Hold(write_lease));
  batch.push_back({"UPDATE scenecast.scenes SET log_start = $2 WHERE id = $1",
                   {write_lease.scene, Signed(log_start)}});
  return database_.Run(batch);
}

absl::Status PostgresStore::PutCheckpoint(WriteLease write_lease, const std::string& name,
                                          const Run& checkpoint) {
  Batch batch;
  AddSnapshot(write_lease.scene, name, checkpoint, batch);
  batch.push_back(Hold(write_lease));
  return database_.Run(batch);
}

absl::StatusOr<std::optional<std::string>> PostgresStore::ReadSegment(int64_t scene,
                                                                      const std::string& digest) {
  std::optional<std::string> bytes;
  RETURN_IF_ERROR(
      database_.Run({{"SELECT bytes FROM scenecast.segments WHERE scene = $1 AND digest = $2",
                      {scene, digest},
                      [&](const SqlRow& row) {
                        bytes = row.Bytes(0);
                        return absl::OkStatus();
                      }}}));
  if (!bytes || wire::DigestOf(*bytes) == digest) return bytes;
  return Damaged(database_.label(), "the bytes of segment " + digest + " do not have that digest");
}

absl::Status PostgresStore::PutSegment(WriteLease write_lease, const std::string& digest,
                                       std::string_view bytes) {
  return database_.Run({InsertSegment(write_lease.scene, digest, bytes), Hold(write_lease)});
}

absl::Status PostgresStore::KeepSegments(WriteLease write_lease,
                                         const std::set<std::string>& digests) {
  return database_.Run({{"DELETE FROM scenecast.segments WHERE scene = $1 AND digest <> ALL ($2)",
                         {write_lease.scene, SqlArray(digests)}},
                        Hold(write_lease)});
}

absl::StatusOr<bool> PostgresStore::Import(const ImportedScene& imported) {
  bool there = false;
  RETURN_IF_ERROR(database_.Run({{"SELECT origin FROM scenecast.scenes WHERE name = $1",
                                  {imported.name},
                                  [&](const SqlRow& row) {
                                    there = row.Bytes(0) == imported.origin;
                                    return there
                                               ? absl::OkStatus()
                                               : wire::Error(v1::REASON_ALREADY_EXISTS,
                                                             database_.label() +
                                                                 " has another scene of that name");
                                  }}}));
  if (there) return false;
  Batch batch = {
      {"INSERT INTO scenecast.scenes (name, origin, summary, expire_after, log_start, log_end)"
       " VALUES ($1, $2, $3, make_interval(secs => nullif($4::float8, 0)), $5, $6)",
       {imported.name, imported.origin, SqlBytes{imported.summary},
        std::to_string(imported.expire_after_seconds), Signed(imported.log_start),
        Signed(imported.log_start + imported.log.pieces.size())}}};
  for (const auto& [name, run] : imported.runs) AddSnapshot(kNewScene, name, run, batch);
  AddLog(kNewScene, imported.log_start, imported.log, batch);
  for (const auto& [digest, bytes] : imported.segments)
    batch.push_back(InsertSegment(kNewScene, digest, bytes));
  RETURN_IF_ERROR(database_.Run(batch));
  return true;
}

}  // namespace scenecast::store
