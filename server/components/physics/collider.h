// The collider and body components.
#pragma once

#include "server/model/record.h"
#include "server/physics/settings.h"
#include "server/sim/pose.h"

namespace scenecast::v1 {
class Body;
class Collider;
class Volume;
}  // namespace scenecast::v1

namespace scenecast::scene {

inline constexpr Quantity kColliders{&Limits::max_colliders, "colliders in the scene", 2000,
                                     5'000'000};
inline constexpr Quantity kColliderTriangles{&Limits::max_collider_triangles,
                                             "triangles in the scene's mesh colliders", 60};
inline constexpr Quantity kDynamicBodies{&Limits::max_bodies, "dynamic bodies in the scene"};

// As in physics.proto.
struct Collider : Component {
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
  void AddAmounts(const Record& record, Amounts& amounts) const override;
  absl::Status CheckNode(const Record& node) const override;
};

struct Body : Component {
  bool kinematic = false;
  // Set for a dynamic one or a character.
  std::optional<physics::Dynamics> dynamics;
  glm::dvec3 velocity{0};
  // In radians a second.
  glm::dvec3 spin{0};
  bool grabbable = false;
  bool compound = false;

  void AddAmounts(const Record& record, Amounts& amounts) const override;
  absl::Status CheckNode(const Record& node) const override;
};

absl::StatusOr<Collider> CompileCollider(const v1::Collider& message);
absl::StatusOr<Body> CompileBody(const v1::Body& message);
absl::StatusOr<physics::Shape> CompileVolume(const v1::Volume& volume);

bool IsDynamic(const Record& node);
// Whether it is anything to the physics: it has a collider, or is a compound body with none.
bool IsSolid(const Record& node);
// The ID of the compound body above it that its collider is a part of, or else empty.
std::string CompoundAbove(const Finder& find, const Record& node);
// Whether the clock moves it within its parent.
bool MovesInParent(const Record& node, const Record& parent);

// A collider at its size in the world.
struct Solid {
  physics::Shape shape;
  // Free of the node's scale.
  physics::Frame node_from_shape;

  bool operator==(const Solid&) const = default;
};

// For a node that has a collider. Null if that is no hull and no shell.
absl::StatusOr<std::shared_ptr<const physics::Mesh>> MeshOfCollider(const Record& node,
                                                                    assets::AssetCache& cache);
// For a node that has a collider, and this scale in the world. An error names the field.
absl::StatusOr<Solid> SolidOf(const Record& node, const glm::dvec3& scale,
                              assets::AssetCache& cache);

}  // namespace scenecast::scene
