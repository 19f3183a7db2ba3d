// How far pictures are from those of Blender's Cycles, beside three.js.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct FidelityOptions {
  // It has Khronos's samples in gltf/, and hdr/studio_small_03_1k.hdr.
  std::string corpus;
  // Where the pictures are kept. A peer's picture that is there already is not made again.
  std::string pictures;
  uint32_t side = 320;
  int samples = 256;
  // Only the models whose name has this.
  std::string only;
  // As the server's flag.
  std::string device = "auto";
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureFidelity(const FidelityOptions& options);

}  // namespace scenecast::bench
