#include "server/components/record_builder.h"

#include "scenecast/v1/scene.pb.h"
#include "server/components/cameras/camera.h"
#include "server/components/component_list.h"
#include "server/components/node/placement.h"
#include "server/model/field_rules.h"
#include "server/model/patch.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The components that an edit touches, as in Component::field: the core is null, and comes first.
std::vector<const FieldDescriptor*> TouchedComponents(const RecordEdit& edit, bool is_new) {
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

// `holder` is the record's message with this component's fields alone.
absl::StatusOr<std::shared_ptr<const Component>> BuildComponent(const Message& holder,
                                                                const FieldDescriptor* descriptor,
                                                                assets::AssetCache& cache) {
  const Message& message =
      descriptor == nullptr ? holder : holder.GetReflection()->GetMessage(holder, descriptor);
  auto source = std::make_shared<Source>();
  RETURN_IF_ERROR(CollectDependencies(message, cache, *source));
  ASSIGN_OR_RETURN(std::shared_ptr<Component> component, Compile(message, cache));
  component->field = descriptor;
  if (component->needs_bytes()) source->bytes = holder.SerializeAsString();
  component->source = std::move(source);
  return component;
}

// Large scenes repeat a few small components of nodes many times over, so equal ones are one
// object.
absl::StatusOr<std::shared_ptr<const Component>> BuildShared(const Message& holder,
                                                             const FieldDescriptor* descriptor,
                                                             assets::AssetCache& cache) {
  constexpr size_t kLargestShared = 256;
  const auto build = [&] { return BuildComponent(holder, descriptor, cache); };
  if (holder.ByteSizeLong() > kLargestShared) return build();
  return cache.FindOrMake<Component>("node component " + holder.SerializeAsString(), build);
}

// `core` is spoiled.
absl::StatusOr<std::shared_ptr<const Component>> BuildCore(Message& core,
                                                           assets::AssetCache& cache) {
  auto* node = dynamic_cast<v1::Node*>(&core);
  if (node == nullptr) return BuildComponent(core, nullptr, cache);
  auto placement = std::make_shared<Placement>();
  placement->TakeTransform(*node);
  // These two tend to be a node's own, and then an entry in the cache would be wasted.
  const bool unique = node->has_tint() || !node->data().empty();
  ASSIGN_OR_RETURN(const auto rest, (unique ? BuildComponent : BuildShared)(core, nullptr, cache));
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
  for (auto& component : record.components) {
    const FieldDescriptor* descriptor = component == nullptr ? nullptr : component->field;
    const auto clears_it = [&](const FieldPath& path) { return path.outermost() == descriptor; };
    if (descriptor == nullptr || !reflection.HasField(edit.patch, descriptor) ||
        std::ranges::any_of(edit.clear, clears_it)) {
      continue;
    }
    const Message& patch = reflection.GetMessage(edit.patch, descriptor);
    std::shared_ptr<const Component> patched = component->Shortcut(patch);
    if (patched == nullptr) continue;
    component = std::move(patched);
    for (const std::string& path : ApplyPatch(patch, *std::unique_ptr<Message>(patch.New()))) {
      record.history.NoteWrite(descriptor->name() + "." + path, edit.revision);
    }
    if (rest == nullptr) {
      rest.reset(edit.patch.New());
      rest->CopyFrom(edit.patch);
    }
    reflection.ClearField(rest.get(), descriptor);
  }
  return rest;
}

bool EndsGlide(const std::string& path) {
  return path == "position" || path == "rotation" || path == "scale" || path == "parent";
}

// Adds to each entry of `patch` what the entry that it replaces has beside it.
template <typename Entries>
void MergeIntoEntries(const Entries& held, Entries& patch) {
  for (auto& [name, entry] : patch) {
    const auto found = held.find(name);
    if (found == held.end()) continue;
    auto merged = found->second;
    ApplyPatch(entry, merged);
    entry = std::move(merged);
  }
}

// As ApplyPatch, but it merges into each of a node's parts and each of its model's materials, and a
// clip without a time clears the time.
std::vector<std::string> PatchNode(const v1::Node& patch, v1::Node& node) {
  if (patch.animation().has_clip() && node.has_animation()) node.mutable_animation()->clear_time();
  if (patch.parts().empty() && patch.model().materials().empty()) return ApplyPatch(patch, node);
  v1::Node whole = patch;
  MergeIntoEntries(node.parts(), *whole.mutable_parts());
  if (patch.has_model())
    MergeIntoEntries(node.model().materials(), *whole.mutable_model()->mutable_materials());
  return ApplyPatch(whole, node);
}

// The patch's look_at or basis becomes a rotation, and is recorded as a write of one.
// `camera` is the one that the node keeps, if any.
absl::Status FinishNode(const v1::Node& patch, const Camera* camera, v1::Node& node,
                        std::vector<std::string>& written) {
  if (patch.has_up() && !patch.has_look_at())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "up", "is set; it needs look_at");
  if (!patch.has_look_at() && !patch.has_basis()) return absl::OkStatus();
  if (patch.has_rotation() || (patch.has_look_at() && patch.has_basis())) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, patch.has_look_at() ? "look_at" : "basis",
        fmt::format("is set with {}; give only one", patch.has_rotation() ? "rotation" : "basis"));
  }
  written.emplace_back("rotation");
  return ResolveFacing(
      node, camera != nullptr ? camera->node_from_camera : NodeFromCamera(node.camera()));
}

}  // namespace

