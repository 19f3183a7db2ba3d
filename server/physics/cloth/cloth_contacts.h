// Keeps the particles of a cloth out of the colliders near it, for one tick.
#pragma once

#include <span>
#include <vector>

#include "server/physics/shape.h"

namespace scenecast::physics {

// Points are measured from one origin near the cloth. Each is swept, so none passes through a thin
// collider. One that starts inside a collider is free until it has left.
class ClothContacts {
 public:
  // No particle moves farther than `reach` in the tick.
  ClothContacts(const glm::dvec3& origin, double thickness, double friction, double reach,
                uint64_t most_tests)
      : origin_(origin),
        thickness_(thickness),
        friction_(friction),
        reach_(reach),
        most_tests_(most_tests) {}

  // Where two squeeze the cloth, the later one wins. The collider must outlive this.
  void Add(const MovingCollider& collider, std::span<const glm::dvec3> points);
  // Of particles and colliders that may meet.
  size_t pairs() const { return pairs_; }
  // Of the faces of meshes.
  uint64_t tests() const { return tests_; }
  bool any_moves() const { return any_moves_; }

  // Corrects the particles' moves over the part of the tick between two shares of it. Those with a
  // weight of 0 are pinned. It gives up, with false, once there have been `most_tests`.
  bool Resolve(double start, double end, std::span<const glm::dvec3> from, std::span<glm::dvec3> to,
               std::span<const double> weights);

 private:
  struct Near {
    const MovingCollider* collider = nullptr;
    std::vector<uint32_t> particles;
  };

  Frame FrameAt(const MovingCollider& collider, double share) const;

  const glm::dvec3 origin_;
  const double thickness_{};
  const double friction_{};
  const double reach_{};
  const uint64_t most_tests_{};
  std::vector<Near> near_;
  size_t pairs_ = 0;
  uint64_t tests_ = 0;
  bool any_moves_ = false;
};

}  // namespace scenecast::physics
