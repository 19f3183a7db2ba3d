#include "server/components/parts/part_components.h"

#include <absl/strings/str_split.h>

#include "server/model/field_rules.h"
#include "server/model/patch.h"
#include "wire/protocol/changes.h"
#include "wire/scene_file/reader.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr size_t kMostStepsInExtra = 16;
constexpr char kExtrasNameNoFiles[] =
    "extras cannot name files; give it to the part's node in a scene file";

// `name` is "scenecast", and then any steps of a path to the field that the value is for.
absl::StatusOr<v1::Node> ReadExtra(const std::string& name, const std::string& text) {
  using scene_file::Json;
  const scene_file::Source source{wire::Shortened(name, assets::kLongestName), text};
  ASSIGN_OR_RETURN(Json value, scene_file::ParseJson(source));
  const std::vector<std::string> steps =
      absl::StrSplit(name, absl::MaxSplits('.', kMostStepsInExtra));
  for (size_t i = steps.size(); i-- > 1;) {
    value.key = steps[i];
    Json holder{.type = Json::Type::kObject};
    holder.items.push_back(std::move(value));
    value = std::move(holder);
  }
  const auto refuse_file = [](const std::string& /*path*/, v1::Asset& /*asset*/) {
    return absl::InvalidArgumentError(kExtrasNameNoFiles);
  };
  v1::Node node;
  RETURN_IF_ERROR(scene_file::ReadFields(
      source, value, steps[0], {.find_asset = refuse_file, .numbers_as_flags = true}, node));
  return node;
}

absl::Status CheckAllowedInExtras(const v1::Node& node) {
  if (node.has_parent() || node.has_position() || node.has_rotation() || node.has_scale() ||
      node.has_look_at() || node.has_up() || node.has_basis())
    return absl::InvalidArgumentError(
        "they give a parent or a transform, which the part has itself");
  if (node.model().has_part() || !node.model().part_nodes().empty())
    return absl::InvalidArgumentError(
        "they give model.part or model.part_nodes, which the server writes");
  // Solids are built before a commit takes the scene's lock, and extras are read under it.
  if (node.mesh().has_solid())
    return absl::InvalidArgumentError(
        "they give mesh.solid; give it to the part's node in a scene file");
  // A token's rights to uploads and shaders are checked on its request, where these would not show.
  bool names_asset = false;
  wire::VisitDigests(node, [&](const std::string&, bool) { names_asset = true; });
  return names_asset ? absl::InvalidArgumentError(kExtrasNameNoFiles) : CheckFields(node);
}

}  // namespace

absl::StatusOr<v1::Node> ReadComponents(const assets::ModelPart& part) {
  v1::Node node;
  const auto read = [&] {
    for (const auto& [name, text] : part.components) {
      ASSIGN_OR_RETURN(const v1::Node patch, ReadExtra(name, text));
      ApplyPatch(patch, node);
    }
    return CheckAllowedInExtras(node);
  };
  const absl::Status status = read();
  if (status.ok()) return node;
  return wire::Error(v1::REASON_INVALID_ASSET,
                     fmt::format("the extras of part {}: {}", wire::Quoted(part.name),
                                 std::string(status.message())));
}

}  // namespace scenecast::scene
