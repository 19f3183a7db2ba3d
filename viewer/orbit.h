// A camera that circles a point, with +Y up.
#pragma once

#include <scenecast/frame.h>

namespace scenecast::viewer {

// Drags are in heights of the window, with y down.
class Orbit {
 public:
  // Takes over the camera of a still that has depth, and circles what that shows.
  explicit Orbit(const Still& still);

  void Turn(glm::dvec2 drag);
  // What is as far away as the centre follows the pointer.
  void Pan(glm::dvec2 drag);
  // Positive steps move in.
  void Zoom(double steps);

  FreeCamera camera() const;

 private:
  glm::dquat rotation() const;

  // Keeps the fog and the layers of the camera that it started from.
  Camera lens_;
  glm::dvec3 center_{0};
  double distance_ = 5;
  double yaw_ = 0;
  double pitch_ = 0;
  double fov_ = 0;
  double near_ = 0;
  double far_ = 0;
  double first_distance_ = 0;
};

}  // namespace scenecast::viewer
