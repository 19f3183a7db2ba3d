#include "server/store/backup_restore.h"

#include "server/base/telemetry/log.h"
#include "server/store/disk.h"
#include "server/store/sqlite_store.h"
#include "wire/protocol/backup_manifest.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

absl::StatusOr<std::string> ReadByDigest(const std::filesystem::path& folder,
                                         const std::string& digest) {
  if (!wire::IsDigest(digest)) return Damaged(folder / "manifest", "it names a file wrongly");
  ASSIGN_OR_RETURN(std::string bytes, ReadWhole(folder / digest));
  if (wire::DigestOf(bytes) == digest) return bytes;
  return Damaged(folder / digest, "its bytes do not have that digest");
}

absl::StatusOr<Run> ReadRun(const std::filesystem::path& folder,
                            const v1::BackupManifest::Run& listed) {
  Run run;
  for (const std::string& digest : listed.files()) {
    ASSIGN_OR_RETURN(const std::string bytes, ReadByDigest(folder, digest));
    v1::BackupPieces file;
    if (!file.ParseFromString(bytes)) return Damaged(folder / digest, "it does not parse");
    for (std::string& piece : *file.mutable_pieces()) run.pieces.push_back(std::move(piece));
  }
  return run;
}

absl::Status RestoreScene(const std::filesystem::path& folder,
                          const v1::BackupManifest::Entry& scene, Store& store) {
  ASSIGN_OR_RETURN(const Run snapshot, ReadRun(folder, scene.snapshot()));
  ASSIGN_OR_RETURN(const Run log, ReadRun(folder, scene.log()));
  ASSIGN_OR_RETURN(const WriteLease lease, store.Create(scene.name(), {}));
  RETURN_IF_ERROR(store.Compact(lease, scene.log_start(), snapshot));
  RETURN_IF_ERROR(store.Append(lease, scene.log_start(), log));
  for (const auto& [name, listed] : scene.checkpoints()) {
    ASSIGN_OR_RETURN(const Run checkpoint, ReadRun(folder, listed));
    RETURN_IF_ERROR(store.PutCheckpoint(lease, name, checkpoint));
  }
  for (const std::string& digest : scene.segments()) {
    ASSIGN_OR_RETURN(const std::string bytes, ReadByDigest(folder, digest));
    RETURN_IF_ERROR(store.PutSegment(lease, digest, bytes));
  }
  return absl::OkStatus();
}

absl::Status RestoreScenes(const std::filesystem::path& manifest,
                           const std::filesystem::path& database) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadWhole(manifest));
  const std::optional<v1::BackupManifest> listed = wire::ParseManifest(bytes);
  if (!listed) return Damaged(manifest.parent_path() / "manifest", "it is altered or cut short");
  ASSIGN_OR_RETURN(const auto store, OpenSqliteStore(database, /*create=*/true));
  for (const v1::BackupManifest::Entry& scene : listed->scenes()) {
    RETURN_IF_ERROR(wire::InContext("the backup of " + wire::Quoted(scene.name()),
                                    RestoreScene(manifest.parent_path(), scene, *store)));
  }
  telemetry::Log(telemetry::Level::kInfo, "restored a backup",
                 {{"scenes", std::to_string(listed->scenes_size())}});
  return absl::OkStatus();
}

void DeleteDatabase(const std::filesystem::path& root) {
  std::error_code ignored;
  for (const char* name :
       {"scenes.db", "scenes.db-wal", "scenes.db-mark", "scenes.db-reserve", "history"})
    std::filesystem::remove_all(root / name, ignored);
}

}  // namespace

absl::Status RestoreBackup(const std::filesystem::path& root) {
  const std::filesystem::path manifest = root / wire::kBackupManifest;
  // Under this name, it says that any database is one that a restore did not finish.
  const std::filesystem::path begun = manifest.string() + "-restoring";
  std::error_code error;
  if (exists(manifest, error)) {
    if (exists(root / "scenes.db", error)) {
      return absl::FailedPreconditionError(
          root.string() +
          " holds both a backup and a server's own scenes; put the backup in an empty folder");
    }
    if (rename(manifest.c_str(), begun.c_str()) != 0) return DiskError("rename", manifest);
    RETURN_IF_ERROR(SyncFolder(manifest.parent_path()));
  }
  if (!exists(begun, error)) return absl::OkStatus();
  DeleteDatabase(root);
  if (absl::Status restored = RestoreScenes(begun, root / "scenes.db"); !restored.ok()) {
    DeleteDatabase(root);
    std::filesystem::rename(begun, manifest, error);
    return restored;
  }
  RETURN_IF_ERROR(SyncFolder(root));
  if (!std::filesystem::remove(begun, error)) return DiskError("delete", begun);
  RETURN_IF_ERROR(SyncFolder(manifest.parent_path()));
  std::filesystem::remove_all(manifest.parent_path(), error);
  return absl::OkStatus();
}

}  // namespace scenecast::store
