// One collider in Bullet, static or not, or a compound body.
#pragma once

#include <set>

#include "server/physics/bullet_types.h"
#include "server/physics/settings.h"

namespace scenecast::physics {

// In metres, as an inner radius. A body falls 2.7 mm in its first tick, which matters to one that
// is not much thicker.
inline constexpr double kLargestThin = 0.05;

class RigidBody {
 public:
  RigidBody(uint64_t number, const Settings& settings, const glm::dvec3& world_gravity);
  RigidBody(const RigidBody&) = delete;

  static RigidBody& Of(const btCollisionObject& object) {
    return *static_cast<RigidBody*>(object.getUserPointer());
  }
  static RigidBody& Of(const btBroadphaseProxy& proxy) {
    return Of(*static_cast<const btCollisionObject*>(proxy.m_clientObject));
  }

  uint64_t number() const { return number_; }
  const Settings& settings() const { return settings_; }
  btRigidBody& bullet() { return body_; }
  const btRigidBody& bullet() const { return body_; }
  const std::optional<Spring>& spring() const { return spring_; }
  // One, unless it is compound. Each of Bullet's shapes points at its own.
  const std::vector<Part>& parts() const { return parts_; }
  const btCollisionShape& ShapeOfPart(size_t part) const { return *part_shapes_[part]; }
  // For one of those, or for a triangle of a shell.
  size_t IndexOfPart(const btCollisionShape& shape) const {
    return compound_ == nullptr ? 0
                                : static_cast<const Part*>(shape.getUserPointer()) - parts_.data();
  }
  // The one that a ray or a sweep hit.
  const Part& PartHit(const btCollisionWorld::LocalShapeInfo* hit) const {
    return parts_[compound_ == nullptr ? 0 : hit->m_triangleIndex];
  }
  // The least inner radius of any part.
  double thinnest() const { return thinnest_; }
  // Where it was at the start of the step.
  const btTransform& start() const { return before_; }
  // During a step, where it is at the same moment as the dynamic bodies. A kinematic one has
  // already been put at the end of the step, unless it follows one of those.
  const btTransform& place_for_contacts() const {
    return body_.isKinematicObject() && settings_.carrier == 0 ? before_
                                                               : body_.getWorldTransform();
  }
  // Where it was a tick before it got to where it is.
  const btTransform& previous() const;
  // By their layers and joints, and by which of them move.
  bool Meets(const RigidBody& other) const;

  // False, changing nothing, if the settings differ in more than a body can change in place.
  bool Adjust(const Settings& settings);
  void SetWorldGravity(const glm::dvec3& gravity);
  State state() const;
  void Set(const State& state);
  void Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& at,
            const glm::dvec3& angular_impulse);
  void Hold(const std::optional<Spring>& spring);
  // For a kinematic one: it gets there in the next step.
  void MoveTo(const Frame& frame);
  // A dynamic one that is frozen stays where it is, and is as solid as if it were static.
  void SetFrozen(bool frozen);

  void BeforeStep(const btCollisionWorld& world, double seconds);
  void AfterStep();
  // How far the step took it.
  btVector3 LastStep() const;
  // It keeps that share of the way, and all of its speed.
  void CutStep(double share);
  // Whether the step took it out of the box that Bullet expected it in.
  bool Strayed() const;

  // The narrowphase counts them in each step.
  struct DeepContacts {
    int with_dynamic = 0;
    int with_others = 0;
  };
  DeepContacts deep_contacts;
  // The numbers of those that a joint keeps it from meeting, once for each joint.
  std::multiset<uint64_t> joined;
  int joint_count = 0;

 private:
  void ApplyDynamics();
  void LimitSpeed();
  void SleepIfTrembling();

  const uint64_t number_{};
  Settings settings_;
  glm::dvec3 world_gravity_;
  const std::vector<Part> parts_;
  const std::vector<std::unique_ptr<btCollisionShape>> part_shapes_;
  // Null unless it is compound.
  const std::unique_ptr<btCompoundShape> compound_{};
  btRigidBody body_;
  double thinnest_ = HUGE_VAL;
  std::optional<Spring> spring_;
  btTransform before_ = btTransform::getIdentity();
  // A thin one has stayed near this since Bullet began to count the time until it sleeps.
  btTransform resting_place_ = btTransform::getIdentity();
  bool moved_ = false;
  // As in State.
  btVector3 flight_{0, 0, 0};
  bool grounded_ = false;
};

}  // namespace scenecast::physics
