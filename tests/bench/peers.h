// From an edit to its picture, beside ParaView and beside a captured window.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

struct PeerOptions {
  int rounds = 5;
  int edits_each = 20;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasurePeers(const PeerOptions& options);

}  // namespace scenecast::bench
