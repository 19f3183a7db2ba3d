// What overrides of parts, sections and the tree of parts cost on a large model.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct ReviewOptions {
  std::string device;
  int frames = 30;
  int storeys = 10;
};

absl::StatusOr<nlohmann::ordered_json> MeasureReview(const ReviewOptions& options);

}  // namespace scenecast::bench
