#include "server/scene/placement.h"

#include "scenecast/v1/scene.pb.h"
#include "server/scene/values.h"
#include "wire/errors.h"

namespace scenecast::scene {

glm::dmat4 Placement::parent_from_node() const {
  glm::dmat4 matrix = glm::mat4_cast(rotation);
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
  matrix[3] = glm::dvec4(position, 1);
  return matrix;
}

absl::StatusOr<Placement> CompilePlacement(const v1::Node& node) {
  Placement placement;
  placement.parent = node.parent();
  placement.position = ToGlm(node.position());
  if (node.has_rotation()) placement.rotation = ToGlm(node.rotation());
  if (node.has_scale()) placement.scale = ToGlm(node.scale());
  placement.visible = !node.has_visible() || node.visible();
  return placement;
}

glm::dquat FacingRotation(const glm::dvec3& direction) {
  const double level = std::hypot(direction.x, direction.z);
  const double yaw = level == 0 ? 0 : std::atan2(-direction.x, -direction.z);
  const double pitch = std::atan2(direction.y, level);
  return glm::angleAxis(yaw, glm::dvec3(0, 1, 0)) * glm::angleAxis(pitch, glm::dvec3(1, 0, 0));
}

absl::Status ResolveLookAt(v1::Node& node) {
  if (!node.has_look_at()) return absl::OkStatus();
  const glm::dvec3 direction = ToGlm(node.look_at()) - ToGlm(node.position());
  if (direction == glm::dvec3(0)) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "look_at",
                            "equals the position; it must be some other point");
  }
  const glm::dquat facing = FacingRotation(direction);
  v1::Quat& rotation = *node.mutable_rotation();
  // Adding zero turns -0 into 0, which reads better in a scene file.
  rotation.set_x(facing.x + 0.0);
  rotation.set_y(facing.y + 0.0);
  rotation.set_z(facing.z + 0.0);
  rotation.set_w(facing.w + 0.0);
  node.clear_look_at();
  return absl::OkStatus();
}

}  // namespace scenecast::scene
