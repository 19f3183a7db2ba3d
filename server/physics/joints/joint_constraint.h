// One joint, as rows for Bullet's solver.
#pragma once

#include <array>

#include "server/physics/joints/joint_settings.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {

// Bullet's own constraints have no spring between two points, overshoot their limits, and begin
// each step with no force, so that a loaded chain stretches.
class JointConstraint final : public btTypedConstraint {
 public:
  static constexpr size_t kMostRows = 8;

  // Angles and positions are those of the first, as the second sees them.
  JointConstraint(const JointSettings& settings, RigidBody& first, const Frame& on_first,
                  RigidBody& second, const Frame& on_second);

  void BeforeStep(double seconds);
  // The speed that each row asks for, given the velocities that the solver has come to so far.
  std::array<double, kMostRows> Speeds(const btSolverBody& first, const btSolverBody& second) const;
  // What each body needs about its own axes, for a step to follow the swing that the joint's last
  // force gives it.
  std::array<btVector3, 2> LeastInertia() const;

  void getInfo1(btConstraintInfo1* info) override;
  void getInfo2(btConstraintInfo2* info) override;
  void setParam(int, btScalar, int) override {}
  btScalar getParam(int, int) const override { return 0; }

  // Of each row in the last step. A joint has the same rows in every step.
  std::array<double, kMostRows> impulses{};

 private:
  // It asks that `linear` * (v1 - v2) + `angular1` * w1 - `angular2` * w2 + `softness` * impulse
  // comes to `speed`.
  struct Row {
    btVector3 linear;
    btVector3 angular1;
    btVector3 angular2;
    double speed = 0;
    double softness = 0;
    double least = -SIMD_INFINITY;
    double most = SIMD_INFINITY;
    // What it holds, and so which curves of the bodies' paths it must make up for.
    enum class Holds { kSpeed, kPoint, kLength } holds = Holds::kSpeed;
  };
  // A distance or an angle, and the row that measures how fast it changes.
  struct Measure {
    Row row;
    double value = 0;
  };

  Measure Along(const btVector3& direction) const;
  Measure AlongRail(int axis) const;
  Measure Length() const;
  Measure Tilt(int axis) const;
  Measure Swing() const;
  Measure Twist() const;
  Measure Turn(int axis) const;

  void Lock(Measure measure);
  void Limit(Measure measure, double min, double max);
  void Drive(Measure measure);
  void Pull(Measure measure);
  double SpeedOf(const Row& row) const;

  const JointSettings settings_;
  RigidBody& first_;
  RigidBody& second_;
  const btTransform on_first_;
  const btTransform on_second_;
  double seconds_ = 0;
  // In the world, at the start of the step.
  btTransform frame1_;
  btTransform frame2_;
  std::vector<Row> rows_;
};

}  // namespace scenecast::physics
