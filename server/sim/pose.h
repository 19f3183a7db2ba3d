// A node's transform within its parent.
#pragma once

#include <glm/gtc/quaternion.hpp>

namespace scenecast::sim {

struct Pose {
  glm::dvec3 position{0};
  // Of unit length.
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};

  glm::dmat4 matrix() const {
    glm::dmat4 matrix = glm::mat4_cast(rotation);
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = glm::dvec4(position, 1);
    return matrix;
  }

  // It leaves out any shear, and takes a mirroring to be along X.
  static Pose Nearest(const glm::dmat4& matrix) {
    glm::dmat3 axes(matrix);
    Pose pose{.position = matrix[3],
              .scale = {glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])}};
    if (glm::determinant(axes) < 0) pose.scale.x = -pose.scale.x;
    for (int axis = 0; axis < 3; ++axis)
      axes[axis] = pose.scale[axis] != 0 ? axes[axis] / pose.scale[axis] : glm::dmat3(1)[axis];
    pose.rotation = glm::normalize(glm::quat_cast(axes));
    return pose;
  }

  bool operator==(const Pose&) const = default;
};

}  // namespace scenecast::sim
