#include <set>

#include <fmt/format.h>
#include <glm/gtc/quaternion.hpp>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "wire/status/errors.h"

namespace scenecast::cli {
namespace {

// One value that differs. A side that lacks it is null.
struct FieldDifference {
  std::string path;
  nlohmann::json before;
  nlohmann::json after;
};

const nlohmann::json& MemberOf(const nlohmann::json& object, const std::string& key) {
  static const nlohmann::json kAbsent;
  return object.contains(key) ? object[key] : kAbsent;
}

std::set<std::string> KeysOfBoth(const nlohmann::json& a, const nlohmann::json& b) {
  std::set<std::string> keys;
  for (const nlohmann::json* object : {&a, &b}) {
    for (const auto& item : object->items()) keys.insert(item.key());
  }
  return keys;
}

void FindDifferences(const std::string& path, const nlohmann::json& before,
                     const nlohmann::json& after, std::vector<FieldDifference>& found) {
  if (before == after) return;
  if (!before.is_object() || !after.is_object()) return found.push_back({path, before, after});
  for (const std::string& key : KeysOfBoth(before, after))
    FindDifferences(path.empty() ? key : fmt::format("{}.{}", path, key), MemberOf(before, key),
                    MemberOf(after, key), found);
}

std::string Brief(const nlohmann::json& value) {
  return value.is_null() ? "(none)" : wire::Shortened(value.dump(), 100);
}

// `kind` is "node" or "material", or "settings" with no ID.
void PrintDifferences(const std::string& kind, const std::string& id, const nlohmann::json& before,
                      const nlohmann::json& after, bool as_json) {
  if (before == after) return;
  const char* verb = before.is_null() ? "created" : after.is_null() ? "deleted" : "changed";
  const auto or_empty = [](const nlohmann::json& value) {
    return value.is_null() ? nlohmann::json::object() : value;
  };
  std::vector<FieldDifference> fields;
  FindDifferences("", or_empty(before), or_empty(after), fields);
  if (as_json) {
    nlohmann::ordered_json out = {{"kind", verb}, {"fields", nlohmann::ordered_json::array()}};
    if (!id.empty()) out[kind] = id;
    for (const auto& [path, was, is] : fields)
      out["fields"].push_back({{"path", path}, {"before", was}, {"after", is}});
    return fmt::print("{}\n", out.dump());
  }
  fmt::print("{} {}\n", verb, id.empty() ? "the settings" : kind + " " + wire::Quoted(id));
  for (const auto& [path, was, is] : fields) {
    // A map's key is a user's text, which must not steer the terminal.
    const std::string name = nlohmann::json(path).dump();
    fmt::print("  {}: {}\n", name.substr(1, name.size() - 2),
               before.is_null()  ? Brief(is)
               : after.is_null() ? Brief(was)
                                 : Brief(was) + " -> " + Brief(is));
  }
}

void PrintDifferences(const Scene& earlier, const Scene& later, bool as_json) {
  std::array<nlohmann::json, 2> scenes = {nlohmann::json::parse(FormatScene(earlier)),
                                          nlohmann::json::parse(FormatScene(later))};
  std::array<nlohmann::json, 2> records;
  for (size_t i = 0; i < scenes.size(); ++i) {
    for (const char* key : {"materials", "nodes"}) {
      records.at(i)[key].swap(scenes.at(i)[key]);
      scenes.at(i).erase(key);
    }
  }
  PrintDifferences("settings", "", scenes[0], scenes[1], as_json);
  for (const std::string kind : {"material", "node"}) {
    const nlohmann::json& before = records[0][kind + "s"];
    const nlohmann::json& after = records[1][kind + "s"];
    for (const std::string& id : KeysOfBoth(before, after))
      PrintDifferences(kind, id, MemberOf(before, id), MemberOf(after, id), as_json);
  }
}

absl::StatusOr<std::array<Image, 2>> RenderBoth(
    const RemoteScene& scene, const Shot& shot,
    const std::array<std::optional<Moment>, 2>& moments) {
  std::array<Still, 2> stills;
  for (size_t i = 0; i < stills.size(); ++i) {
    ASSIGN_OR_RETURN(stills.at(i), scene.Render({.shot = shot, .moment = moments.at(i)}));
  }
  // A camera that frames the content moves with any change, and every pixel would differ.
  const glm::dmat4 pose = stills[1].info.world_from_camera;
  const bool reframed = pose != stills[0].info.world_from_camera &&
                        (stills[1].info.lens == Camera() || stills[1].info.lens.fit);
  std::array<Image, 2> images;
  for (size_t i = 0; i < stills.size(); ++i) {
    if (reframed) {
      FreeCamera camera{.position = glm::dvec3(pose[3]),
                        .rotation = glm::quat_cast(pose),
                        .lens = stills.at(i).info.lens};
      camera.lens->fit.reset();
      Shot fixed = shot;
      fixed.viewpoint = camera;
      ASSIGN_OR_RETURN(stills.at(i), scene.Render({.shot = fixed, .moment = moments.at(i)}));
    }
    ASSIGN_OR_RETURN(images.at(i), DecodeStill(stills.at(i)));
  }
  return images;
}

// They are of one size.
Image SideBySide(const std::array<const Image*, 3>& images) {
  const size_t row_bytes = size_t{4} * images[0]->width;
  Image sheet{3 * images[0]->width, images[0]->height};
  for (size_t row = 0; row < sheet.height; ++row) {
    for (const Image* image : images) {
      const std::span bytes = std::span(image->rgba).subspan(row * row_bytes, row_bytes);
      sheet.rgba.insert(sheet.rgba.end(), bytes.begin(), bytes.end());
    }
  }
  return sheet;
}

}  // namespace

absl::Status Diff(const Client& client, const Arguments& arguments) {
  RETURN_IF_ERROR(CheckExtension(arguments.output, ".png"));
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  std::array<std::optional<Moment>, 2> moments = {Moment{.revision = *arguments.from}};
  if (arguments.to) moments[1] = Moment{.revision = *arguments.to};
  ASSIGN_OR_RETURN(const Snapshot before, scene.Read(arguments.filter, moments[0]));
  ASSIGN_OR_RETURN(const Snapshot after, scene.Read(arguments.filter, moments[1]));
  PrintDifferences(before.scene, after.scene, arguments.json);
  if (arguments.output.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto images, RenderBoth(scene, ShotOf(arguments), moments));
  ASSIGN_OR_RETURN(const Comparison found, Compare(images[0], images[1]));
  return SideBySide({&images.front(), &images.back(), &found.difference}).SavePng(arguments.output);
}

}  // namespace scenecast::cli
