// What each stage of a frame costs on the GPU's path, and how many views that allows.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct PipelineOptions {
  int frames = 100;
  int views = 32;
  // For how long the views run together.
  double seconds = 3;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasurePipeline(const PipelineOptions& options);

}  // namespace scenecast::bench
