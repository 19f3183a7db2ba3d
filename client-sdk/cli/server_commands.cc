#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

void PrintNumbers(const std::map<std::string, uint64_t>& numbers) {
  for (const auto& [name, value] : numbers) fmt::print("{:<28}{}\n", name, value);
}

}  // namespace

absl::Status List(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<SceneInfo> scenes, client.ListScenes());
  size_t width = 0;
  for (const SceneInfo& scene : scenes) width = std::max(width, scene.name.size());
  nlohmann::json list = nlohmann::json::array();
  for (const SceneInfo& scene : scenes) {
    const char* clock = scene.clock == ClockMode::kManual ? "manual" : "realtime";
    if (arguments.json) {
      list.push_back({{"name", scene.name},
                      {"revision", scene.position.revision},
                      {"tick", scene.position.tick},
                      {"clock", clock},
                      {"nodes", scene.nodes},
                      {"materials", scene.materials},
                      {"triangles", scene.triangles},
                      {"open_views", scene.open_views},
                      {"last_author", scene.last_author},
                      {"durable", scene.durable},
                      {"server", scene.server},
                      {"problem", scene.problem}});
    } else if (!scene.problem.empty()) {
      fmt::print("{:<{}}  {}\n", scene.name, width, scene.problem);
    } else if (client.info().reads_only_subtree) {
      fmt::print("{:<{}}  revision {}\n", scene.name, width, scene.position.revision);
    } else {
      fmt::print("{:<{}}  revision {}, nodes {}, views {}, {} clock at tick {}{}\n", scene.name,
                 width, scene.position.revision, scene.nodes, scene.open_views, clock,
                 scene.position.tick, scene.server.empty() ? "" : ", on " + scene.server);
    }
  }
  if (arguments.json) fmt::print("{}\n", list.dump(2));
  return absl::OkStatus();
}

absl::Status Delete(const Client& client, const Arguments& arguments) {
  return client.DeleteScene(arguments.scene);
}

absl::Status PrintPoses(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const NodePoses found, scene.GetPoses(arguments.nodes, arguments.moment()));
  nlohmann::json poses = nlohmann::json::object();
  for (const NodePose& pose : found.poses) {
    const glm::dvec3 at = *pose.position;
    const glm::dquat turn = *pose.rotation;
    nlohmann::json& out = poses[pose.id] = {{"position", {at.x, at.y, at.z}},
                                            {"rotation", {turn.x, turn.y, turn.z, turn.w}}};
    if (const auto& velocity = pose.velocity)
      out.update({{"velocity", {velocity->x, velocity->y, velocity->z}}, {"asleep", pose.asleep}});
    if (!arguments.json)
      fmt::print("{:10.3f} {:10.3f} {:10.3f}  {}{}\n", at.x, at.y, at.z, pose.id,
                 pose.asleep ? ", asleep" : "");
  }
  if (arguments.json)
    fmt::print("{}\n", nlohmann::json{{"tick", found.position.tick}, {"poses", poses}}.dump(2));
  return absl::OkStatus();
}

absl::Status Particles(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const ParticleCounts counts, scene.CountParticles());
  nlohmann::json emitters = nlohmann::json::array();
  if (!arguments.json) fmt::print("{} alive at tick {}\n", counts.alive, counts.position.tick);
  // The copies of one sub-effect share a row.
  std::vector<std::string> rows;
  std::map<std::string, uint64_t> sums;
  for (const EmitterCount& count : counts.emitters) {
    emitters.push_back({{"id", count.id},
                        {"effect", count.effect},
                        {"emitter", count.emitter},
                        {"alive", count.alive},
                        {"emitting", count.emitting}});
    std::vector<std::string> names = {count.id, count.effect, count.emitter};
    std::erase(names, "");
    const std::string name =
        fmt::format("{}{}", fmt::join(names, " / "), count.emitting ? "" : ", not emitting");
    if (!sums.contains(name)) rows.push_back(name);
    sums[name] += count.alive;
  }
  for (size_t i = 0; !arguments.json && i < rows.size(); ++i)
    fmt::print("{:>9}  {}\n", sums[rows[i]], rows[i]);
  if (arguments.json) {
    fmt::print("{}\n", nlohmann::json{{"tick", counts.position.tick},
                                      {"alive", counts.alive},
                                      {"emitters", emitters},
                                      {"skipped_sub_effects", counts.skipped_sub_effects}}
                           .dump(2));
  } else if (counts.skipped_sub_effects > 0) {
    fmt::print("{} sub-effects were skipped, at the limit max_sub_emitters or max_particles\n",
               counts.skipped_sub_effects);
  }
  return absl::OkStatus();
}

absl::Status Stats(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto stats, client.Stats());
  if (arguments.json) {
    fmt::print("{}\n", nlohmann::json(stats).dump(2));
  } else {
    PrintNumbers(stats);
  }
  return absl::OkStatus();
}

absl::Status Info(const Client& client, const Arguments& /*arguments*/) {
  const ServerInfo& info = client.info();
  fmt::print("Scenecast {} at {}\n", info.version, client.address());
  fmt::print("Renders {}: {}\n", info.gpu ? "on a GPU" : "in software", info.device);
  fmt::print("H.264 encoders: {}\n", fmt::join(info.h264_encoders, ", "));
  fmt::print("Features: {}\n\n", fmt::join(info.features, ", "));
  PrintNumbers(info.limits);
  return absl::OkStatus();
}

}  // namespace scenecast::cli
