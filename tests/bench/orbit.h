// Heavy models under a moving camera, and exact frames beside other renderers.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct OrbitOptions {
  int frames = 45;
  // Multiplies the triangles and the points of each model.
  double size = 1;
  // Only the figures whose name has this.
  std::string only;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureOrbit(const OrbitOptions& options);

}  // namespace scenecast::bench
