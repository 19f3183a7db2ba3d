// What a commit does to a scene's colliders, worked out while it can still fail.
#pragma once

#include <map>

#include "server/components/physics/collider.h"

namespace scenecast::v1 {
class CommitRequest;
class Push;
}  // namespace scenecast::v1

namespace scenecast::scene {

class BodyWorld;
class Transaction;

// What follows from a node and its ancestors, but for where it is.
struct BodyDesign {
  // Without its carrier.
  physics::Settings settings;
  physics::Frame node_from_shape;
  glm::dvec3 scale{1};
  // From its parent up.
  std::vector<std::string> ancestors;
  // The nearest of them that is a dynamic body, unless it is one itself.
  std::string carrier;
};

// Carrying it out cannot fail.
struct BodyPlan {
  // Nothing for a node that has no collider now.
  std::map<std::string, std::optional<BodyDesign>> nodes;
  std::vector<const v1::Push*> pushes;
  bool new_settings = false;
  // Every body goes back to its written pose.
  bool resets = false;

  bool empty() const { return nodes.empty() && pushes.empty() && !new_settings && !resets; }
};

// `world` is as the commits before this one left it. The plan points into `request`.
absl::StatusOr<BodyPlan> PlanBodies(const v1::CommitRequest& request,
                                    const Transaction& transaction, const BodyWorld& world,
                                    assets::AssetCache& cache);

}  // namespace scenecast::scene
