// How the cost of an edit and of a frame, and memory, grow with the size of a scene.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct ScaleOptions {
  // The other scenes have a tenth and a hundredth as many nodes, and ten times as many instances.
  int nodes = 100'000;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureScale(const ScaleOptions& options);

}  // namespace scenecast::bench
