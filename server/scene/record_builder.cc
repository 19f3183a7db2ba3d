#include "server/scene/record_builder.h"

#include "scenecast/v1/scene.pb.h"
#include "server/scene/compile.h"
#include "server/scene/field_rules.h"
#include "server/scene/patch.h"
#include "server/scene/placement.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The parts that an edit touches, as in Part::component: the core is null, and comes first.
std::vector<const FieldDescriptor*> TouchedParts(const RecordEdit& edit, bool is_new) {
  std::vector<const FieldDescriptor*> fields;
  edit.patch.GetReflection()->ListFields(edit.patch, &fields);
  for (const FieldPath& path : edit.clear) fields.push_back(path.outermost());
  for (const FieldDescriptor*& field : fields) {
    if (!RuleOf(field).component()) field = nullptr;
  }
  if (is_new) fields.push_back(nullptr);
  std::ranges::sort(fields, {},
                    [](const FieldDescriptor* f) { return f == nullptr ? 0 : f->number(); });
  fields.erase(std::unique(fields.begin(), fields.end()), fields.end());
  return fields;
}

// `holder` is the record's message with this part's fields alone.
absl::StatusOr<std::shared_ptr<const Part>> BuildPart(const Message& holder,
                                                      const FieldDescriptor* component,
                                                      assets::AssetCache& cache) {
  const Message& message =
      component == nullptr ? holder : holder.GetReflection()->GetMessage(holder, component);
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(message, cache, dependencies));
  ASSIGN_OR_RETURN(std::shared_ptr<Part> part, Compile(message, cache));
  part->component = component;
  part->authored = holder.SerializeAsString();
  part->references = std::move(dependencies.references);
  part->assets = std::move(dependencies.assets);
  return part;
}

// The patch's look_at becomes a rotation, and is recorded as a write of one.
absl::Status FinishNode(const v1::Node& patch, v1::Node& node, std::vector<std::string>& written) {
  if (!patch.has_look_at()) return absl::OkStatus();
  if (patch.has_rotation()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "look_at",
                            "is set with rotation; give only one");
  }
  written.emplace_back("rotation");
  return ResolveLookAt(node);
}

}  // namespace

absl::StatusOr<RecordRef> BuildRecord(const Record* base, const RecordEdit& edit,
                                      assets::AssetCache& cache) {
  Record record =
      base != nullptr ? *base : Record{.parts = {nullptr}, .history = EditHistory(edit.revision)};
  const std::vector<const FieldDescriptor*> touched = TouchedParts(edit, base == nullptr);
  const auto is_touched = [&](const std::shared_ptr<const Part>& part) {
    return part != nullptr && std::ranges::count(touched, part->component) > 0;
  };

  const std::unique_ptr<Message> merged(edit.patch.New());
  for (const auto& part : record.parts) {
    if (is_touched(part)) merged->MergeFromString(part->authored);
  }
  for (const FieldPath& path : edit.clear) path.ClearIn(*merged);
  std::vector<std::string> written = ApplyPatch(edit.patch, *merged);
  if (auto* node = dynamic_cast<v1::Node*>(merged.get())) {
    RETURN_IF_ERROR(FinishNode(static_cast<const v1::Node&>(edit.patch), *node, written));
  }
  for (const FieldPath& path : edit.clear) written.push_back(path.ToString());
  for (const std::string& path : written) record.history.NoteWrite(path, edit.revision);

  record.parts.erase(std::remove_if(record.parts.begin() + 1, record.parts.end(), is_touched),
                     record.parts.end());
  const auto& reflection = *merged->GetReflection();
  for (const FieldDescriptor* component : touched) {
    if (component == nullptr || !reflection.HasField(*merged, component)) continue;
    const std::unique_ptr<Message> holder(merged->New());
    reflection.SwapFields(merged.get(), holder.get(), {component});
    auto part = BuildPart(*holder, component, cache);
    if (!part.ok()) return wire::InField(component->name(), part.status());
    record.parts.push_back(*std::move(part));
  }
  // With the components taken out, what is left is the core.
  if (!touched.empty() && touched.front() == nullptr) {
    ASSIGN_OR_RETURN(record.parts.front(), BuildPart(*merged, nullptr, cache));
  }
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace scenecast::scene
