// What mixing costs the server, and how far each viewer's sound is from its picture.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct SoundOptions {
  // Of each case.
  double seconds = 20;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureSound(const SoundOptions& options);

}  // namespace scenecast::bench
