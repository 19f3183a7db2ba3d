// What more viewers cost, and how soon they are all back after their network breaks.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct ViewerOptions {
  int edits = 30;
  double still_seconds = 10;
  std::string device = "auto";
};

absl::StatusOr<nlohmann::ordered_json> MeasureViewers(const ViewerOptions& options);

}  // namespace scenecast::bench
