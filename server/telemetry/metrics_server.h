// Serves /metrics over HTTP, for Prometheus.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/telemetry/timings.h"

namespace scenecast::telemetry {

struct Reading {
  const char* name;
  uint64_t value = 0;
  // It counts from the start, as opposed to being a present level.
  bool counter = false;
};

struct MetricsServer {
  int port = 0;
  // It stops when this goes.
  std::shared_ptr<void> running;
};

// `address` is IP:PORT. `read` is called on the server's own thread.
absl::StatusOr<MetricsServer> ServeMetrics(const std::string& address,
                                           std::function<std::vector<Reading>()> read,
                                           const Timings& timings);

}  // namespace scenecast::telemetry
