// The collider and body components.
#pragma once

#include "server/physics/settings.h"
#include "server/scene/record.h"
#include "server/sim/pose.h"

namespace scenecast::v1 {
class Body;
class Collider;
class Volume;
}  // namespace scenecast::v1

namespace scenecast::scene {

// As in physics.proto.
struct Collider : Part {
  enum class Borrows { kNothing, kHull, kShell };

  // In the node's space.
  physics::Shape shape;
  // From the node's mesh or model, and `shape` then has no mesh.
  Borrows borrows = Borrows::kNothing;
  sim::Pose placement;
  double friction = 0.5;
  double bounciness = 0;
  bool trigger = false;
  uint32_t layer_mask = UINT32_MAX;

  bool convex() const { return borrows != Borrows::kShell && shape.convex(); }
  Footprint footprint() const override;
};

struct Body : Part {
  bool kinematic = false;
  // Set for a dynamic one or a character.
  std::optional<physics::Dynamics> dynamics;
  glm::dvec3 velocity{0};
  // In radians a second.
  glm::dvec3 spin{0};
  bool grabbable = false;

  Footprint footprint() const override { return {.bodies = dynamics ? 1U : 0U}; }
};

absl::StatusOr<Collider> CompileCollider(const v1::Collider& message);
absl::StatusOr<Body> CompileBody(const v1::Body& message);
absl::StatusOr<physics::Shape> CompileVolume(const v1::Volume& volume);

bool IsDynamic(const Record& node);
// What the node's collider and body need of its other components.
absl::Status CheckPhysics(const Record& node);

// A collider at its size in the world.
struct Solid {
  physics::Shape shape;
  // Free of the node's scale.
  physics::Frame node_from_shape;

  bool operator==(const Solid&) const = default;
};

// For a node that has a collider, and this scale in the world. An error names the field.
absl::StatusOr<Solid> SolidOf(const Record& node, const glm::dvec3& scale,
                              assets::AssetCache& cache);

}  // namespace scenecast::scene
