// What a node's joint comes to, with the nodes of its two bodies.
#pragma once

#include "server/components/physics/joint.h"

namespace scenecast::scene {

// Its frames are in metres. Each is in the frame of a body's node, and its X is the joint's axis.
struct JointDesign {
  physics::JointSettings settings;
  std::string body;
  // Empty for the world.
  std::string other;
  bool other_is_kinematic = false;
  physics::Frame on_body;
  // With both bodies at their written poses.
  physics::Frame written_on_other;
  // Of a spring. Each defaults to what it is assembled with.
  std::optional<glm::dvec3> far_end;
  std::optional<double> length;
  // The joint's node, the one that it names, and the ancestors of both.
  std::vector<std::string> depends_on;
};

// For a node that has a joint. `find` gives records as they were written.
absl::StatusOr<JointDesign> DesignJoint(const std::string& id, const Finder& find);

}  // namespace scenecast::scene
