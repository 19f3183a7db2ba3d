#include "server/physics/joints/joint_constraint.h"

#include <algorithm>
#include <numbers>

namespace scenecast::physics {
namespace {

// The share of an error that a step corrects.
constexpr double kCorrection = 0.2;
// In metres or radians. A larger error is corrected no faster, which would fling the bodies.
constexpr double kLargestError = 0.5;
// In metres or radians a second. A motor that is slower than this has stalled or arrived.
constexpr double kSlowestMotor = 1e-4;
// In radians a step.
constexpr double kLargestSureTurn = 0.3;
constexpr double kFullTurn = 2 * std::numbers::pi;

double CorrectionOf(double error) {
  return kCorrection * std::clamp(error, -kLargestError, kLargestError);
}

// From 1 to 0, as a step's turn grows too large for its curve to be found by repeating a guess.
double TrustIn(double turn) { return std::clamp(2 - turn / kLargestSureTurn, 0.0, 1.0); }

btVector3 SpinOf(const btSolverBody& body) {
  return body.m_angularVelocity + body.m_externalTorqueImpulse + body.getDeltaAngularVelocity();
}

btVector3 VelocityOf(const btSolverBody& body, const btVector3& arm) {
  return body.m_linearVelocity + body.m_externalForceImpulse + body.getDeltaLinearVelocity() +
         SpinOf(body).cross(arm);
}

// How far a point of a turning body ends a step from where its velocity would take it.
btVector3 CurveOf(const btVector3& arm, const btVector3& turn) {
  const double angle = turn.length();
  if (angle < 1e-9) return {0, 0, 0};
  return (arm.rotate(turn / angle, angle) - arm - turn.cross(arm)) * TrustIn(angle);
}

}  // namespace

JointConstraint::JointConstraint(const JointSettings& settings, RigidBody& first,
                                 const Frame& on_first, RigidBody& second, const Frame& on_second)
    : btTypedConstraint(D6_CONSTRAINT_TYPE, first.bullet(), second.bullet()),
      settings_(settings),
      first_(first),
      second_(second),
      on_first_(ToBullet(on_first)),
      on_second_(ToBullet(on_second)) {}

void JointConstraint::BeforeStep(double seconds) {
  seconds_ = seconds;
  // Bullet wakes a body only for a kinematic one that it touches.
  if (m_rbA.isKinematicObject() && m_rbA.isActive()) m_rbB.activate();
  if (m_rbB.isKinematicObject() && m_rbB.isActive()) m_rbA.activate();
}

// Leaving out the curves would take a seventh of a pendulum's energy in each wide swing. Finding
// them from the last step's velocities would add energy.
std::array<double, JointConstraint::kMostRows> JointConstraint::Speeds(
    const btSolverBody& first, const btSolverBody& second) const {
  const btVector3 arm1 = first_.start().getBasis() * on_first_.getOrigin();
  const btVector3 arm2 = second_.start().getBasis() * on_second_.getOrigin();
  const btVector3 curve =
      CurveOf(arm1, SpinOf(first) * seconds_) - CurveOf(arm2, SpinOf(second) * seconds_);
  std::array<double, kMostRows> speeds{};
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    double drift = row.holds == Row::Holds::kSpeed ? 0 : row.linear.dot(curve);
    if (row.holds == Row::Holds::kLength) {
      const btVector3 line = frame1_.getOrigin() - frame2_.getOrigin();
      const btVector3 step = (VelocityOf(first, arm1) - VelocityOf(second, arm2)) * seconds_;
      const btVector3 sideways = step - row.linear * row.linear.dot(step);
      drift += ((line + sideways).length() - line.length()) *
               TrustIn(std::atan2(sideways.length(), line.length()));
    }
    speeds[i] = row.speed - drift / seconds_;
  }
  return speeds;
}

std::array<btVector3, 2> JointConstraint::LeastInertia() const {
  btVector3 impulse(0, 0, 0);
  for (size_t i = 0; i < rows_.size(); ++i) impulse += rows_[i].linear * impulses[i];
  const auto least = [&](const btVector3& arm) {
    const btVector3 along = btVector3(arm).safeNormalize();
    return (btVector3(1, 1, 1) - along * along) * (impulse.length() * arm.length() * seconds_);
  };
  return {least(on_first_.getOrigin()), least(on_second_.getOrigin())};
}

