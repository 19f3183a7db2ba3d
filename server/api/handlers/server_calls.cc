#include "server/api/handlers/server_calls.h"

#include "server/api/server_reports.h"
#include "server/base/time/wall_time.h"
#include "server/persistence/backup.h"
#include "wire/status/errors.h"

namespace scenecast::api {

absl::Status GetServerInfo(Context& context, const v1::GetServerInfoRequest& /*request*/) {
  v1::ServerInfo info = InfoOf(context.backend);
  const access::Grant& grant = *context.caller.grant;
  static_assert(static_cast<int>(access::Role::kAdmin) + 1 == v1::ROLE_ADMIN);
  info.set_role(static_cast<v1::Role>(static_cast<int>(grant.role) + 1));
  info.set_caller(grant.name);
  info.set_subtree(grant.subtree);
  info.set_reads_history(grant.history);
  info.set_reads_only_subtree(grant.reads_only_subtree);
  return context.call.Reply(info);
}

absl::Status GetStats(Context& context, const v1::GetStatsRequest& /*request*/) {
  return context.call.Reply(StatsOf(context.backend));
}

absl::Status Echo(Context& context, v1::EchoMessage& request) {
  while (context.call.Write(request) && context.call.Read(request)) {
  }
  return absl::OkStatus();
}

absl::Status Backup(Context& context, v1::BackupRequest& request) {
  Backend& backend = context.backend;
  Call& call = context.call;
  if (!context.caller.grant->scenes.empty() || !context.caller.grant->history)
    return wire::Error(v1::REASON_PERMISSION_DENIED,
                       "a backup has every scene and its history, and this admin may not read all");
  if (backend.scene_store() == nullptr)
    return wire::Error(v1::REASON_NOT_STORED,
                       "the server keeps its scenes in memory, so it has nothing to back up; "
                       "export them one by one");
  // The key stays with a data directory or a fleet for life.
  ASSIGN_OR_RETURN(const std::string source, backend.authenticator->links().SignatureOf("backup"));
  if (!request.source().empty() && request.source() != source) {
    return wire::Error(
        v1::REASON_ALREADY_EXISTS,
        "the folder holds a backup of another server, or of this one before it lost or replaced "
        "its data; choose another folder, or pass --replace to lose that backup");
  }
  absl::flat_hash_set<std::string> present;
  do {
    present.insert(request.present().begin(), request.present().end());
    call.KeepLastRequest();
  } while (call.Read(request));
  RETURN_IF_ERROR(call.refusal());
  const auto send = [&](const v1::BackupFile& file) {
    return call.Write(file) ? absl::OkStatus() : absl::CancelledError("the client went away");
  };
  const auto keep = [&](const std::string& path) -> absl::StatusOr<bool> {
    if (!present.contains(path)) return false;
    v1::BackupFile file;
    file.set_path(path);
    file.set_present(true);
    RETURN_IF_ERROR(send(file));
    return true;
  };
  const auto write = [&](const std::string& path, std::string_view bytes) {
    v1::BackupFile file;
    file.set_path(path);
    do {
      file.set_data(std::string(bytes.substr(0, wire::kChunkBytes)));
      bytes.remove_prefix(file.data().size());
      RETURN_IF_ERROR(send(file));
      file.clear_path();
    } while (!bytes.empty());
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool whole, scene::WriteBackup(source, *backend.scene_store(),
                                                        *backend.blob_backend(), {keep, write}));
  if (whole) backend.last_backup = WallTime().seconds();
  return absl::OkStatus();
}

}  // namespace scenecast::api
