// What importing a large model costs, and what it does to a view of another scene.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct AssetOptions {
  // The smaller model has a tenth.
  int triangles = 2'000'000;
  int rounds = 5;
  std::string device = "auto";
};

absl::StatusOr<nlohmann::ordered_json> MeasureAssets(const AssetOptions& options);

}  // namespace scenecast::bench
