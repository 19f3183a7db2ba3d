// From an edit to its decoded frame, beside the bare render and the codec alone.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

struct LatencyOptions {
  int frames = 300;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureLatency(const LatencyOptions& options);

}  // namespace scenecast::bench
