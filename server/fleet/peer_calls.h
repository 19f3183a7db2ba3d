// The calls that the servers of a fleet make to one another. fleet.proto defines them.
#pragma once

#include "server/base/call/call.h"
#include "server/fleet/fleet.h"

namespace scenecast::fleet {

// `method` is the name of one of that service's.
absl::Status ServePeer(Fleet& fleet, const std::string& method, Call& call);

}  // namespace scenecast::fleet
