// How the time and the memory of an import grow with its size, in each format.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct FormatOptions {
  // The smaller model has a tenth. A STEP file has a hundredth as many faces.
  int triangles = 1'000'000;
  int rounds = 3;
  std::vector<std::string> formats = {"stl", "text_stl", "ply", "text_ply", "points", "3mf",
                                      "dae", "fbx",      "obj", "step",     "zip"};
  std::string device = "auto";
};

absl::StatusOr<nlohmann::ordered_json> MeasureFormats(const FormatOptions& options);

}  // namespace scenecast::bench
