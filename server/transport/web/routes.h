// What the server answers to each HTTP request.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "server/transport/web/page_files.h"
#include "server/transport/web/site_policy.h"

namespace scenecast::transport {

struct HttpRequest {
  std::string method;
  std::string target;
  // The name is in lower case.
  std::function<std::optional<std::string>(const char* name)> header;
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> headers{};
  // It lasts as long as the program.
  std::string_view body{};
};

// The request may become a WebSocket, whose calls all have this metadata.
struct SocketRoute {
  std::map<std::string, std::string> metadata;
};

std::variant<HttpResponse, SocketRoute> RouteOf(const HttpRequest& request,
                                                const SitePolicy& policy,
                                                std::span<const PageFile> files);

}  // namespace scenecast::transport
