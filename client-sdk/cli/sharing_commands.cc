#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/formats.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

using Json = nlohmann::ordered_json;

// As a scene file has it.
Json ValueOf(const Change& change) {
  Scene holder = change.settings.value_or(Scene());
  if (change.node_id) holder.nodes["it"] = change.node.value_or(Node());
  if (change.material_id) holder.materials["it"] = change.material.value_or(Material());
  Json value = Json::parse(FormatScene(holder));
  return change.node_id       ? value["nodes"]["it"]
         : change.material_id ? value["materials"]["it"]
                              : value;
}

Json JsonOf(const Change& change) {
  Json out = Json::object();
  if (change.node_id) out["node"] = *change.node_id;
  if (change.material_id) out["material"] = *change.material_id;
  if (change.deleted) {
    out["deleted"] = true;
    return out;
  }
  if (!change.whole) out["fields"] = change.fields;
  out["value"] = ValueOf(change);
  for (const InstanceRange& run : change.written_instances) {
    out["written_instances"].push_back({{"first", run.first},
                                        {"positions", run.positions},
                                        {"rotations", run.rotations},
                                        {"scales", run.scales},
                                        {"colors", run.colors},
                                        {"frames", run.frames}});
  }
  if (!change.removed_instances.empty()) out["removed_instances"] = change.removed_instances;
  if (change.visible_instances) out["visible_instances"] = *change.visible_instances;
  if (change.claim)
    out["claim"] = {{"owner", Hex(change.claim->owner)},
                    {"locked_by", Hex(change.claim->locked_by)}};
  return out;
}

Json JsonOf(const WatchEvent& event) {
  Json out = {{"kind", event.kind == WatchEventKind::kSnapshot  ? "snapshot"
                       : event.kind == WatchEventKind::kResumed ? "resumed"
                                                                : "transaction"},
              {"epoch", Hex(event.position.epoch)},
              {"revision", event.position.revision},
              {"tick", event.position.tick}};
  if (event.kind == WatchEventKind::kTransaction)
    out.update({{"author", event.author}, {"time", TimeOf(event.time)}});
  Json& changes = out["changes"] = Json::array();
  for (const Change& change : event.changes) changes.push_back(JsonOf(change));
  return out;
}

void WarnOfLeftOutState() {
  fmt::print(stderr,
             "scenecast: warning: this left out simulated state, such as particles and the poses "
             "of bodies; --live keeps it\n");
}

}  // namespace

absl::Status WatchScene(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  WatchOptions options{arguments.filter, arguments.max_rate};
  if (arguments.from) {
    ASSIGN_OR_RETURN(const SceneInfo info, scene.Info());
    options.resume_from = {arguments.epoch.empty() ? info.position.epoch : arguments.epoch_number(),
                           *arguments.from};
  }
  ASSIGN_OR_RETURN(Watch watch, scene.OpenWatch(options));
  for (uint64_t printed = 0; printed < arguments.count && std::fflush(stdout) == 0; ++printed) {
    ASSIGN_OR_RETURN(const WatchEvent event, watch.Next(std::chrono::milliseconds::max()));
    std::puts(JsonOf(event).dump().c_str());
  }
  return absl::OkStatus();
}

absl::Status Who(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const Roster roster, scene.GetRoster());
  Json list = Json::array();
  for (const Member& member : roster.members) {
    Json& item = list.emplace_back(Json{{"client", Hex(member.client)},
                                        {"name", member.name},
                                        {"author", member.author},
                                        {"attending", member.attending}});
    if (member.camera && member.camera->position) {
      const glm::dvec3 at = *member.camera->position;
      item["position"] = {at.x, at.y, at.z};
    }
    if (arguments.json) continue;
    fmt::print("{}  {}{}{}\n", Hex(member.client), item["name"].dump(),
               member.author == member.name ? "" : " as " + item["author"].dump(),
               item.contains("position") ? " at " + item["position"].dump() : "");
  }
  if (arguments.json) fmt::print("{}\n", list.dump(2));
  return absl::OkStatus();
}

absl::Status Checkpoints(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  if (arguments.remove) return scene.DeleteCheckpoint(arguments.checkpoint);
  std::vector<Checkpoint> checkpoints(1);
  if (arguments.checkpoint.empty()) {
    ASSIGN_OR_RETURN(checkpoints, scene.ListCheckpoints());
  } else {
    ASSIGN_OR_RETURN(checkpoints[0],
                     scene.CreateCheckpoint(arguments.checkpoint, {arguments.live}));
    if (checkpoints[0].left_out_live_state) WarnOfLeftOutState();
  }
  for (const Checkpoint& checkpoint : checkpoints) {
    fmt::print("{}  revision {}, nodes {}, {}{}\n", checkpoint.name, checkpoint.position.revision,
               checkpoint.nodes, TimeOf(checkpoint.time),
               checkpoint.live ? fmt::format(", live at tick {}", checkpoint.position.tick) : "");
  }
  return absl::OkStatus();
}

absl::Status Restore(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(
      const CommitResponse answer,
      scene.Commit(arguments.revision ? Edit().RestoreRevision(*arguments.moment(), arguments.live)
                                      : Edit().RestoreCheckpoint(arguments.checkpoint)));
  PrintWarnings(answer);
  fmt::print("{} is at revision {}\n", arguments.scene, answer.position.revision);
  return absl::OkStatus();
}

absl::Status Create(const Client& client, const Arguments& arguments) {
  const SceneOptions options{.ephemeral = arguments.ephemeral,
                             .copy_of = arguments.input,
                             .checkpoint = arguments.checkpoint,
                             .moment = arguments.moment(),
                             .live = arguments.live};
  return client.CreateScene(arguments.scene, options).status();
}

absl::Status Export(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const Exported exported,
                   scene.Export(arguments.output, {arguments.live, arguments.moment()}));
  if (exported.left_out_live_state) WarnOfLeftOutState();
  return absl::OkStatus();
}

}  // namespace scenecast::cli
