// Clearing away the nodes of clients that have ended.
#pragma once

#include "server/model/head.h"
#include "server/transaction/connections.h"
#include "server/transaction/scene_index.h"

namespace scenecast::scene {

// It has no operations if there are none. A node stays while it or one below it is locked.
v1::CommitRequest Eviction(const Head& head, const SceneIndex& index,
                           const Connections& connections, Instant now);

}  // namespace scenecast::scene
