// Clearing away the nodes of clients that have ended.
#pragma once

#include "server/scene/connections.h"
#include "server/scene/head.h"
#include "server/scene/ledger.h"

namespace scenecast::scene {

// It has no operations if there are none. A node stays while it or one below it is locked.
v1::CommitRequest Eviction(const Head& head, const Ledger& ledger, const Connections& connections,
                           Instant now);

}  // namespace scenecast::scene
