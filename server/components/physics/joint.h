// The joint component.
#pragma once

#include "server/model/record.h"
#include "server/physics/joints/joint_settings.h"

namespace scenecast::v1 {
class PhysicsJoint;
}

namespace scenecast::scene {

inline constexpr Quantity kJoints{&Limits::max_joints, "joints in the scene", 3000};

// As in joint.proto.
struct PhysicsJoint : Component {
  // Without a spring's length.
  physics::JointSettings settings;
  // Empty for the world.
  std::string to;
  glm::dvec3 anchor{0};
  glm::dvec3 axis{0, 1, 0};
  // Of a spring.
  std::optional<glm::dvec3> to_anchor;
  std::optional<double> length;

  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kJoints, 1);
  }
};

absl::StatusOr<PhysicsJoint> CompileJoint(const v1::PhysicsJoint& message);

}  // namespace scenecast::scene
