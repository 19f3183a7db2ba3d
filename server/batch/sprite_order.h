// Puts the sprites of an emitter in the order that one camera needs.
#pragma once

#include <span>

#include <hwy/contrib/sort/vqsort.h>

#include "server/replica/shot.h"
#include "server/simulation/particles/particle_view.h"

namespace scenecast::batch {

class SpriteOrder {
 public:
  // From far to near, unless their light adds up and so needs no order. Each has a sprite's index
  // in its low 32 bits. They last until the next call.
  std::span<const uint64_t> Of(const scene::EmitterView& emitter,
                               const scene::Viewpoint& viewpoint);

 private:
  std::optional<hwy::Sorter> sorter_;
  std::vector<uint64_t> keys_;
};

}  // namespace scenecast::batch
