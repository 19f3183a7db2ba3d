// A scene's physics settings.
#pragma once

#include <glm/vec3.hpp>

#include "server/model/up_axis.h"

namespace scenecast::v1 {
class Physics;
}

namespace scenecast::scene {

// Both are as in physics.proto.
struct Grabbing {
  enum class Mode { kFloor = 1, kCamera, kNone };

  Mode mode = Mode::kFloor;
  double lift = 0;
  double stiffness = 0;
  double max_speed = 0;
  double tap_speed = 0;
  bool anyone = false;
};

struct PhysicsSettings {
  glm::dvec3 gravity{0};
  double max_fall = 0;
  Grabbing grab;
  UpAxis up{};
  glm::dvec3 wind{0};
  double gusts = 0;
};

PhysicsSettings CompilePhysicsSettings(const v1::Physics& message, UpAxis up);

}  // namespace scenecast::scene
