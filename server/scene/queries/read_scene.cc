#include "server/scene/queries/read_scene.h"

#include "server/components/node/upright.h"
#include "server/history/selection.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::Status ReadSnapshot(const Scene& scene, const v1::NodeFilter& filter,
                          const std::function<bool(const v1::ReadSceneResponse&)>& send) {
  RETURN_IF_ERROR(CheckFilter(filter));
  const Delta snapshot = scene.published().Snapshot();
  Selection selection(filter);
  for (const auto& [key, record] : snapshot.changes) selection.Note(key, record);
  const Key root{Kind::kNode, filter.subtree()};
  if (selection.by_subtree() && !selection.nodes().contains(root))
    return Missing("filter.subtree", root, "");
  std::vector<const std::pair<Key, RecordRef>*> selected;
  for (const auto& entry : snapshot.changes) {
    if (selection.Includes(entry.first, *entry.second)) selected.push_back(&entry);
  }
  std::ranges::sort(selected, {},
                    [](const auto* entry) { return std::tie(entry->first.kind, entry->first.id); });

  v1::ReadSceneResponse piece;
  *piece.mutable_position() = ToProto(snapshot.position);
  size_t bytes = 0;
  // The settings come first.
  bool z_up = false;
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
    if (key.kind == Kind::kSettings) z_up = part.up() == v1::UP_AXIS_Z;
    if (key.kind == Kind::kNode && z_up) StateYUp(part.mutable_nodes()->at(key.id));
    bytes += key.id.size() + 8 + message->ByteSizeLong();
  }
  send(piece);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
