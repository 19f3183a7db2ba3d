// The core of a node: its parent, its transform and whether it shows.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "server/scene/record.h"

namespace scenecast::v1 {
class Node;
}

namespace scenecast::scene {

struct Placement : Part {
  // Empty for a root.
  std::string parent;
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};
  bool visible = true;

  glm::dmat4 parent_from_node() const;
};

absl::StatusOr<Placement> CompilePlacement(const v1::Node& node);

// The rotation that points -Z along `direction`, which is not zero, with +Y as near to up as it can
// be. Straight down has -Z at the top of the picture, and straight up has +Z there.
glm::dquat FacingRotation(const glm::dvec3& direction);

// Replaces the node's look_at, if it has one, with the rotation that it stands for.
absl::Status ResolveLookAt(v1::Node& node);

}  // namespace scenecast::scene
