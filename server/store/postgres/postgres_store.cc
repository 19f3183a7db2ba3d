#include "server/store/postgres/postgres_store.h"

#include <algorithm>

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

absl::StatusOr<StoredScene> PostgresStore::Load(WriteLease write_lease) {
  StoredScene stored;
  uint64_t log_end = 0;
  const auto take = [&](const SqlRow& row, uint64_t first, Pieces& pieces) {
    return TakePiece(database_.label(), row.Number(0), row.Bytes(1), row.Bytes(2), first, pieces);
  };
  RETURN_IF_ERROR(database_.Run(
      {WithoutFlush(),
       Hold(write_lease),
       {"SELECT log_start, log_end FROM scenecast.scenes WHERE id = $1",
        {write_lease.scene},
        [&](const SqlRow& row) {
          stored.log_start = row.Number(0);
          log_end = row.Number(1);
          return absl::OkStatus();
        }},
       {"SELECT number, digest, bytes FROM scenecast.log WHERE scene = $1 ORDER BY number",
        {write_lease.scene},
        [&](const SqlRow& row) { return take(row, stored.log_start, stored.log); }},
       {"SELECT number, digest, bytes, name FROM scenecast.snapshots WHERE scene = $1 ORDER BY "
        "name, number",
        {write_lease.scene},
        [&](const SqlRow& row) {
          const std::string name = row.Bytes(3);
          return take(row, 0, name.empty() ? stored.snapshot : stored.checkpoints[name]);
        }}}));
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
    for (size_t i = 0; i < pieces.size(); ++i) {
      batch.push_back({"INSERT INTO scenecast.log VALUES ($1, $2, $3, $4, $5)",
                       {one->write_lease.scene, Signed(one->first + i), wire::DigestOf(pieces[i]),
                        SqlBytes{pieces[i]}, AssetsOf(*one->entry, i)}});
    }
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
      {"INSERT INTO scenecast.scenes (name, origin, summary, expire_after)"
       " VALUES ($1, $2, $3, make_interval(secs => nullif($4::float8, 0)))",
       {imported.name, imported.origin, SqlBytes{imported.summary},
        std::to_string(imported.expire_after_seconds)}}};
  for (const auto& [name, run] : imported.runs) AddSnapshot(kNewScene, name, run, batch);
  RETURN_IF_ERROR(database_.Run(batch));
  return true;
}

}  // namespace scenecast::store
