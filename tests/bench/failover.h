// How long a fleet's viewer waits when its server goes, and what the fleet adds to a commit.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct FailoverOptions {
  int rounds = 5;
  std::string device = "auto";
};

// It says that it was skipped where PostgreSQL or HAProxy is missing.
absl::StatusOr<nlohmann::ordered_json> MeasureFailover(const FailoverOptions& options);

}  // namespace scenecast::bench
