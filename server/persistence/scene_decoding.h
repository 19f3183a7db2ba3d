// A scene from the pieces that a store holds.
#pragma once

#include "server/persistence/scene_encoding.h"

namespace scenecast::scene {

// It loads the assets that the scene and its checkpoints use, but none that only the log names.
absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, const Services& services);
absl::StatusOr<Checkpoint> DecodeCheckpoint(const store::Pieces& pieces, const Services& services);

// The digests of the uploads that a stored scene needs, with none of them loaded. The empty name
// has those of the scene and its history, and the others those of its checkpoints.
struct NeededAssets {
  std::map<std::string, std::set<std::string>> by_run;
  // Those that were uploaded for it, and may since have expired.
  std::set<std::string> uploads;
  v1::StoredHead head;
};
absl::StatusOr<NeededAssets> AssetsNeededBy(const store::StoredScene& stored);

}  // namespace scenecast::scene
