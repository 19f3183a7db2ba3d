// Shows each emitter as one item, whose sprites the frame's list then names one by one.
#pragma once

#include "server/batch/items/item_store.h"
#include "server/replica/replica.h"

namespace scenecast::batch {

class ParticleItems {
 public:
  // Call it for each frame, and then let the store settle.
  void Update(const scene::Replica& replica, ItemStore& store);

  // Of those that show, in the world.
  const assets::Bounds& bounds() const { return bounds_; }

 private:
  std::vector<Slot> slots_;
  assets::Bounds bounds_;
};

}  // namespace scenecast::batch
