// What a scene's stored history costs its commits, and how long seeking in it takes.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct HistoryOptions {
  int nodes = 10'000;
  int revisions = 100'000;
};

absl::StatusOr<nlohmann::ordered_json> MeasureHistory(const HistoryOptions& options);

}  // namespace scenecast::bench
