// A scene from the pieces that a store holds.
#pragma once

#include "server/persistence/scene_encoding.h"

namespace scenecast::scene {

// It loads the assets that the scene and its checkpoints use, but none that only the log names.
absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, const Services& services);
// With the revisions at the end of the log too, as far as the limits allow and their assets load.
absl::StatusOr<SceneState> DecodeWithHistory(const store::StoredScene& stored,
                                             const Services& services);

absl::StatusOr<Checkpoint> DecodeCheckpoint(const store::Pieces& pieces, const Services& services);

}  // namespace scenecast::scene
