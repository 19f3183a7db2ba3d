// Stepping many bodies in a scene, beside the same bodies in Bullet alone.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct PhysicsOptions {
  int bodies = 1000;
  int ticks = 300;
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasurePhysics(const PhysicsOptions& options);

}  // namespace scenecast::bench
