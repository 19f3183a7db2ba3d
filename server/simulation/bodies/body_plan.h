// What a commit does to a scene's colliders and joints, worked out while it can still fail.
#pragma once

#include <map>

#include "server/simulation/bodies/body_design.h"
#include "server/simulation/bodies/joint_set.h"

namespace scenecast::v1 {
class CommitRequest;
class Push;
}  // namespace scenecast::v1

namespace scenecast::scene {

class BodyWorld;

// Carrying it out cannot fail.
struct BodyPlan {
  // Nothing for a node that is not solid now.
  std::map<std::string, std::optional<BodyDesign>> nodes;
  std::map<std::string, JointChange> joints;
  std::vector<const v1::Push*> pushes;
  bool new_settings = false;
  // Every body goes back to its written pose.
  bool resets = false;

  bool empty() const {
    return nodes.empty() && joints.empty() && pushes.empty() && !new_settings && !resets;
  }
};

// `world` is as the commits before this one left it. The plan points into `request`.
absl::StatusOr<BodyPlan> PlanBodies(const v1::CommitRequest& request,
                                    const Transaction& transaction, const BodyWorld& world,
                                    assets::AssetCache& cache);

}  // namespace scenecast::scene
