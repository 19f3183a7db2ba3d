#include "server/replica/controller_settings.h"

#include "scenecast/v1/controller.pb.h"
#include "server/components/node/placement.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using Mode = ControllerSettings::Mode;

Gesture::Flight FlightOf(const v1::FlyTo& fly) {
  // From the content to the camera, in the order of Side.
  constexpr std::array<glm::dvec3, 7> kSides = {
      {{0, 0, 1}, {0, 0, -1}, {-1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {1, 1, 1}}};
  Gesture::Flight flight{.seconds = FIELD_OR(fly, seconds, 1), .home = fly.home()};
  if (fly.has_target()) flight.target = ToGlm(fly.target());
  if (fly.has_distance()) flight.distance = fly.distance();
  if (fly.has_radius()) flight.radius = fly.radius();
  if (fly.has_rotation()) flight.rotation = ToRotation(fly.rotation());
  flight.upright = fly.side() != v1::SIDE_UNSPECIFIED;
  if (flight.upright) flight.rotation = FacingRotation(-kSides.at(fly.side() - 1));
  return flight;
}

absl::Status CheckTogether(const v1::Controller& message, const ControllerSettings& settings) {
  const bool follows = settings.mode == Mode::kFollow;
  const bool globe = settings.mode == Mode::kGlobe;
  const std::tuple<bool, const char*, const char*> faults[] = {
      {follows == message.node().empty(), "node", "must be given to follow, and for no other mode"},
      {!follows && message.turn_with_node(), "turn_with_node", "is set; it needs a node to follow"},
      {globe != message.has_radius(), "radius", "must be given for a globe, and for no other mode"},
      {globe && !settings.lock_roll, "lock_roll", "is false; on a globe the horizon stays level"},
      {settings.min_pitch > settings.max_pitch, "min_pitch_degrees",
       "must not be above max_pitch_degrees"},
      {settings.min_distance.value_or(0) > settings.max_distance.value_or(HUGE_VAL), "min_distance",
       "must not be above max_distance"},
      {glm::any(glm::greaterThan(settings.target_limits.min, settings.target_limits.max)),
       "min_target", "must not be above max_target"},
      {globe && (message.has_min_target() || message.has_max_target() || settings.within_content ||
                 settings.yaw),
       "mode", "is globe, which takes no limits on its target or its yaw"},
      {message.has_min_yaw_degrees() != message.has_max_yaw_degrees() ||
           message.min_yaw_degrees() > message.max_yaw_degrees(),
       "min_yaw_degrees", "must be given with max_yaw_degrees, and not be above it"},
      {settings.yaw && !settings.lock_roll, "lock_roll",
       "is false; limits on the yaw need a level horizon"}};
  for (const auto& [fault, field, problem] : faults) {
    if (fault) return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
  }
  return absl::OkStatus();
}

}  // namespace

ControllerPose ToControllerPose(const v1::ControllerPose& message) {
  ControllerPose pose{.position = ToGlm(message.position()), .distance = message.distance()};
  if (message.has_rotation()) pose.rotation = ToRotation(message.rotation());
  return pose;
}

absl::StatusOr<ControllerSettings> CompileController(const v1::Controller& message) {
  Mode mode = message.node().empty() ? Mode::kOrbit : Mode::kFollow;
  if (message.mode() != v1::CONTROLLER_MODE_UNSPECIFIED)
    mode = static_cast<Mode>(message.mode() - 1);
  ControllerSettings settings{.mode = mode,
                              .node = message.node(),
                              .turn_with_node = message.turn_with_node(),
                              .radius = message.radius(),
                              .min_pitch = glm::radians(FIELD_OR(message, min_pitch_degrees, -90)),
                              .max_pitch = glm::radians(FIELD_OR(message, max_pitch_degrees,
                                                                 mode == Mode::kGlobe ? -5 : 90)),
                              .turn_speed = FIELD_OR(message, turn_speed, 1),
                              .pan_speed = FIELD_OR(message, pan_speed, 1),
                              .zoom_speed = FIELD_OR(message, zoom_speed, 1),
                              .move_speed = FIELD_OR(message, move_speed, 5),
                              .inertia_seconds = message.inertia_seconds(),
                              .lock_roll = FIELD_OR(message, lock_roll, true)};
  if (message.has_target()) settings.target = ToGlm(message.target());
  if (message.has_distance()) settings.distance = message.distance();
  if (message.has_min_distance()) settings.min_distance = message.min_distance();
  if (message.has_max_distance()) settings.max_distance = message.max_distance();
  if (message.has_start()) settings.start = ToControllerPose(message.start());
  if (message.has_min_target()) settings.target_limits.min = ToGlm(message.min_target());
  if (message.has_max_target()) settings.target_limits.max = ToGlm(message.max_target());
  settings.within_content = message.within_content();
  if (message.has_min_yaw_degrees())
    settings.yaw = glm::radians(glm::dvec2(message.min_yaw_degrees(), message.max_yaw_degrees()));
  if (message.has_home_after_seconds()) settings.home_after_seconds = message.home_after_seconds();
  RETURN_IF_ERROR(CheckTogether(message, settings));
  return settings;
}

absl::Status Gesture::Add(const v1::CameraInput& input, const ControllerSettings& settings) {
  RETURN_IF_ERROR(CheckFields(input));
  if (input.roll_degrees() != 0 && settings.lock_roll)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "roll_degrees",
                            "is set; the controller locks its roll");
  if (const v1::FlyTo& fly = input.fly_to();
      input.has_fly_to() && !fly.has_target() && fly.side() == v1::SIDE_UNSPECIFIED && !fly.home())
    return Required("fly_to.target");
  if (input.has_turn())
    turn_about = input.has_turn_about() ? std::optional(ToGlm(input.turn_about())) : std::nullopt;
  amounts += glm::dmat3x2(ToGlm(input.turn()) * settings.turn_speed,
                          ToGlm(input.pan()) * settings.pan_speed,
                          {input.zoom() * settings.zoom_speed, glm::radians(input.roll_degrees())});
  if (input.zoom() != 0) cursor = input.has_cursor() ? ToGlm(input.cursor()) : glm::dvec2(0.5);
  if (input.has_move()) move = ToGlm(input.move());
  flight.reset();
  if (input.has_fly_to()) flight = FlightOf(input.fly_to());
  return absl::OkStatus();
}

}  // namespace scenecast::scene