JointConstraint::Measure JointConstraint::Along(const btVector3& direction) const {
  const btVector3 arm1 = first_.start().getBasis() * on_first_.getOrigin();
  const btVector3 arm2 = second_.start().getBasis() * on_second_.getOrigin();
  return {{.linear = direction,
           .angular1 = arm1.cross(direction),
           .angular2 = arm2.cross(direction),
           .holds = Row::Holds::kPoint},
          direction.dot(frame1_.getOrigin() - frame2_.getOrigin())};
}

// The direction turns with the second body, which therefore bears the force where the first is.
JointConstraint::Measure JointConstraint::AlongRail(int axis) const {
  Measure measure = Along(frame2_.getBasis().getColumn(axis));
  measure.row.angular2 += (frame1_.getOrigin() - frame2_.getOrigin()).cross(measure.row.linear);
  return measure;
}

JointConstraint::Measure JointConstraint::Length() const {
  const btVector3 line = frame1_.getOrigin() - frame2_.getOrigin();
  Measure measure = Along(btVector3(line).safeNormalize());
  measure.row.holds = Row::Holds::kLength;
  return measure;
}

// Of the first's axis from the second's, about the second's Y or Z.
JointConstraint::Measure JointConstraint::Tilt(int axis) const {
  const btVector3 about = frame2_.getBasis().getColumn(axis);
  const Measure swing = Swing();
  return {{{0, 0, 0}, about, about}, swing.value * about.dot(swing.row.angular1)};
}

JointConstraint::Measure JointConstraint::Swing() const {
  const btVector3 axis1 = frame1_.getBasis().getColumn(0);
  const btVector3 axis2 = frame2_.getBasis().getColumn(0);
  const double sine = axis2.cross(axis1).length();
  const btVector3 about =
      sine > 1e-12 ? axis2.cross(axis1) / sine : frame2_.getBasis().getColumn(1);
  return {{{0, 0, 0}, about, about}, std::atan2(sine, axis2.dot(axis1))};
}

JointConstraint::Measure JointConstraint::Twist() const {
  const btVector3 axis1 = frame1_.getBasis().getColumn(0);
  const btVector3 axis2 = frame2_.getBasis().getColumn(0);
  const btVector3 about = (axis1 + axis2) / std::max(1 + axis1.dot(axis2), 0.01);
  const btQuaternion turn = frame2_.getRotation().inverse() * frame1_.getRotation();
  // The angle wraps as far from its limits as it can.
  const double middle = std::isfinite(settings_.min) ? (settings_.min + settings_.max) / 2 : 0;
  return {{{0, 0, 0}, about, about},
          middle + std::remainder(2 * std::atan2(turn.x(), turn.w()) - middle, kFullTurn)};
}

JointConstraint::Measure JointConstraint::Turn(int axis) const {
  const btVector3 about = frame2_.getBasis().getColumn(axis);
  const btQuaternion turn = frame2_.getRotation().inverse() * frame1_.getRotation();
  return {{{0, 0, 0}, about, about}, std::copysign(2.0, turn.w()) * turn[axis]};
}

double JointConstraint::SpeedOf(const Row& row) const {
  return row.linear.dot(m_rbA.getLinearVelocity() - m_rbB.getLinearVelocity()) +
         row.angular1.dot(m_rbA.getAngularVelocity()) -
         row.angular2.dot(m_rbB.getAngularVelocity());
}

void JointConstraint::Lock(Measure measure) {
  measure.row.speed = -CorrectionOf(measure.value) / seconds_;
  rows_.push_back(measure.row);
}

// Each row lets the step go as far as its limit and no farther, so nothing overshoots.
void JointConstraint::Limit(Measure measure, double min, double max) {
  if (min == max) return Lock({measure.row, measure.value - min});
  for (const auto& [limit, inward] : {std::pair(min, 1.0), std::pair(max, -1.0)}) {
    if (!std::isfinite(limit)) continue;
    const double way = limit - measure.value;
    Row& row = rows_.emplace_back(measure.row);
    row.speed = (way * inward > 0 ? CorrectionOf(way) : way) / seconds_;
    (inward > 0 ? row.least : row.most) = 0;
  }
}

