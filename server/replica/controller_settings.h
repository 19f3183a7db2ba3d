// A shot's controller and its inputs, checked. controller.proto says what they mean.
#pragma once

#include <optional>

#include <absl/status/statusor.h>
#include <glm/gtc/quaternion.hpp>

namespace scenecast::v1 {
class CameraInput;
class Controller;
class ControllerPose;
}  // namespace scenecast::v1

namespace scenecast::scene {

struct ControllerPose {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  double distance = 1;

  bool operator==(const ControllerPose&) const = default;
};

// Angles are radians.
struct ControllerSettings {
  enum class Mode { kOrbit, kFly, kFollow, kGlobe };

  Mode mode = Mode::kOrbit;
  std::optional<glm::dvec3> target;
  std::string node;
  bool turn_with_node = false;
  double radius = 0;
  std::optional<double> distance;
  std::optional<double> min_distance;
  std::optional<double> max_distance;
  double min_pitch = 0;
  double max_pitch = 0;
  double turn_speed = 1;
  double pan_speed = 1;
  double zoom_speed = 1;
  double move_speed = 5;
  double inertia_seconds = 0;
  bool lock_roll = true;
  std::optional<ControllerPose> start;
};

// Its fields have been checked.
ControllerPose ToControllerPose(const v1::ControllerPose& message);
absl::StatusOr<ControllerSettings> CompileController(const v1::Controller& message);

// Inputs, summed.
struct Gesture {
  struct Flight {
    glm::dvec3 target{0};
    std::optional<double> distance;
    std::optional<glm::dquat> rotation;
    double seconds = 1;
  };

  // Turn, pan, and then zoom and roll.
  glm::dmat3x2 amounts{0};
  glm::dvec2 cursor{0.5};
  std::optional<glm::dvec3> move;
  std::optional<Flight> flight;

  // It changes nothing if the input is refused.
  absl::Status Add(const v1::CameraInput& input, const ControllerSettings& settings);
};

}  // namespace scenecast::scene
