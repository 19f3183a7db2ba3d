// The cloths of a scene at one tick. It is immutable, for readers and the renderer.
#pragma once

#include <map>

#include "server/simulation/cloth/cloth_design.h"
#include "server/simulation/system.h"

namespace scenecast::scene {

struct ClothView final : SystemSnapshot {
  struct Entry {
    ClothDesignRef design;
    std::shared_ptr<const physics::ClothState> state;
    // They follow from those two. They are null until a view is made of them.
    ClothVertices vertices;
  };

  RecordRef Shown(const Key& key, const RecordRef& record) const override;
  void AddChangedKeys(const SystemSnapshot& earlier, absl::flat_hash_set<Key>& keys) const override;
  bool HasLiveState(uint64_t tick) const override { return tick > 0 && !cloths.empty(); }
  // Adds the states that differ from the earlier view's.
  void WriteChanges(const ClothView& earlier, v1::StoredPiece& piece) const;

  std::map<std::string, Entry> cloths;
};

// Null unless it is a state of that mesh.
std::shared_ptr<const physics::ClothState> ClothStateOf(const v1::StoredCloth& stored,
                                                        const physics::ClothMesh& mesh);

}  // namespace scenecast::scene
