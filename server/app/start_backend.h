// Opens a server's stores and starts its render workers.
#pragma once

#include "server/api/backend.h"
#include "server/app/options.h"
#include "server/transport/tls/tls_source.h"

namespace scenecast::app {

// Returns once it can render. Its scenes may still be loading.
absl::StatusOr<std::unique_ptr<api::Backend>> StartBackend(const ServerOptions& options,
                                                           const transport::TlsSource* tls);

}  // namespace scenecast::app
