// Whether this machine can do a server's work.
#pragma once

#include "server/rpc/server.h"

namespace scenecast::rpc {

// Renders and encodes one frame, and returns a report. It opens no port and no data directory, so
// it can run beside a server.
absl::StatusOr<std::string> CheckMachine(ServerOptions options);

}  // namespace scenecast::rpc
