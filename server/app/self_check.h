// Whether this machine can do a server's work.
#pragma once

#include "server/app/options.h"

namespace scenecast::app {

// Renders and encodes one frame, and returns a report. It opens no port and no data directory, so
// it can run beside a server.
absl::StatusOr<std::string> CheckMachine(ServerOptions options);

}  // namespace scenecast::app
