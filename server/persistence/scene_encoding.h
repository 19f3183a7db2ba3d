// A scene into the pieces that a store holds. stored.proto defines them.
#pragma once

#include <set>

#include "scenecast/v1/stored.pb.h"
#include "server/model/checkpoint.h"
#include "server/model/services.h"
#include "server/state/scene_links.h"
#include "server/store/store.h"
#include "server/transaction/connections.h"
#include "server/transaction/revision.h"

namespace scenecast::scene {

// What is stored beside the records and the head.
struct Extras {
  StoredConnections connections;
  std::set<std::string> uploads;
  // As the systems saved it.
  v1::StoredPiece simulation;
  LinkTable links;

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
  // The changes since the last of these made that revision or, if it has no commit, several.
  void EndRevision(v1::StoredRevision end);
  // The size of each upload that it names so far, by digest.
  const std::map<std::string, uint64_t>& assets() const { return assets_; }

  store::Run Finish() &&;
  store::Run Finish(const v1::StoredHead& head) &&;
  store::Run Finish(const Checkpoint& checkpoint) &&;

 private:
  void Count(size_t bytes);

  const Instant now_;
  // There have been changes since the last revision ended.
  bool open_ = false;
  store::Run run_;
  std::map<std::string, uint64_t> assets_;
  v1::StoredPiece piece_;
  size_t bytes_ = 0;
};

// Without its checkpoints.
store::Run Encode(const SceneState& state, Instant now);
store::Run Encode(const Checkpoint& checkpoint, Instant now);

}  // namespace scenecast::scene
