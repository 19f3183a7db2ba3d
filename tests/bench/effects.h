// What each light, sky and post effect adds to a frame.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct EffectOptions {
  int frames = 9;
  // Only those whose name has this.
  std::string only;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureEffects(const EffectOptions& options);

}  // namespace scenecast::bench
