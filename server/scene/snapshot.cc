#include "server/scene/snapshot.h"

#include "server/scene/field_path.h"
#include "server/scene/field_rules.h"
#include "server/scene/placement.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

absl::Status CheckComponentName(const std::string& name) {
  if (name.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const FieldPath path, FieldPath::Parse(v1::Node::descriptor(), name));
  if (RuleOf(path.outermost()).component() && path.outermost()->name() == name)
    return absl::OkStatus();
  return wire::Error(v1::REASON_INVALID_VALUE, wire::Quoted(name) + " is not a component");
}

class Selection {
 public:
  Selection(const v1::NodeFilter& filter, const Delta& snapshot)
      : filter_(filter), ids_(filter.ids().begin(), filter.ids().end()) {
    if (filter.subtree().empty()) return;
    for (const auto& [key, record] : snapshot.changes) {
      if (key.kind == Kind::kNode) parents_[key.id] = &record->core<Placement>().parent();
    }
  }

  bool HasRoot() const { return filter_.subtree().empty() || parents_.contains(filter_.subtree()); }

  bool Includes(const std::string& id, const Record& record) const {
    return (ids_.empty() || ids_.contains(id)) &&
           (filter_.component().empty() || record.HasComponent(filter_.component())) &&
           (filter_.subtree().empty() || InSubtree(id)) &&
           (filter_.tag().empty() || HasTag(record));
  }

 private:
  bool InSubtree(const std::string& id) const {
    for (const std::string* above = &id; !above->empty(); above = parents_.at(*above)) {
      if (*above == filter_.subtree()) return true;
    }
    return false;
  }

  bool HasTag(const Record& record) const {
    v1::Node core;
    core.ParseFromString(record.parts.front()->source->bytes);
    return std::count(core.tags().begin(), core.tags().end(), filter_.tag()) > 0;
  }

  const v1::NodeFilter& filter_;
  const absl::flat_hash_set<std::string> ids_;
  absl::flat_hash_map<std::string, const std::string*> parents_;
};

}  // namespace

absl::Status ReadSnapshot(const Scene& scene, const v1::NodeFilter& filter,
                          const std::function<bool(const v1::ReadSceneResponse&)>& send) {
  RETURN_IF_ERROR(wire::InField("filter", CheckFields(filter)));
  RETURN_IF_ERROR(wire::InField("filter.component", CheckComponentName(filter.component())));
  const Delta snapshot = scene.Snapshot();
  const Selection selection(filter, snapshot);
  if (!selection.HasRoot()) return Missing("filter.subtree", {Kind::kNode, filter.subtree()}, "");
  std::vector<const std::pair<Key, RecordRef>*> selected;
  for (const auto& entry : snapshot.changes) {
    if (entry.first.kind != Kind::kNode || selection.Includes(entry.first.id, *entry.second)) {
      selected.push_back(&entry);
    }
  }
  std::ranges::sort(selected, {},
                    [](const auto* entry) { return std::tie(entry->first.kind, entry->first.id); });

  v1::ReadSceneResponse piece;
  *piece.mutable_position() = ToProto(snapshot.position);
  size_t bytes = 0;
  for (const auto* entry : selected) {
    const auto& [key, record] = *entry;
    if (bytes >= wire::kChunkBytes) {
      if (!send(piece)) return absl::CancelledError("the reader went away");
      piece.clear_part();
      bytes = 0;
    }
    v1::Scene& part = *piece.mutable_part();
    google::protobuf::Message* message = &part;
    if (key.kind == Kind::kMaterial) message = &(*part.mutable_materials())[key.id];
    if (key.kind == Kind::kNode) message = &(*part.mutable_nodes())[key.id];
    record->WriteTo(*message);
    bytes += key.id.size() + 8 + message->ByteSizeLong();
  }
  send(piece);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
