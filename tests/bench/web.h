// The web viewer: its delay beside the native viewer's, its start, its size and its memory.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct WebOptions {
  int rounds = 3;
  int inputs_each = 20;
  // For the page's memory.
  double minutes = 30;
  // As the server's flag.
  std::string device = "auto";
};

// For a window whose picture is 1280x720. No name resolves in it.
std::vector<std::string> ChromiumCommand(const std::string& url, const std::string& profile);

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureWeb(const WebOptions& options);

}  // namespace scenecast::bench
