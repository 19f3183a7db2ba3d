// How many commits a second a pipeline takes, beside what the transport alone can do.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct CommitOptions {
  int commits = 30'000;
};

absl::StatusOr<nlohmann::ordered_json> MeasureCommits(const CommitOptions& options);

}  // namespace scenecast::bench
