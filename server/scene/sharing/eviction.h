// Clearing away the nodes of clients that have ended.
#pragma once

#include "server/scene/connections.h"
#include "server/scene/head.h"
#include "server/scene/ledger.h"

namespace scenecast::scene {

// It has no operations if there are none.
v1::CommitRequest Eviction(const Head& head, const Ledger& ledger, const Connections& connections);

}  // namespace scenecast::scene
