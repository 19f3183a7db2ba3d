// Starts to serve browsers, where the flags say.
#pragma once

#include <memory>

#include "server/app/listen_address.h"
#include "server/app/options.h"
#include "server/transport/web/web_server.h"

namespace scenecast::app {

struct WebPlan {
  ListenAddress address;
  transport::SitePolicy policy;
  // No flag asked for it, so the server can do without.
  bool by_default = false;
};

// Nothing if no browsers are to be served. `grpc` is the server's other address.
absl::StatusOr<std::optional<WebPlan>> PlanWeb(const ServerOptions& options,
                                               const ListenAddress& grpc);
// Null if the default port has been taken.
absl::StatusOr<std::unique_ptr<transport::WebServer>> StartWeb(const WebPlan& plan,
                                                               const transport::TlsSource* tls,
                                                               api::Backend& backend);

}  // namespace scenecast::app
