// One collider in Bullet, static or not.
#pragma once

#include "server/physics/bullet_types.h"
#include "server/physics/settings.h"

namespace scenecast::physics {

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
  // The least of its half sizes.
  double thinnest() const { return thinnest_; }
  // By their layers, and by which of them move.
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

  void BeforeStep(const btCollisionWorld& world, double seconds);
  void AfterStep();
  // How far the step took it, if it is dynamic.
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

 private:
  void ApplyDynamics();
  void LimitSpeed();

  const uint64_t number_{};
  Settings settings_;
  glm::dvec3 world_gravity_;
  const std::unique_ptr<btCollisionShape> shape_{};
  btRigidBody body_;
  double thinnest_ = 0;
  std::optional<Spring> spring_;
  // At the start of the step.
  btTransform before_ = btTransform::getIdentity();
  bool moved_ = false;
  // As in State.
  btVector3 flight_{0, 0, 0};
  bool grounded_ = false;
};

}  // namespace scenecast::physics
