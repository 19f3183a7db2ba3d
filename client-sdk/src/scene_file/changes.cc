#include "client-sdk/src/scene_file/changes.h"

#include <algorithm>
#include <map>
#include <set>

#include <google/protobuf/util/message_differencer.h>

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

// The node of the file whose model may have made the file's node `id` for a part, or empty.
std::string OwnerIn(const v1::Scene& file, const std::string& id) {
  for (size_t dot = id.find('.'); dot != std::string::npos; dot = id.find('.', dot + 1)) {
    const auto found = file.nodes().find(id.substr(0, dot));
    if (found != file.nodes().end() && found->second.model().has_asset() &&
        found->second.model().part_nodes().empty() && !file.nodes().at(id).has_parent())
      return found->first;
  }
  return "";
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
    auto nodes = Differing(after_.nodes(), turned() ? none : before_.nodes());
    const std::set<std::string> overwritten = PatchesOfChangedModels();
    for (const std::string& id : overwritten) {
      nodes[id] = &after_.nodes().at(id);
      // While the model lacked the part, the patch made a node of its own, which is now in the way.
      if (whole_ && before_.nodes().contains(id)) DeleteNode(id);
    }
    for (const auto& [id, node] : nodes) WriteNode(id, *node, overwritten.contains(id));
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

  // The server writes or remakes the nodes of a changed model's parts, over the file's patches.
  std::set<std::string> PatchesOfChangedModels() const {
    std::set<std::string> ids;
    for (const auto& entry : after_.nodes()) {
      const std::string owner = OwnerIn(after_, entry.first);
      if (owner.empty()) continue;
      const auto old = before_.nodes().find(owner);
      if (old == before_.nodes().end() ||
          !google::protobuf::util::MessageDifferencer::Equals(old->second.model(),
                                                              after_.nodes().at(owner).model()))
        ids.insert(entry.first);
    }
    return ids;
  }

  void WriteNode(const std::string& id, const v1::Node& node, bool overwritten) {
    v1::NodePatch patch;
    patch.set_id(id);
    *patch.mutable_node() = node;
    const auto old = before_.nodes().find(id);
    const bool is_new = old == before_.nodes().end();
    if (!is_new && turned()) {
      for (std::string& path : wire::PathsToReplace(old->second)) patch.add_clear(std::move(path));
    } else if (!is_new && !Reduce(old->second, *patch.mutable_node(), patch) && !overwritten) {
      return;
    }
    const bool whole = is_new || whole_ || overwritten;
    if (whole) *patch.mutable_node() = node;
    *(whole ? Add().mutable_upsert_node() : Add().mutable_update_node()) = std::move(patch);
  }

  void DeleteNode(const std::string& id) {
    if (whole_) Add().mutable_upsert_node()->set_id(id);
    Add().mutable_delete_node()->set_id(id);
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

  // Children go first. Those that other clients have added stay, so their parent is refused.
  void DeleteNodes() {
    std::vector<std::pair<size_t, std::string>> doomed;
    for (const auto& entry : before_.nodes()) {
      if (after_.nodes().contains(entry.first)) continue;
      const std::string owner = OwnerIn(before_, entry.first);
      doomed.emplace_back(DepthOf(entry.first) + (owner.empty() ? 0 : DepthOf(owner)), entry.first);
    }
    std::ranges::sort(doomed, std::greater());
    std::map<std::string, const v1::Model*> owners;
    for (const auto& [depth, id] : doomed) {
      DeleteNode(id);
      const auto owner = after_.nodes().find(OwnerIn(before_, id));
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
