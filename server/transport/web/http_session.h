// Serves the page over one connection, until that becomes a WebSocket.
#pragma once

#include <memory>

#include "server/transport/web/connection.h"

namespace scenecast::transport {

// It returns at once, and keeps the connection for as long as that is open.
void ServeHttp(std::unique_ptr<Connection> connection);

}  // namespace scenecast::transport
