// A step of very many particles, in vectors and plainly.
#pragma once

#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct ParticleOptions {
  int particles = 1'000'000;
};

// docs/internals/performance.md defines the figures.
nlohmann::ordered_json MeasureParticles(const ParticleOptions& options);

}  // namespace scenecast::bench
