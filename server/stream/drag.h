// Turns the path of a pointer that holds a body into targets, and at the end into a throw or a tap.
#pragma once

#include <deque>

#include "server/components/physics/physics_settings.h"
#include "server/replica/pick_ray.h"

namespace scenecast::stream {

// Times are seconds on the viewer's clock. `place` is the pointer's, in heights of the picture.
class Drag {
 public:
  // `point` is what `line` met.
  Drag(const scene::Grabbing& grab_settings, const glm::dvec3& up, const scene::PickRay& line,
       const glm::dvec3& point, const glm::dvec2& place, double seconds);

  void Move(const scene::PickRay& line, const glm::dvec2& place, double seconds);
  // For the point that was grabbed.
  glm::dvec3 target() const { return path_.back().second + lift_; }
  // What the body has if it is let go at the last move.
  glm::dvec3 Velocity() const;

 private:
  scene::Grabbing grab_settings_;
  glm::dvec3 point_;
  // Of the plane through it.
  glm::dvec3 normal_;
  glm::dvec3 lift_;
  double reach_;
  glm::dvec2 first_place_;
  double began_;
  bool strayed_ = false;
  // Its recent end, with the times.
  std::deque<std::pair<double, glm::dvec3>> path_;
};

}  // namespace scenecast::stream
