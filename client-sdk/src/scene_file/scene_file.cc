#include <set>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "client-sdk/src/files.h"
#include "client-sdk/src/looks.h"
#include "client-sdk/src/scene_file/contents.h"
#include "conversions.h"
#include "wire/files/text_encoding.h"
#include "wire/scene_file/reader.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

using scene_file::Folded;
using scene_file::Json;

template <typename Map>
std::set<std::string> SortedKeys(const Map& map) {
  std::set<std::string> keys;
  for (const auto& entry : map) keys.insert(entry.first);
  return keys;
}

// Moves `value` to its member, if it has one of that name.
bool Descend(const Json*& value, const std::string& name, bool exact) {
  for (const Json& member : value->items) {
    if (value->type == Json::Type::kObject &&
        (exact ? member.key == name : Folded(member.key) == Folded(name))) {
      value = &member;
      return true;
    }
  }
  return false;
}

// A step of a field's path is a name, or ends with "]" and is an index or a quoted key.
bool DescendByStep(const Json*& value, const std::string& step) {
  if (step.size() > 3 && step.front() == '"' && step.ends_with("\"]"))
    return Descend(value, step.substr(1, step.size() - 3), true);
  size_t index = 0;
  if (!step.ends_with(']') || !absl::SimpleAtoi(step.substr(0, step.size() - 1), &index))
    return Descend(value, step, false);
  // Numbers may be grouped otherwise than the server counts them.
  if (index >= value->items.size() || value->items[index].type != Json::Type::kObject) return false;
  value = &value->items[index];
  return true;
}

// Asset paths start from `folder`.
absl::Status ReadContents(Json root, const std::filesystem::path& folder,
                          const FileObserver& observer, SceneFile::Contents& contents) {
  std::map<std::string, Asset> scanned;
  const auto find_asset = [&](std::string relative, v1::Asset& asset) {
    std::ranges::replace(relative, '\\', '/');
    if (!scanned.contains(relative)) {
      ASSIGN_OR_RETURN(scanned[relative],
                       ScanAsset(folder / relative, folder, contents.files, observer));
    }
    Convert(scanned[relative], asset);
    return absl::OkStatus();
  };
  // It is no field, but stands for the values of a look.
  const auto is_look = [](const Json& member) { return Folded(member.key) == "look"; };
  std::vector<Json> looks;
  std::ranges::copy_if(root.items, std::back_inserter(looks), is_look);
  std::erase_if(root.items, is_look);
  RETURN_IF_ERROR(
      scene_file::ReadFields(contents.source, root, "", {find_asset}, contents.message));
  for (const Json& look : looks) {
    if (look.type == Json::Type::kNull) continue;
    if (const absl::Status added = AddLook(look.text, contents.message); !added.ok())
      return contents.source.ErrorAt(look.offset, std::string(added.message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SceneFile> SceneFile::Load(const std::filesystem::path& path,
                                          const FileObserver& observer) {
  if (observer) observer(path);
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return Parse(bytes, path, observer);
}

absl::StatusOr<SceneFile> SceneFile::Parse(std::string_view bytes,
                                           const std::filesystem::path& path,
                                           const FileObserver& observer) {
  std::string converted;
  const absl::StatusOr<std::string_view> text =
      wire::ToUtf8(bytes, wire::Decoding::kUnicode, converted);
  if (!text.ok()) return wire::InContext(path.string(), text.status());
  auto contents = std::make_shared<Contents>();
  contents->source = {path.string(), std::string(*text)};
  ASSIGN_OR_RETURN(Json root, scene_file::ParseJson(contents->source));
  // The folder of a file is the root of its models. A text that is no file has none.
  std::error_code error;
  const bool here = !path.has_parent_path() && std::filesystem::is_regular_file(path, error);
  RETURN_IF_ERROR(
      ReadContents(std::move(root), here ? "." : path.parent_path(), observer, *contents));
  SceneFile file;
  file.contents_ = std::move(contents);
  return file;
}

const Scene& SceneFile::scene() const {
  std::call_once(contents_->converted, [&] { Convert(contents_->message, contents_->scene); });
  return contents_->scene;
}

void SceneFile::Contents::AddOperations(v1::CommitRequest& request) const {
  v1::Scene rest = message;
  google::protobuf::Map<std::string, v1::Material> materials;
  google::protobuf::Map<std::string, v1::Node> nodes;
  materials.swap(*rest.mutable_materials());
  nodes.swap(*rest.mutable_nodes());
  if (rest.ByteSizeLong() > 0)
    request.add_operations()->mutable_update_scene()->mutable_scene()->Swap(&rest);
  for (const std::string& id : SortedKeys(materials)) {
    v1::MaterialPatch& patch = *request.add_operations()->mutable_upsert_material();
    patch.set_id(id);
    patch.mutable_material()->Swap(&materials.at(id));
  }
  for (const std::string& id : SortedKeys(nodes)) {
    v1::NodePatch& patch = *request.add_operations()->mutable_upsert_node();
    patch.set_id(id);
    patch.mutable_node()->Swap(&nodes.at(id));
    nodes.erase(id);
  }
}

absl::Status SceneFile::Contents::Locate(const absl::Status& refusal,
                                         const v1::CommitRequest& request) const {
  v1::Error error = wire::ToError(refusal);
  if (!error.has_operation() ||
      error.operation() >= static_cast<uint32_t>(request.operations_size())) {
    return wire::InContext(source.name, refusal);
  }
  const v1::Operation& operation = request.operations(static_cast<int>(error.operation()));
  // What the file no longer has is at no place in it.
  if (operation.has_delete_node() || operation.has_delete_material())
    return wire::InContext(source.name, refusal);
  ASSIGN_OR_RETURN(const Json root, scene_file::ParseJson(source));
  const Json* value = &root;
  std::string subject;
  const auto descend_to = [&](const char* table, const std::string& id) {
    if (Descend(value, table, false)) Descend(value, id, true);
    subject = fmt::format("{}.{}", table, id);
  };
  if (operation.has_upsert_node()) descend_to("nodes", operation.upsert_node().id());
  if (operation.has_update_node()) descend_to("nodes", operation.update_node().id());
  if (operation.has_upsert_material()) descend_to("materials", operation.upsert_material().id());
  if (operation.has_update_material()) descend_to("materials", operation.update_material().id());
  // The field's path starts at the operation, with "node", "material" or "scene".
  const std::vector<std::string> steps = absl::StrSplit(error.field(), absl::ByAnyChar(".["));
  size_t matched = steps[0].size();
  for (size_t i = 1; i < steps.size() && DescendByStep(value, steps[i]); ++i) {
    subject += value->key.empty() ? "[" + steps[i] : (subject.empty() ? "" : ".") + value->key;
    matched += 1 + steps[i].size();
  }

  // People know the file's names, and nothing of operations.
  std::string text = error.message();
  const size_t field = error.field().empty() ? std::string::npos : text.find(": " + error.field());
  if (field != std::string::npos && steps.size() > 1 && !subject.empty())
    text = subject + text.substr(field + 2 + matched);
  if ((Folded(value->key) == "asset" || Folded(value->key) == "ies") &&
      value->type == Json::Type::kString)
    text += fmt::format(" (in {})", wire::Quoted(value->text));
  error.set_message(source.PlaceOf(steps.size() > 1 ? value->offset : value->key_offset) + ": " +
                    text);
  return wire::FromError(error);
}

}  // namespace scenecast
