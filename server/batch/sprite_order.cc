#include "server/batch/sprite_order.h"

#include <bit>
#include <numeric>

#include "server/components/particles/emitter_design.h"

namespace scenecast::batch {

std::span<const uint64_t> SpriteOrder::Of(const scene::EmitterView& emitter,
                                          const scene::Viewpoint& viewpoint) {
  const std::vector<sim::Sprite>& sprites = emitter.cloud->sprites;
  keys_.resize(sprites.size());
  std::iota(keys_.begin(), keys_.end(), 0);
  if (emitter.design->surface->blend_mode == assets::BlendMode::kAdditive) return keys_;
  const glm::vec3 forward = viewpoint.rotation * glm::dvec3(0, 0, -1);
  for (size_t i = 0; i < sprites.size(); ++i) {
    // From the emitter's origin, where floats are finest. This mapping makes their bits fall as
    // they rise.
    const auto bits = std::bit_cast<uint32_t>(glm::dot(sprites[i].position, forward));
    keys_[i] |= uint64_t{bits >> 31 != 0 ? bits : ~bits & 0x7fffffff} << 32;
  }
  if (!sorter_) sorter_.emplace();
  (*sorter_)(keys_.data(), keys_.size(), hwy::SortAscending());
  return keys_;
}

}  // namespace scenecast::batch
