// A step of very many particles, in vectors and plainly.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct ParticleOptions {
  int particles = 1'000'000;
  // Of the scenes, which have a tenth of those particles.
  int ticks = 4500;
};

// docs/internals/performance.md defines the figures.
absl::StatusOr<nlohmann::ordered_json> MeasureParticles(const ParticleOptions& options);

}  // namespace scenecast::bench