void JointConstraint::Drive(Measure measure) {
  if (!settings_.motor) return;
  const JointSettings::Motor& motor = *settings_.motor;
  Row& row = rows_.emplace_back(measure.row);
  row.most = motor.max_force * seconds_;
  row.least = -row.most;
  row.holds = Row::Holds::kSpeed;
  row.speed = motor.speed;
  if (motor.target) {
    double way = *motor.target - measure.value;
    if (settings_.kind == JointSettings::Kind::kHinge && !std::isfinite(settings_.min))
      way = std::remainder(way, kFullTurn);
    row.speed = std::clamp(kCorrection * way / seconds_, -motor.speed, motor.speed);
  }
  // However slowly it turns, it is not at rest.
  if (std::min(std::abs(row.speed), std::abs(SpeedOf(row))) > kSlowestMotor) {
    m_rbA.setDeactivationTime(0);
    m_rbB.setDeactivationTime(0);
  }
}

// The force is taken partway through the step. At its start that would keep all of a spring's
// energy, and at its end it would be stable for any stiffness. So stiffer springs take it later.
void JointConstraint::Pull(Measure measure) {
  Row& row = measure.row;
  const double inverse_mass = m_rbA.getInvMass() + m_rbB.getInvMass() +
                              row.angular1.dot(m_rbA.getInvInertiaTensorWorld() * row.angular1) +
                              row.angular2.dot(m_rbB.getInvInertiaTensorWorld() * row.angular2);
  const double lateness = std::min(settings_.stiffness * inverse_mass * seconds_ * seconds_, 1.0);
  const double resistance =
      std::max(lateness * seconds_ * settings_.stiffness + settings_.damping, 1e-30);
  row.speed = -settings_.stiffness * (measure.value - settings_.length) / resistance;
  row.holds = Row::Holds::kSpeed;
  row.softness = 1 / (resistance * seconds_);
  rows_.push_back(row);
}

void JointConstraint::getInfo1(btConstraintInfo1* info) {
  using Kind = JointSettings::Kind;
  frame1_ = first_.start() * on_first_;
  frame2_ = second_.start() * on_second_;
  rows_.clear();
  const auto along = [&](int axis) { return Along(btMatrix3x3::getIdentity()[axis]); };
  // The solver favours the later rows.
  switch (settings_.kind) {
    case Kind::kSlider:
      Drive(AlongRail(0));
      Limit(AlongRail(0), settings_.min, settings_.max);
      for (int axis = 0; axis < 3; ++axis) Lock(Turn(axis));
      for (int axis = 1; axis < 3; ++axis) Lock(AlongRail(axis));
      break;
    case Kind::kSpring:
      // One of no length has no direction at rest.
      for (int axis = 0; axis < 3 && settings_.length == 0; ++axis) Pull(along(axis));
      if (settings_.length > 0) Pull(Length());
      Limit(Length(), settings_.min, settings_.max);
      break;
    case Kind::kFixed:
      for (int axis = 0; axis < 3; ++axis) Lock(Turn(axis));
      for (int axis = 0; axis < 3; ++axis) Lock(along(axis));
      break;
    case Kind::kHinge:
    case Kind::kBall:
      Drive(Twist());
      Limit(Twist(), settings_.min, settings_.max);
      for (int axis = 1; axis < 3 && settings_.max_swing == 0; ++axis) Lock(Tilt(axis));
      if (settings_.max_swing > 0) Limit(Swing(), -HUGE_VAL, settings_.max_swing);
      for (int axis = 0; axis < 3; ++axis) Lock(along(axis));
      break;
  }
  info->m_numConstraintRows = static_cast<int>(rows_.size());
  info->nub = 0;
}

void JointConstraint::getInfo2(btConstraintInfo2* info) {
  int at = 0;
  for (const Row& row : rows_) {
    for (int axis = 0; axis < 3; ++axis) {
      info->m_J1linearAxis[at + axis] = row.linear[axis];
      info->m_J1angularAxis[at + axis] = row.angular1[axis];
      info->m_J2linearAxis[at + axis] = -row.linear[axis];
      info->m_J2angularAxis[at + axis] = -row.angular2[axis];
    }
    // JointSolver adds its speed.
    info->m_constraintError[at] = 0;
    info->cfm[at] = row.softness;
    info->m_lowerLimit[at] = row.least;
    info->m_upperLimit[at] = row.most;
    at += info->rowskip;
  }
}

}  // namespace scenecast::physics
