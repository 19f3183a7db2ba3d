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
  auto source = std::make_shared<Source>();
  RETURN_IF_ERROR(CollectDependencies(message, cache, *source));
  ASSIGN_OR_RETURN(std::shared_ptr<Part> part, Compile(message, cache));
  part->component = component;
  if (part->needs_bytes()) source->bytes = holder.SerializeAsString();
  part->source = std::move(source);
  return part;
}

// Large scenes repeat a few small parts of nodes many times over, so equal ones are one object.
absl::StatusOr<std::shared_ptr<const Part>> BuildShared(const Message& holder,
                                                        const FieldDescriptor* component,
                                                        assets::AssetCache& cache) {
  constexpr size_t kLargestShared = 256;
  const auto build = [&] { return BuildPart(holder, component, cache); };
  if (holder.ByteSizeLong() > kLargestShared) return build();
  return cache.FindOrMake<Part>("node part " + holder.SerializeAsString(), build);
}

// `core` is spoiled.
absl::StatusOr<std::shared_ptr<const Part>> BuildCore(Message& core, assets::AssetCache& cache) {
  auto* node = dynamic_cast<v1::Node*>(&core);
  if (node == nullptr) return BuildPart(core, nullptr, cache);
  auto placement = std::make_shared<Placement>();
  placement->TakeTransform(*node);
  // These two tend to be a node's own, and then an entry in the cache would be wasted.
  const bool unique = node->has_tint() || !node->data().empty();
  ASSIGN_OR_RETURN(const auto rest, (unique ? BuildPart : BuildShared)(core, nullptr, cache));
  placement->traits = static_cast<const Placement&>(*rest).traits;
  // The cache has a shared one for as long as it is held.
  placement->source =
      unique ? rest->source : std::shared_ptr<const Source>(rest, rest->source.get());
  return placement;
}

// Replaces the components that can take their patch as they are. Returns what is left of the patch,
// or null if that is all of it.
std::unique_ptr<Message> TakeShortcuts(const RecordEdit& edit, Record& record) {
  std::unique_ptr<Message> rest;
  const auto& reflection = *edit.patch.GetReflection();
  for (auto& part : record.parts) {
    const FieldDescriptor* component = part == nullptr ? nullptr : part->component;
    const auto clears_it = [&](const FieldPath& path) { return path.outermost() == component; };
    if (component == nullptr || !reflection.HasField(edit.patch, component) ||
        std::ranges::any_of(edit.clear, clears_it)) {
      continue;
    }
    const Message& patch = reflection.GetMessage(edit.patch, component);
    std::shared_ptr<const Part> patched = part->Shortcut(patch);
    if (patched == nullptr) continue;
    part = std::move(patched);
    for (const std::string& path : ApplyPatch(patch, *std::unique_ptr<Message>(patch.New()))) {
      record.history.NoteWrite(component->name() + "." + path, edit.revision);
    }
    if (rest == nullptr) {
      rest.reset(edit.patch.New());
      rest->CopyFrom(edit.patch);
    }
    reflection.ClearField(rest.get(), component);
  }
  return rest;
}

bool EndsGlide(const std::string& path) {
  return path == "position" || path == "rotation" || path == "scale" || path == "parent";
}

// As ApplyPatch, but it merges into each of a node's parts, and a clip without a time clears the
// time.
std::vector<std::string> PatchNode(const v1::Node& patch, v1::Node& node) {
  std::map<std::string, v1::PartEdit> parts;
  for (const auto& [name, edit] : patch.parts()) {
    const auto found = node.parts().find(name);
    if (found != node.parts().end()) ApplyPatch(edit, parts[name] = found->second);
  }
  if (patch.animation().has_clip() && node.has_animation()) node.mutable_animation()->clear_time();
  std::vector<std::string> written = ApplyPatch(patch, node);
  for (auto& [name, edit] : parts) (*node.mutable_parts())[name] = std::move(edit);
  return written;
}

// The patch's look_at or basis becomes a rotation, and is recorded as a write of one.
absl::Status FinishNode(const v1::Node& patch, v1::Node& node, std::vector<std::string>& written) {
  if (patch.has_up() && !patch.has_look_at())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "up", "is set; it needs look_at");
  if (!patch.has_look_at() && !patch.has_basis()) return absl::OkStatus();
  if (patch.has_rotation() || (patch.has_look_at() && patch.has_basis())) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, patch.has_look_at() ? "look_at" : "basis",
        fmt::format("is set with {}; give only one", patch.has_rotation() ? "rotation" : "basis"));
  }
  written.emplace_back("rotation");
  return ResolveFacing(node);
}

}  // namespace

absl::StatusOr<RecordRef> BuildRecord(const Record* base, const RecordEdit& edit,
                                      assets::AssetCache& cache) {
  Record record =
      base != nullptr ? *base : Record{.parts = {nullptr}, .history = EditHistory(edit.revision)};
  if (const std::unique_ptr<Message> rest = TakeShortcuts(edit, record)) {
    return BuildRecord(&record, {*rest, edit.clear, edit.revision}, cache);
  }
  const std::vector<const FieldDescriptor*> touched = TouchedParts(edit, base == nullptr);
  const auto is_touched = [&](const std::shared_ptr<const Part>& part) {
    return part != nullptr && std::ranges::count(touched, part->component) > 0;
  };

  const std::unique_ptr<Message> merged(edit.patch.New());
  for (const auto& part : record.parts) {
    if (is_touched(part)) part->WriteTo(*merged);
  }
  for (const FieldPath& path : edit.clear) path.ClearIn(*merged);
  std::vector<std::string> written;
  if (auto* node = dynamic_cast<v1::Node*>(merged.get())) {
    const auto& patch = static_cast<const v1::Node&>(edit.patch);
    written = PatchNode(patch, *node);
    RETURN_IF_ERROR(FinishNode(patch, *node, written));
  } else {
    written = ApplyPatch(edit.patch, *merged);
  }
  for (const FieldPath& path : edit.clear) written.push_back(path.ToString());
  for (const std::string& path : written) record.history.NoteWrite(path, edit.revision);
  if (std::ranges::any_of(written, EndsGlide)) record.glide = nullptr;

  record.parts.erase(std::remove_if(record.parts.begin() + 1, record.parts.end(), is_touched),
                     record.parts.end());
  const auto& reflection = *merged->GetReflection();
  for (const FieldDescriptor* component : touched) {
    if (component == nullptr || !reflection.HasField(*merged, component)) continue;
    const std::unique_ptr<Message> holder(merged->New());
    reflection.SwapFields(merged.get(), holder.get(), {component});
    auto part = BuildShared(*holder, component, cache);
    if (!part.ok()) return wire::InField(component->name(), part.status());
    record.parts.push_back(*std::move(part));
  }
  // A node's parts keep one order, whatever order they were written in.
  std::sort(record.parts.begin() + 1, record.parts.end(), [](const auto& a, const auto& b) {
    return a->component->number() < b->component->number();
  });
  // With the components taken out, what is left is the core.
  if (!touched.empty() && touched.front() == nullptr) {
    ASSIGN_OR_RETURN(record.parts.front(), BuildCore(*merged, cache));
  }
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace scenecast::scene
