// Carries calls over one WebSocket, as web.proto describes.
#pragma once

#include <map>
#include <memory>
#include <string>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>

#include "server/transport/web/connection.h"

namespace scenecast::transport {

using UpgradeRequest = beast::http::request<beast::http::empty_body>;

// It returns at once, and keeps the connection for as long as that is open.
void ServeSocket(std::unique_ptr<Connection> connection, const UpgradeRequest& request,
                 std::map<std::string, std::string> metadata);

}  // namespace scenecast::transport
