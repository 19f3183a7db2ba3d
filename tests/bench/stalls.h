// From an edit to its decoded frame, after a pause and during a large upload.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

struct StallOptions {
  int pauses = 9;
  int megabytes = 500;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureStalls(const StallOptions& options);

}  // namespace scenecast::bench
