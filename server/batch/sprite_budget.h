// Holds the area that a frame's particles cover to a limit, since each pixel of each takes time.
#pragma once

#include "server/batch/gather.h"
#include "server/sim/sprites.h"

namespace scenecast::batch {

// Over the limit, it keeps those of the lowest ranks, so the same ones stay from frame to frame.
class SpriteBudget {
 public:
  SpriteBudget(const ItemStore& store, const Gathered& gathered, const CullView& view);

  bool thins() const { return last_rank_ < kRanks; }
  // Ask it once for each sprite. `origin` is their emitter's.
  bool Keeps(const glm::dvec3& origin, const sim::Sprite& sprite);

 private:
  static constexpr uint32_t kRanks = 256;

  // About what share of the picture it covers.
  float AreaOf(const glm::dvec3& origin, const sim::Sprite& sprite) const;

  const CullView& view_;
  const glm::mat3 camera_from_world_{};
  // Of the picture, a metre away.
  glm::vec2 extent_{};
  // What an orthographic camera sees at any depth. It has none of the above.
  glm::vec2 least_extent_{0};
  // Those of this rank are kept while there is room.
  uint32_t last_rank_ = 0;
  double room_;
};

}  // namespace scenecast::batch
