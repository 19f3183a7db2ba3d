// A scene to and from the pieces that a store holds. stored.proto defines them.
#pragma once

#include <set>

#include "scenecast/v1/stored.pb.h"
#include "server/scene/connections.h"
#include "server/scene/durable/stored_bodies.h"
#include "server/scene/sharing/checkpoint.h"
#include "server/store/store.h"

namespace scenecast::scene {

// What is stored beside the records and the head.
struct Extras {
  StoredConnections connections;
  std::set<std::string> uploads;
  StoredBodies bodies;

  void Add(const std::string& token, const v1::StoredConnection& more);
  void Add(const Extras& more);
};

struct SceneState {
  v1::StoredHead head;
  Records records;
  Extras extras;
  std::vector<Checkpoint> checkpoints{};
};

// Makes one run of pieces, each of about a chunk.
class PieceWriter {
 public:
  explicit PieceWriter(Instant now) : now_(now) {}

  // `stored` is the version that the store has. Either may be null.
  void Add(const Key& key, const Record* stored, const Record* record);
  void Add(const Extras& extras);

  store::Pieces Finish(const v1::StoredHead& head) &&;
  store::Pieces Finish(const v1::Checkpoint& checkpoint) &&;

 private:
  void Count(size_t bytes);

  const Instant now_;
  store::Pieces pieces_;
  v1::StoredPiece piece_;
  size_t bytes_ = 0;
};

// Without its checkpoints.
store::Pieces Encode(const SceneState& state, Instant now);
store::Pieces Encode(const Checkpoint& checkpoint, Instant now);

// It loads the assets that the scene and its checkpoints use, but none that only the log names.
absl::StatusOr<SceneState> Decode(const store::StoredScene& stored, assets::AssetCache& cache,
                                  Instant now);

}  // namespace scenecast::scene
