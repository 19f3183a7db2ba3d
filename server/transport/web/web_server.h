// Serves the page, and the API over WebSockets.
#pragma once

#include <memory>
#include <string>

#include "server/api/backend.h"
#include "server/transport/tls/tls_source.h"
#include "server/transport/web/site_policy.h"

namespace scenecast::transport {

class WebServer {
 public:
  // Port 0 picks one. It sets the backend's web address, and `backend` outlives the result.
  static absl::StatusOr<std::unique_ptr<WebServer>> Start(api::Backend& backend,
                                                          const std::string& host, int port,
                                                          const TlsSource* tls, SitePolicy policy);
  // It ends the calls that are still open, and waits for their handlers.
  virtual ~WebServer() = default;
};

}  // namespace scenecast::transport
