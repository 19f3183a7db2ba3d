#include "server/batch/sprite_budget.h"

namespace scenecast::batch {

SpriteBudget::SpriteBudget(const ItemStore& store, const Gathered& gathered, const CullView& view)
    : view_(view),
      camera_from_world_(glm::mat3_cast(glm::conjugate(view.viewpoint.rotation))),
      room_(view.particle_overdraw) {
  const scene::Camera& lens = view.viewpoint.lens;
  least_extent_ = 2.0 * lens.HalfExtentAt(0, view.size);
  extent_ = glm::vec2(2.0 * lens.HalfExtentAt(1, view.size)) - least_extent_;
  std::array<double, kRanks> areas{};
  for (size_t i = 0; !store.clouds().empty() && i < gathered.blended.size(); ++i) {
    const auto cloud = store.clouds().find(gathered.blended[i].item.slot);
    if (cloud == store.clouds().end()) continue;
    const scene::EmitterView& emitter = *cloud->second.emitter;
    for (const sim::Sprite& sprite : emitter.cloud->sprites)
      areas.at(sprite.rank()) += AreaOf(emitter.origin, sprite);
  }
  for (; last_rank_ < kRanks && areas.at(last_rank_) <= room_; ++last_rank_)
    room_ -= areas.at(last_rank_);
}

bool SpriteBudget::Keeps(const glm::dvec3& origin, const sim::Sprite& sprite) {
  if (sprite.rank() != last_rank_) return sprite.rank() < last_rank_;
  room_ -= AreaOf(origin, sprite);
  return room_ >= 0;
}

float SpriteBudget::AreaOf(const glm::dvec3& origin, const sim::Sprite& sprite) const {
  const glm::vec3 place =
      camera_from_world_ * (glm::vec3(origin - view_.viewpoint.position) + sprite.position);
  const float reach = (sprite.width + sprite.height) / 2;
  const glm::vec2 outside =
      glm::abs(glm::vec2(place)) - reach - (least_extent_ + extent_ * (reach - place.z)) / 2.0F;
  if (outside.x > 0 || outside.y > 0 || place.z > reach) return 0;
  const glm::vec2 seen = least_extent_ + extent_ * std::max(-place.z, 1e-6F);
  // It may be turned either way.
  const float longest = glm::length(seen);
  return std::min(
      1.0F, std::min(sprite.width, longest) / seen.x * std::min(sprite.height, longest) / seen.y);
}

}  // namespace scenecast::batch
