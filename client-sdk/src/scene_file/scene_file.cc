#include <set>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "client-sdk/src/files.h"
#include "client-sdk/src/scene_file/contents.h"
#include "client-sdk/src/scene_file/reader.h"
#include "conversions.h"
#include "wire/files/text_encoding.h"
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

}  // namespace

absl::StatusOr<SceneFile> SceneFile::Load(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return Parse(bytes, path);
}

absl::StatusOr<SceneFile> SceneFile::Parse(std::string_view bytes,
                                           const std::filesystem::path& path) {
  std::string converted;
  const absl::StatusOr<std::string_view> text =
      wire::ToUtf8(bytes, wire::Decoding::kUnicode, converted);
  if (!text.ok()) return wire::InContext(path.string(), text.status());
  auto contents = std::make_shared<Contents>();
  contents->source = {path.string(), std::string(*text)};
  ASSIGN_OR_RETURN(const Json root, scene_file::ParseJson(contents->source));
  // The folder of a file is the root of its models. A text that is no file has none.
  std::error_code error;
  const bool here = !path.has_parent_path() && std::filesystem::is_regular_file(path, error);
  ASSIGN_OR_RETURN(contents->message,
                   scene_file::ReadScene(contents->source, root, here ? "." : path.parent_path(),
                                         contents->files));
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
  ASSIGN_OR_RETURN(const Json root, scene_file::ParseJson(source));
  const Json* value = &root;
  std::string subject;
  if (operation.has_upsert_node() || operation.has_upsert_material()) {
    const char* table = operation.has_upsert_node() ? "nodes" : "materials";
    const std::string& id = operation.has_upsert_node() ? operation.upsert_node().id()
                                                        : operation.upsert_material().id();
    if (Descend(value, table, false)) Descend(value, id, true);
    subject = fmt::format("{}.{}", table, id);
  }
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
  if (Folded(value->key) == "asset" && value->type == Json::Type::kString)
    text += fmt::format(" (in {})", wire::Quoted(value->text));
  error.set_message(source.PlaceOf(steps.size() > 1 ? value->offset : value->key_offset) + ": " +
                    text);
  return wire::FromError(error);
}

}  // namespace scenecast
