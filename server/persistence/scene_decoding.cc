#include "server/persistence/scene_decoding.h"

#include "server/persistence/piece_reader.h"
#include "server/persistence/segment.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, const Services& services) {
  const assets::AssetCache::Accepted accepted;
  PieceReader reader(services.now());
  RETURN_IF_ERROR(reader.Read(stored.snapshot));
  RETURN_IF_ERROR(reader.Read(stored.log));
  SceneState state{.head = reader.last.head()};
  ASSIGN_OR_RETURN(state.records, reader.CompileAll(services.assets));
  state.extras = std::move(reader.extras);
  for (const auto& [name, pieces] : stored.checkpoints) {
    absl::StatusOr<Checkpoint> checkpoint = DecodeCheckpoint(pieces, services);
    if (!checkpoint.ok())
      return wire::InContext("checkpoint " + wire::Quoted(name), checkpoint.status());
    state.checkpoints.push_back(*std::move(checkpoint));
  }
  return state;
}

absl::StatusOr<Checkpoint> DecodeCheckpoint(const store::Pieces& pieces, const Services& services) {
  const assets::AssetCache::Accepted accepted;
  PieceReader reader(services.now());
  RETURN_IF_ERROR(reader.Read(pieces));
  Checkpoint checkpoint{reader.last.checkpoint()};
  ASSIGN_OR_RETURN(checkpoint.records, reader.CompileAll(services.assets));
  if (reader.last.has_live_state()) checkpoint.live_state.reset(reader.last.release_live_state());
  return checkpoint;
}

absl::StatusOr<NeededAssets> AssetsNeededBy(const store::StoredScene& stored) {
  PieceReader reader({});
  RETURN_IF_ERROR(reader.Read(stored.snapshot));
  RETURN_IF_ERROR(reader.Read(stored.log));
  NeededAssets needed{{{"", reader.Digests()}}, reader.extras.uploads, reader.last.head()};
  ASSIGN_OR_RETURN(const std::optional<v1::StoredHistory> index, IndexIn(stored.snapshot));
  if (index) {
    ASSIGN_OR_RETURN(const SegmentOutline open, OutlineOf(stored.snapshot, stored.log));
    for (const auto& entry : index->assets()) needed.by_run[""].insert(entry.first);
    for (const auto& entry : open.assets) needed.by_run[""].insert(entry.first);
  }
  for (const auto& [name, pieces] : stored.checkpoints) {
    PieceReader checkpoint({});
    RETURN_IF_ERROR(checkpoint.Read(pieces));
    needed.by_run[name] = checkpoint.Digests();
  }
  return needed;
}

}  // namespace scenecast::scene
