#include "server/scene/queries/read_scene.h"

#include "server/components/node/upright.h"
#include "server/components/settings/settings.h"
#include "server/history/selection.h"
#include "server/transaction/live_state.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::Status ReadSnapshot(Scene& scene, const v1::ReadSceneRequest& request,
                          const std::function<bool(const v1::ReadSceneResponse&)>& send,
                          const std::string& readable) {
  const v1::NodeFilter& filter = request.filter();
  RETURN_IF_ERROR(CheckFilter(filter));
  const bool whole = filter.ByteSizeLong() == 0 && readable.empty();
  if (request.live() && !whole)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "live",
                            "is set with a filter; give only one");
  const auto [snapshot, live_state] =
      request.live() ? scene.SnapshotWithLiveState()
                     : std::pair(scene.published().Snapshot(), v1::StoredLiveState());
  Selection selection(filter, readable);
  bool z_up = false;
  for (const auto& [key, record] : snapshot.changes) {
    selection.Note(key, record);
    if (key.kind == Kind::kSettings) z_up = record->core<Settings>().up.z;
  }
  const Key root{Kind::kNode, filter.subtree()};
  if (!root.id.empty() && !selection.HasNode(root)) return Missing("filter.subtree", root, "");
  std::vector<const std::pair<Key, RecordRef>*> selected;
  for (const auto& entry : snapshot.changes) {
    if (selection.Includes(entry.first, *entry.second)) selected.push_back(&entry);
  }
  std::ranges::sort(selected, {},
                    [](const auto* entry) { return std::tie(entry->first.kind, entry->first.id); });

  v1::ReadSceneResponse piece;
  *piece.mutable_position() = ToProto(snapshot.position);
  piece.set_left_out_live_state(whole && !request.live() && scene.published().HasLiveState());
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
    if (key.kind == Kind::kSettings && z_up) StateUpOfEffects(v1::UP_AXIS_Y, part);
    if (key.kind == Kind::kNode && z_up) StateYUp(part.mutable_nodes()->at(key.id));
    bytes += key.id.size() + 8 + message->ByteSizeLong();
  }
  for (const std::string& digest : AssetsOf(live_state.simulation())) piece.add_live_assets(digest);
  const std::string live_bytes = live_state.SerializeAsString();
  for (size_t sent = 0; send(piece) && sent < live_bytes.size(); sent += wire::kChunkBytes) {
    piece.clear_part();
    piece.clear_live_assets();
    piece.set_live_state(live_bytes.substr(sent, wire::kChunkBytes));
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
