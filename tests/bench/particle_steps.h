// What collisions and storage add to a scene's step of particles.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureParticleSteps(int particles, int ticks);

}  // namespace scenecast::bench
