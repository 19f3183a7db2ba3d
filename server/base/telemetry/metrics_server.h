// Serves HTTP: /metrics for Prometheus, /health for proxies and /live for whatever restarts us.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/base/telemetry/timings.h"
#include "server/base/time/time_source.h"

namespace scenecast::telemetry {

struct Reading {
  const char* name;
  uint64_t value = 0;
  // It counts from the start, as opposed to being a present level.
  bool counter = false;
};

enum class Health { kReady, kNoNewCalls, kCannotStore, kCannotRender };

// The functions are called on the server's own threads.
struct MetricsSource {
  std::function<std::vector<Reading>()> read;
  const Timings& timings;
  std::function<Health()> health;
};

struct MetricsServer {
  int port = 0;
  // When /health was last asked for.
  std::function<Instant()> health_asked;
  // It stops when this goes.
  std::shared_ptr<void> running;
};

// `address` is IP:PORT.
absl::StatusOr<MetricsServer> ServeMetrics(const std::string& address, MetricsSource source);

}  // namespace scenecast::telemetry
