// The particle kernels, written plainly for one particle at a time. Tests check the vector code
// against them, and the benchmark times it against them.
#pragma once

#include "server/sim/sprites.h"

namespace scenecast::test {

size_t MovePlainly(const sim::Motion& motion, const sim::ParticlePool& pool);
void MakeSpritesPlainly(const sim::Emitter& emitter, sim::SpriteCloud& cloud);

}  // namespace scenecast::test
