#include "wire/protocol/changes.h"

#include <algorithm>

namespace scenecast::wire {
namespace {

using google::protobuf::Message;
using google::protobuf::RepeatedField;

void Replace(const v1::Change& change, const Message& value, Message& target) {
  if (change.whole()) target.Clear();
  for (const std::string& name : change.fields()) {
    if (const auto* field = target.GetDescriptor()->FindFieldByName(name))
      target.GetReflection()->ClearField(&target, field);
  }
  target.MergeFrom(value);
}

template <typename Number>
void Overwrite(const RepeatedField<Number>& run, size_t first, RepeatedField<Number>& list) {
  if (run.empty()) return;
  list.Resize(std::max(list.size(), static_cast<int>(first) + run.size()), 0);
  std::copy(run.begin(), run.end(), list.mutable_data() + first);
}

void ChangeInstances(const v1::Change& change, v1::Instances& set) {
  std::set<uint32_t> removed(set.removed().begin(), set.removed().end());
  for (const v1::InstanceRange& run : change.written_instances()) {
    const size_t first = run.first();
    Overwrite(run.positions(), 3 * first, *set.mutable_positions());
    Overwrite(run.rotations(), 4 * first, *set.mutable_rotations());
    Overwrite(run.scales(), 3 * first, *set.mutable_scales());
    Overwrite(run.colors(), 4 * first, *set.mutable_colors());
    Overwrite(run.frames(), first, *set.mutable_frames());
    removed.erase(removed.lower_bound(first),
                  removed.lower_bound(first + run.positions_size() / 3));
  }
  removed.insert(change.removed_instances().begin(), change.removed_instances().end());
  set.mutable_removed()->Assign(removed.begin(), removed.end());
  if (change.has_visible_instances()) set.set_visible_count(change.visible_instances());
}

}  // namespace

void ApplyRange(const v1::VertexRange& range, v1::Triangles& triangles) {
  const size_t first = range.first();
  if (!range.colors().empty())
    triangles.mutable_colors()->Resize(triangles.positions_size() / 3 * 4, 1);
  Overwrite(range.positions(), 3 * first, *triangles.mutable_positions());
  Overwrite(range.normals(), 3 * first, *triangles.mutable_normals());
  Overwrite(range.colors(), 4 * first, *triangles.mutable_colors());
}

void ApplyChange(const v1::Change& change, v1::Scene& scene) {
  if (change.deleted()) {
    if (change.has_node_id()) scene.mutable_nodes()->erase(change.node_id());
    if (change.has_material_id()) scene.mutable_materials()->erase(change.material_id());
  } else if (change.has_node_id()) {
    v1::Node& node = (*scene.mutable_nodes())[change.node_id()];
    Replace(change, change.node(), node);
    if (!change.written_instances().empty() || change.has_visible_instances())
      ChangeInstances(change, *node.mutable_instances());
    if (change.has_written_vertices())
      ApplyRange(change.written_vertices(), *node.mutable_mesh()->mutable_triangles());
  } else if (change.has_material_id()) {
    Replace(change, change.material(), (*scene.mutable_materials())[change.material_id()]);
  } else {
    v1::Scene aside;
    const auto swap_content = [&] {
      aside.mutable_nodes()->swap(*scene.mutable_nodes());
      aside.mutable_materials()->swap(*scene.mutable_materials());
    };
    swap_content();
    Replace(change, change.settings(), scene);
    swap_content();
  }
}

void CollectDigests(const Message& message, std::set<std::string>& digests) {
  VisitDigests(message, [&](const std::string& digest, bool) { digests.insert(digest); });
}

void VisitDigests(const Message& message,
                  const std::function<void(const std::string&, bool)>& visit) {
  const auto* shader = dynamic_cast<const v1::Shader*>(&message);
  if (const auto* asset = shader != nullptr && shader->has_asset()
                              ? &shader->asset()
                              : dynamic_cast<const v1::Asset*>(&message)) {
    visit(asset->sha256(), shader != nullptr);
    for (const auto& file : asset->files()) visit(file.second, false);
    const v1::Conversion& conversion = asset->conversion();
    if (!conversion.sha256().empty()) visit(conversion.sha256(), false);
    for (const auto& file : conversion.files()) visit(file.second, false);
    for (const auto& image : conversion.images()) visit(image.second, false);
    return;
  }
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) VisitDigests(reflection.GetMessage(message, field), visit);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      VisitDigests(reflection.GetRepeatedMessage(message, field, i), visit);
  }
}

}  // namespace scenecast::wire
