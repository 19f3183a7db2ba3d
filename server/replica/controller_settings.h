// A shot's controller and its inputs, checked. controller.proto says what they mean.
#pragma once

#include <optional>

#include <absl/status/statusor.h>
#include <glm/gtc/quaternion.hpp>

#include "server/assets/bounds.h"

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
  assets::Bounds target_limits{glm::dvec3(-1e12), glm::dvec3(1e12)};
  bool within_content = false;
  // The least and the most.
  std::optional<glm::dvec2> yaw;
  std::optional<double> home_after_seconds;
};

// Its fields have been checked.
ControllerPose ToControllerPose(const v1::ControllerPose& message);
absl::StatusOr<ControllerSettings> CompileController(const v1::Controller& message);

// Inputs, summed.
struct Gesture {
  struct Flight {
    std::optional<glm::dvec3> target;
    std::optional<double> distance;
    std::optional<double> radius;
    std::optional<glm::dquat> rotation;
    double seconds = 1;
    bool home = false;
    // Its rotation is in upright axes.
    bool upright = false;
  };

  // Turn, pan, and then zoom and roll.
  glm::dmat3x2 amounts{0};
  glm::dvec2 cursor{0.5};
  // Of the last turn.
  std::optional<glm::dvec3> turn_about;
  std::optional<glm::dvec3> move;
  std::optional<Flight> flight;

  // It changes nothing if the input is refused.
  absl::Status Add(const v1::CameraInput& input, const ControllerSettings& settings);
};

}  // namespace scenecast::scene
