// Records on their way from a scene to a reader or a replica.
#pragma once

#include "server/scene/position.h"
#include "server/scene/record.h"

namespace scenecast::scene {

struct Delta {
  Position position;
  // `changes` is the whole scene, and whatever it leaves out is gone.
  bool everything = false;
  // In no order. A null record was deleted.
  std::vector<std::pair<Key, RecordRef>> changes;
};

}  // namespace scenecast::scene
