#include "client-sdk/src/scene_file/changes.h"

#include <algorithm>
#include <map>

#include "wire/protocol/patches.h"

namespace scenecast::scene_file {
namespace {

template <typename Record>
using Table = google::protobuf::Map<std::string, Record>;

// Those that `other` lacks or has otherwise. It may list too many, since the bytes of a map have no
// fixed order.
template <typename Record>
std::map<std::string, const Record*> Differing(const Table<Record>& table,
                                               const Table<Record>& other) {
  std::map<std::string, const Record*> records;
  for (const auto& [id, record] : table) {
    const auto found = other.find(id);
    if (found == other.end() || found->second.SerializeAsString() != record.SerializeAsString())
      records[id] = &record;
  }
  return records;
}

// `record` is in `patch`, and starts as the new version. False if there is nothing to write.
template <typename Record, typename Patch>
bool Reduce(const Record& before, Record& record, Patch& patch) {
  for (std::string& path : wire::ReduceToPatch(before, record)) patch.add_clear(std::move(path));
  return record.ByteSizeLong() > 0 || !patch.clear().empty();
}

v1::Scene SettingsOf(v1::Scene scene) {
  scene.clear_nodes();
  scene.clear_materials();
  return scene;
}

class ChangeList {
 public:
  ChangeList(const v1::Scene& before, const v1::Scene& after, Records records)
      : before_(before), after_(after), whole_(records == Records::kWhole) {}

  v1::CommitRequest Build() && {
    WriteSettings();
    for (const auto& [id, material] : Differing(after_.materials(), before_.materials()))
      WriteMaterial(id, *material);
    const Table<v1::Node> none;
    for (const auto& [id, node] : Differing(after_.nodes(), turned() ? none : before_.nodes()))
      WriteNode(id, *node);
    DeleteNodes();
    for (const auto& entry : before_.materials()) {
      if (after_.materials().contains(entry.first)) continue;
      if (whole_) Add().mutable_upsert_material()->set_id(entry.first);
      Add().mutable_delete_material()->set_id(entry.first);
    }
    return std::move(request_);
  }

 private:
  v1::Operation& Add() { return *request_.add_operations(); }

  // The scene's up gives a meaning to shapes and aims when they are written.
  bool turned() const { return (before_.up() == v1::UP_AXIS_Z) != (after_.up() == v1::UP_AXIS_Z); }

  void WriteSettings() {
    v1::ScenePatch patch;
    *patch.mutable_scene() = SettingsOf(after_);
    if (Reduce(SettingsOf(before_), *patch.mutable_scene(), patch))
      *Add().mutable_update_scene() = std::move(patch);
  }

  void WriteMaterial(const std::string& id, const v1::Material& material) {
    v1::MaterialPatch patch;
    patch.set_id(id);
    *patch.mutable_material() = material;
    const auto old = before_.materials().find(id);
    const bool is_new = old == before_.materials().end();
    if (!is_new && !Reduce(old->second, *patch.mutable_material(), patch)) return;
    if (whole_) *patch.mutable_material() = material;
    *(is_new || whole_ ? Add().mutable_upsert_material() : Add().mutable_update_material()) =
        std::move(patch);
  }

  void WriteNode(const std::string& id, const v1::Node& node) {
    v1::NodePatch patch;
    patch.set_id(id);
    *patch.mutable_node() = node;
    const auto old = before_.nodes().find(id);
    const bool is_new = old == before_.nodes().end();
    if (!is_new && turned()) {
      for (std::string& path : wire::PathsToReplace(old->second)) patch.add_clear(std::move(path));
    } else if (!is_new && !Reduce(old->second, *patch.mutable_node(), patch)) {
      return;
    }
    if (whole_) *patch.mutable_node() = node;
    *(is_new || whole_ ? Add().mutable_upsert_node() : Add().mutable_update_node()) =
        std::move(patch);
  }

  // In the earlier file, which the server accepted.
  size_t DepthOf(std::string id) const {
    size_t depth = 0;
    for (; before_.nodes().contains(id) && depth < before_.nodes().size(); ++depth) {
      const std::string& parent = before_.nodes().at(id).parent();
      id = parent.substr(0, parent.find('/'));
    }
    return depth;
  }

  // The node of the earlier file whose model may have made this one for a part, or empty.
  std::string OwnerOf(const std::string& id) const {
    for (size_t dot = id.find('.'); dot != std::string::npos; dot = id.find('.', dot + 1)) {
      const auto found = before_.nodes().find(id.substr(0, dot));
      if (found != before_.nodes().end() && found->second.model().has_asset() &&
          found->second.model().part_nodes().empty() && !before_.nodes().at(id).has_parent())
        return found->first;
    }
    return "";
  }

  // Children go first. Those that other clients have added stay, so their parent is refused.
  void DeleteNodes() {
    std::vector<std::pair<size_t, std::string>> doomed;
    for (const auto& entry : before_.nodes()) {
      if (after_.nodes().contains(entry.first)) continue;
      const std::string owner = OwnerOf(entry.first);
      doomed.emplace_back(DepthOf(entry.first) + (owner.empty() ? 0 : DepthOf(owner)), entry.first);
    }
    std::ranges::sort(doomed, std::greater());
    std::map<std::string, const v1::Model*> owners;
    for (const auto& [depth, id] : doomed) {
      if (whole_) Add().mutable_upsert_node()->set_id(id);
      Add().mutable_delete_node()->set_id(id);
      const auto owner = after_.nodes().find(OwnerOf(id));
      if (owner != after_.nodes().end() && owner->second.model().has_asset())
        owners[owner->first] = &owner->second.model();
    }
    // Writing a model again brings back its parts' nodes, as its own file has them.
    for (const auto& [id, model] : owners) {
      v1::NodePatch& patch = *Add().mutable_upsert_node();
      patch.set_id(id);
      *patch.mutable_node()->mutable_model() = *model;
    }
  }

  const v1::Scene& before_;
  const v1::Scene& after_;
  const bool whole_;
  v1::CommitRequest request_;
};

}  // namespace

v1::CommitRequest ChangesBetween(const v1::Scene& before, const v1::Scene& after, Records records) {
  return ChangeList(before, after, records).Build();
}

}  // namespace scenecast::scene_file
