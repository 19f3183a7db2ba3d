#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

nlohmann::json JsonOf(const PartInfo& part) {
  const glm::dvec3 position = part.position.value_or(glm::dvec3(0));
  const glm::dquat rotation = part.rotation.value_or(glm::dquat(1, 0, 0, 0));
  const glm::dvec3 scale = part.scale.value_or(glm::dvec3(1));
  const auto corner = [](const auto& point) {
    return point ? nlohmann::json{point->x, point->y, point->z} : nlohmann::json();
  };
  return {{"name", part.name},
          {"min", corner(part.min)},
          {"max", corner(part.max)},
          {"properties", part.properties},
          {"parent", part.parent},
          {"position", {position.x, position.y, position.z}},
          {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
          {"scale", {scale.x, scale.y, scale.z}},
          {"worldFromPart", part.world_from_part},
          {"visible", part.visible},
          {"triangles", part.triangles},
          {"materials", part.materials},
          {"morphTargets", part.morph_targets},
          {"morphWeights", part.morph_weights},
          {"joint", part.joint},
          {"camera", part.camera},
          {"light", part.light}};
}

nlohmann::json JsonOf(const JointInfo& joint) {
  nlohmann::json json = {{"name", joint.name},
                         {"part", joint.part},
                         {"prismatic", joint.prismatic},
                         {"position", joint.position},
                         {"mimics", joint.mimics}};
  if (joint.lower) json["lower"] = *joint.lower;
  if (joint.upper) json["upper"] = *joint.upper;
  return json;
}

void PrintJson(const ModelInfo& info) {
  nlohmann::json all = {{"parts", nlohmann::json::array()},  {"clips", nlohmann::json::array()},
                        {"joints", nlohmann::json::array()}, {"variants", info.variants},
                        {"materials", info.materials},       {"scenes", info.scenes}};
  for (const PartInfo& part : info.parts) all["parts"].push_back(JsonOf(part));
  for (const ClipInfo& clip : info.clips)
    all["clips"].push_back({{"name", clip.name}, {"seconds", clip.seconds}});
  for (const JointInfo& joint : info.joints) all["joints"].push_back(JsonOf(joint));
  fmt::print("{}\n", all.dump());
}

std::string NotesOn(const PartInfo& part) {
  std::vector<std::string> notes;
  if (part.triangles > 0) notes.push_back(fmt::format("{} triangles", part.triangles));
  if (!part.morph_targets.empty())
    notes.push_back(fmt::format("{} morph targets", part.morph_targets.size()));
  if (part.joint) notes.emplace_back("joint");
  if (part.camera) notes.emplace_back("camera");
  if (part.light) notes.emplace_back("light");
  if (!part.visible) notes.emplace_back("hidden");
  for (const auto& [name, value] : part.properties)
    notes.push_back(nlohmann::json(fmt::format("{}={}", name, value)).dump());
  return notes.empty() ? "" : fmt::format("  ({})", fmt::join(notes, ", "));
}

}  // namespace

absl::Status Parts(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const ModelInfo info,
                   scene.DescribeModel(arguments.node, {.where = arguments.where}));
  if (arguments.json) {
    PrintJson(info);
    return absl::OkStatus();
  }
  std::map<std::string, size_t> indents;
  for (const PartInfo& part : info.parts) {
    const size_t indent = indents[part.name] =
        indents.contains(part.parent) ? indents[part.parent] + 2 : 0;
    fmt::print("{:{}}{}{}\n", "", indent, part.name, NotesOn(part));
  }
  if (arguments.where != PartFilter()) return absl::OkStatus();
  for (const std::string& material : info.materials) fmt::print("material {}\n", material);
  for (const ClipInfo& clip : info.clips)
    fmt::print("clip {}  ({:.3g} s)\n", clip.name, clip.seconds);
  for (const JointInfo& joint : info.joints) {
    std::string notes = fmt::format("{:g} {}", joint.position, joint.prismatic ? "m" : "rad");
    if (joint.lower && joint.upper)
      notes += fmt::format(", from {:g} to {:g}", *joint.lower, *joint.upper);
    if (!joint.mimics.empty()) notes += ", mimics " + joint.mimics;
    fmt::print("joint {}  ({})\n", joint.name, notes);
  }
  for (const std::string& variant : info.variants) fmt::print("variant {}\n", variant);
  for (size_t i = 0; i < info.scenes.size() && info.scenes.size() > 1; ++i)
    fmt::print("scene {}  {}\n", i, info.scenes[i]);
  return absl::OkStatus();
}

}  // namespace scenecast::cli
