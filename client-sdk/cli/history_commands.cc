#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/formats.h"
#include "wire/status/errors.h"

namespace scenecast::cli {
namespace {

const char* VerbOf(ChangeKind kind) {
  return kind == ChangeKind::kCreated   ? "created"
         : kind == ChangeKind::kDeleted ? "deleted"
                                        : "changed";
}

const char* NameOf(RevisionKind kind) {
  return kind == RevisionKind::kUndo      ? "undo"
         : kind == RevisionKind::kRedo    ? "redo"
         : kind == RevisionKind::kRestore ? "restore"
         : kind == RevisionKind::kStart   ? "start"
                                          : "edit";
}

// As scene files and `diff` spell them.
std::vector<std::string> FieldsOf(const ChangeSummary& change) {
  std::vector<std::string> names = change.fields;
  for (std::string& name : names) {
    for (size_t i = name.find('_'); i != std::string::npos; i = name.find('_'))
      name.replace(i, 2, absl::AsciiStrToUpper(name.substr(i + 1, 1)));
  }
  return names;
}

bool HasTime(const RevisionInfo& revision) { return revision.time.time_since_epoch().count() != 0; }

nlohmann::ordered_json JsonOf(const RevisionInfo& revision) {
  nlohmann::ordered_json out = {{"epoch", Hex(revision.position.epoch)},
                                {"revision", revision.position.revision},
                                {"tick", revision.position.tick},
                                {"last_tick", revision.last_tick},
                                {"kind", NameOf(revision.kind)},
                                {"author", revision.author},
                                {"client", Hex(revision.client)},
                                {"change_count", revision.change_count},
                                {"changes", nlohmann::ordered_json::array()}};
  if (HasTime(revision)) out["time"] = TimeOf(revision.time);
  for (const ChangeSummary& change : revision.changes) {
    auto& item = out["changes"].emplace_back(nlohmann::ordered_json{{"kind", VerbOf(change.kind)}});
    if (change.node_id) item["node"] = *change.node_id;
    if (change.material_id) item["material"] = *change.material_id;
    if (!change.fields.empty()) item["fields"] = FieldsOf(change);
  }
  return out;
}

void Print(const RevisionInfo& revision) {
  const uint64_t tick = revision.position.tick;
  std::string line = fmt::format("revision {}", revision.position.revision);
  if (HasTime(revision)) line += "  " + TimeOf(revision.time);
  if (!revision.author.empty()) line += "  " + wire::Quoted(revision.author);
  if (revision.client == 0 && revision.kind != RevisionKind::kStart) line += "  the server";
  if (revision.last_tick > tick) line += fmt::format("  ticks {} to {}", tick, revision.last_tick);
  if (revision.last_tick == tick && tick > 0) line += fmt::format("  tick {}", tick);
  if (revision.kind != RevisionKind::kEdit)
    line += fmt::format("  ({})", revision.kind == RevisionKind::kStart ? "history starts here"
                                                                        : NameOf(revision.kind));
  fmt::print("{}\n", line);
  for (const ChangeSummary& change : revision.changes) {
    fmt::print("  {} {}{}{}\n", VerbOf(change.kind),
               change.node_id       ? "node " + wire::Quoted(*change.node_id)
               : change.material_id ? "material " + wire::Quoted(*change.material_id)
                                    : "the settings",
               change.fields.empty() ? "" : ": ", fmt::join(FieldsOf(change), ", "));
  }
  if (revision.change_count > revision.changes.size())
    fmt::print("  and {} more\n", revision.change_count - revision.changes.size());
}

}  // namespace

absl::Status Log(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  HistoryQuery query{arguments.from.value_or(0), arguments.to, 0, arguments.node};
  // A page at a time, so that a pager has something to show at once.
  for (uint64_t left = arguments.count; left > 0 && std::fflush(stdout) == 0; left -= query.most) {
    query.most = std::min<uint64_t>(left, 1000);
    ASSIGN_OR_RETURN(const RevisionList page, scene.ListRevisions(query));
    for (const RevisionInfo& revision : page.revisions) {
      if (arguments.json) {
        fmt::print("{}\n", JsonOf(revision).dump());
      } else {
        Print(revision);
      }
    }
    if (!page.next_last) break;
    query.last = page.next_last;
  }
  return absl::OkStatus();
}

absl::Status Purge(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const uint64_t revision, scene.PurgeHistory());
  fmt::print("{} has no history before revision {}\n", arguments.scene, revision);
  return absl::OkStatus();
}

absl::Status Backup(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const BackupSummary summary,
                   client.Backup(arguments.output, {arguments.replace}));
  fmt::print("{} has {} scenes in {} files; copied {} of them, in {} bytes\n", arguments.output,
             summary.scenes, summary.files, summary.copied_files, summary.copied_bytes);
  return absl::OkStatus();
}

}  // namespace scenecast::cli
