// The frames of a quiet view, beside another scene's heavy work and across the loss of its worker.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

struct NeighbourOptions {
  // Multiplies the work of each load.
  double size = 1;
  // A load is cancelled after this long.
  double seconds = 8;
  // Those whose name has this.
  std::string only;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureNeighbours(const NeighbourOptions& options);

}  // namespace scenecast::bench
