// Steps a cloth, by position-based dynamics in small substeps.
#pragma once

#include <functional>

#include "server/physics/cloth/cloth_state.h"
#include "server/physics/shape.h"

namespace scenecast::physics {

// As in cloth.proto.
struct Fabric {
  double density = 0.2;
  double stiffness = 0.1;
  double damping = 0.5;
  std::optional<double> thickness;
  double friction = 0.5;
};

struct ClothSurroundings {
  glm::dvec3 gravity{0};
  glm::dvec3 wind{0};
  double gusts = 0;
  // The time at the end of the step, and its length.
  double now = 0;
  double seconds = 0;
  // A cloth that has got this far from where it started stops, and sleeps.
  double max_fall = 0;
  // At least the colliders that reach into a box, in an order that is the same in every run.
  std::function<std::vector<MovingCollider>(const glm::dvec3& low, const glm::dvec3& high)> find;
};

// A cloth with more colliders than this near its mean particle is held still, and so is one with
// more faces of meshes.
inline constexpr size_t kMostCollidersAtAParticle = 16;
inline constexpr size_t kMostFacesAtAParticle = 128;
// So many faces take as long as a collider.
inline constexpr size_t kFacesInAUnitOfWork = 8;
inline constexpr size_t kMostWorkOfAParticle =
    2 + kMostCollidersAtAParticle + kMostFacesAtAParticle / kFacesInAUnitOfWork;

struct ClothStep {
  // Nothing if the cloth has not changed.
  std::optional<ClothState> state;
  // Its particles, and one more for each collider or few faces near each of them.
  uint64_t work = 0;
  // By too many colliders or faces.
  bool held = false;
};

// The pins go to where the state's node is. One that sleeps wakes if a collider moves near it.
ClothStep StepCloth(const ClothMesh& mesh, const Fabric& fabric, const ClothState& state,
                    const ClothSurroundings& around);

}  // namespace scenecast::physics
