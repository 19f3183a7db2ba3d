// Latency, memory and disk, while many nodes move for a long time in an old scene.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

struct SoakOptions {
  double minutes = 2;
  int nodes = 2000;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureSoak(const SoakOptions& options);

}  // namespace scenecast::bench
