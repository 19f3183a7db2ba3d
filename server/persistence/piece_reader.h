// Applies stored pieces to plain messages, which are compiled only when they are asked for.
#pragma once

#include <span>

#include "server/persistence/scene_encoding.h"

namespace scenecast::scene {

// Not thread-safe.
class PieceReader {
 public:
  explicit PieceReader(Instant now) : now_(now) {}

  // Whole runs.
  absl::Status Read(std::span<const std::string> pieces);
  // Read does both for each piece. The second takes all but the changes, and spoils `piece`.
  void Apply(const v1::StoredChange& stored);
  void TakeExtras(v1::StoredPiece& piece);

  // Null if there is none.
  absl::StatusOr<RecordRef> Compile(const Key& key, assets::AssetCache& cache) const;
  absl::StatusOr<Records> CompileAll(assets::AssetCache& cache) const;
  // Of the uploads that the records and the simulation need.
  std::set<std::string> Digests() const;

  // What Read left of its last piece: the head, or a checkpoint's fields.
  v1::StoredPiece last;
  Extras extras;

 private:
  const Instant now_;
  v1::Scene settings_;
  // It has only nodes and materials.
  v1::Scene content_;
  // With no components.
  absl::flat_hash_map<Key, Record> notes_ = {{Key{}, Record()}};
};

}  // namespace scenecast::scene