absl::StatusOr<RecordRef> BuildRecord(const Record* base, const RecordEdit& edit,
                                      assets::AssetCache& cache) {
  Record record = base != nullptr
                      ? *base
                      : Record{.components = {nullptr}, .history = EditHistory(edit.revision)};
  if (const std::unique_ptr<Message> rest = TakeShortcuts(edit, record)) {
    return BuildRecord(&record, {*rest, edit.clear, edit.revision}, cache);
  }
  const std::vector<const FieldDescriptor*> touched = TouchedComponents(edit, base == nullptr);
  const auto is_touched = [&](const std::shared_ptr<const Component>& component) {
    return component != nullptr && std::ranges::count(touched, component->field) > 0;
  };

  const std::unique_ptr<Message> merged(edit.patch.New());
  for (const auto& component : record.components) {
    if (is_touched(component)) component->WriteTo(*merged);
  }
  for (const FieldPath& path : edit.clear) path.ClearIn(*merged);
  std::vector<std::string> written;
  if (auto* node = dynamic_cast<v1::Node*>(merged.get())) {
    const auto& patch = static_cast<const v1::Node&>(edit.patch);
    written = PatchNode(patch, *node);
    const Camera* camera = record.Find<Camera>();
    if (camera != nullptr && std::ranges::count(touched, camera->field) > 0) camera = nullptr;
    RETURN_IF_ERROR(FinishNode(patch, camera, *node, written));
  } else {
    written = ApplyPatch(edit.patch, *merged);
  }
  for (const FieldPath& path : edit.clear) written.push_back(path.ToString());
  for (const std::string& path : written) record.history.NoteWrite(path, edit.revision);
  if (std::ranges::any_of(written, EndsGlide)) record.glide = nullptr;

  record.components.erase(
      std::remove_if(record.components.begin() + 1, record.components.end(), is_touched),
      record.components.end());
  const auto& reflection = *merged->GetReflection();
  for (const FieldDescriptor* descriptor : touched) {
    if (descriptor == nullptr || !reflection.HasField(*merged, descriptor)) continue;
    const std::unique_ptr<Message> holder(merged->New());
    reflection.SwapFields(merged.get(), holder.get(), {descriptor});
    auto component = BuildShared(*holder, descriptor, cache);
    if (!component.ok()) return wire::InField(descriptor->name(), component.status());
    record.components.push_back(*std::move(component));
  }
  // A node's components keep one order, whatever order they were written in.
  std::sort(record.components.begin() + 1, record.components.end(),
            [](const auto& a, const auto& b) { return a->field->number() < b->field->number(); });
  // With the components taken out, what is left is the core.
  if (!touched.empty() && touched.front() == nullptr) {
    ASSIGN_OR_RETURN(record.components.front(), BuildCore(*merged, cache));
  }
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace scenecast::scene
