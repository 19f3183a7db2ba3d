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
};

}  // namespace scenecast::sim
