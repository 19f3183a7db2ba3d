#include "server/components/physics/joint.h"

#include "scenecast/v1/joint.pb.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

using physics::JointSettings;

absl::Status CheckOrder(const char* low_field, double low, const char* high_name, double high) {
  if (low <= high) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, low_field,
                          fmt::format("is {}; it must be at most {}, {}", low, high_name, high));
}

// `unit` is that of the message, in radians or metres.
JointSettings::Motor MotorOf(const v1::JointMotor& message, double unit, double speed_to_target) {
  JointSettings::Motor motor{message.speed() * unit, std::nullopt,
                             FIELD_OR(message, max_force, 1000)};
  if (!message.has_target()) return motor;
  motor.target = message.target() * unit;
  motor.speed = std::abs(FIELD_OR(message, speed, speed_to_target)) * unit;
  return motor;
}

absl::Status TakeHinge(const v1::HingeJoint& hinge, PhysicsJoint& joint) {
  JointSettings& settings = joint.settings = {.kind = JointSettings::Kind::kHinge, .max_swing = 0};
  if (hinge.has_axis()) joint.axis = Normalized(ToGlm(hinge.axis()));
  if (hinge.has_motor()) settings.motor = MotorOf(hinge.motor(), glm::radians(1.0), 360);
  if (!hinge.has_min_degrees() && !hinge.has_max_degrees()) return absl::OkStatus();
  const double min = FIELD_OR(hinge, min_degrees, -180);
  const double max = FIELD_OR(hinge, max_degrees, 180);
  settings.min = glm::radians(min);
  settings.max = glm::radians(max);
  return CheckOrder("hinge.min_degrees", min, "max_degrees", max);
}

absl::Status TakeSlider(const v1::SliderJoint& slider, PhysicsJoint& joint) {
  JointSettings& settings =
      joint.settings = {JointSettings::Kind::kSlider, FIELD_OR(slider, min, -HUGE_VAL),
                        FIELD_OR(slider, max, HUGE_VAL)};
  if (slider.has_axis()) joint.axis = Normalized(ToGlm(slider.axis()));
  if (slider.has_motor()) settings.motor = MotorOf(slider.motor(), 1, 1);
  return CheckOrder("slider.min", settings.min, "max", settings.max);
}

void TakeBall(const v1::BallJoint& ball, PhysicsJoint& joint) {
  const double twist = glm::radians(FIELD_OR(ball, max_twist_degrees, HUGE_VAL));
  joint.settings = {JointSettings::Kind::kBall, -twist, twist,
                    glm::radians(FIELD_OR(ball, max_swing_degrees, HUGE_VAL))};
  if (ball.has_axis()) joint.axis = Normalized(ToGlm(ball.axis()));
}

absl::Status TakeSpring(const v1::SpringJoint& spring, PhysicsJoint& joint) {
  joint.settings = {.kind = JointSettings::Kind::kSpring,
                    .min = FIELD_OR(spring, min_length, -HUGE_VAL),
                    .max = FIELD_OR(spring, max_length, HUGE_VAL),
                    .stiffness = FIELD_OR(spring, stiffness, 100),
                    .damping = FIELD_OR(spring, damping, 1)};
  if (spring.has_to_anchor()) joint.to_anchor = ToGlm(spring.to_anchor());
  if (spring.has_length()) joint.length = spring.length();
  return CheckOrder("spring.min_length", joint.settings.min, "max_length", joint.settings.max);
}

}  // namespace

absl::StatusOr<PhysicsJoint> CompileJoint(const v1::PhysicsJoint& message) {
  if (message.kind_case() == v1::PhysicsJoint::KIND_NOT_SET)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "kind",
                            "is missing; give one of hinge, slider, ball, fixed and spring");
  PhysicsJoint joint;
  if (message.has_hinge()) RETURN_IF_ERROR(TakeHinge(message.hinge(), joint));
  if (message.has_slider()) RETURN_IF_ERROR(TakeSlider(message.slider(), joint));
  if (message.has_ball()) TakeBall(message.ball(), joint);
  if (message.has_spring()) RETURN_IF_ERROR(TakeSpring(message.spring(), joint));
  joint.settings.collide = FIELD_OR(message, collide, message.has_spring());
  joint.to = message.to();
  joint.anchor = ToGlm(message.anchor());
  return joint;
}

}  // namespace scenecast::scene
