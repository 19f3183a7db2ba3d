// Collides the particles of one emitter with obstacles, for one step.
#pragma once

#include <array>

#include "server/sim/emitter_rules.h"
#include "server/sim/obstacles.h"
#include "server/sim/particle_event.h"

namespace scenecast::sim {

// Rules out most particles with three lookups. The space around them is cut into slabs along each
// axis, and each slab has a bit for each group of obstacles that reaches into it. A particle whose
// three slabs share no bit hits nothing. It only saves time: no result depends on it.
struct CollisionFilter {
  static constexpr int kSlabs = 512;

  // In the pool's space. It knows nothing of a step whose middle is outside the slabs, or that is
  // longer than `longest_step` along an axis.
  glm::vec3 low{0};
  glm::vec3 slabs_per_metre{0};
  glm::vec3 longest_step{-1};
  std::array<std::array<uint32_t, kSlabs>, 3> groups{};
  // The same with a bit for each obstacle, in this many words. There are none for too many
  // obstacles.
  std::vector<uint64_t> members;
  size_t words = 0;

  size_t FirstWord(size_t axis, size_t slab) const { return (axis * kSlabs + slab) * words; }
  uint64_t MembersIn(const glm::ivec3& slab, size_t word) const {
    return members[FirstWord(0, slab.x) + word] & members[FirstWord(1, slab.y) + word] &
           members[FirstWord(2, slab.z) + word];
  }
};

class ParticleCollider {
 public:
  struct Setting {
    const Collision& rules;
    const Obstacles& obstacles;
    const ParticlePool& pool;
    glm::dvec3 origin{0};
    float scale = 1;
    // The emitter's seconds in which the obstacles make their moves, or 0 if they have made them.
    double moving_seconds = 0;
    // May be null.
    ParticleListener* listener = nullptr;
  };

  ParticleCollider(const Setting& setting, const Motion& motion);

  const CollisionFilter& filter() const { return filter_; }
  // For a particle that the pool has moved freely for `seconds`, from `position` and `velocity`.
  // Returns whether it dies.
  bool Collide(size_t index, const glm::vec3& position, const glm::vec3& velocity,
               float seconds) const;

 private:
  void BuildFilter(const Motion& motion);
  std::optional<Obstacles::Impact> Cast(const Obstacles::Path& path) const;
  void Report(size_t index, const Obstacles::Impact& impact, const glm::dvec3& velocity,
              double seconds_left) const;

  const Setting setting_;
  CollisionFilter filter_;
  std::vector<Obstacles::Candidate> candidates_;
};

// After obstacles have changed. Stuck particles move with them, and the others that rested on one
// are set free.
void FollowObstacles(const Collision& rules, const Obstacles& obstacles, const ParticlePool& pool,
                     const glm::dvec3& origin);

}  // namespace scenecast::sim
