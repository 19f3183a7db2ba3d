// The particle kernels, written plainly for one particle at a time. Tests check the vector code
// against them, and the benchmark times it against them.
#pragma once

#include "server/sim/particle_kernels.h"

namespace scenecast::test {

size_t MovePlainly(const sim::Motion& motion, const sim::ParticlePool& pool);
void PaintPlainly(const sim::Appearance& appearance, const sim::ParticlePool& pool);

}  // namespace scenecast::test
