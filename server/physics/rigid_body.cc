#include "server/physics/rigid_body.h"

#include "server/physics/character.h"

namespace scenecast::physics {
namespace {

// A quarter of a turn in a tick, which is the most that Bullet integrates.
constexpr double kFastestSpin = 94;
// Of a held body, in each step.
constexpr double kSpinKept = 0.8;
// In metres and radians a second. Below both, a body may sleep.
constexpr double kRestingSpeed = 0.05;
constexpr double kRestingSpin = 0.1;
// In metres. A thin body that stays within this is at rest, however it trembles.
constexpr double kTremor = 0.012;
// In radians.
constexpr double kTremorOfTurn = 1;
// In metres. Damping alone would leave a marble turning too fast to sleep for a minute.
constexpr double kRollingResistance = 1e-4;

std::vector<Part> PartsOf(uint64_t number, const Settings& settings) {
  if (!settings.parts.empty()) return settings.parts;
  return {{number,
           settings.shape,
           {},
           settings.friction,
           settings.bounciness,
           settings.layers,
           settings.mask}};
}

std::vector<std::unique_ptr<btCollisionShape>> ShapesOf(const std::vector<Part>& parts) {
  std::vector<std::unique_ptr<btCollisionShape>> shapes;
  shapes.reserve(parts.size());
  for (const Part& part : parts)
    shapes.emplace_back(NewBulletShape(part.shape))->setUserPointer(const_cast<Part*>(&part));
  return shapes;
}

std::unique_ptr<btCompoundShape> CompoundOf(
    const std::vector<Part>& parts, const std::vector<std::unique_ptr<btCollisionShape>>& shapes) {
  if (parts.empty()) return nullptr;
  auto compound = std::make_unique<btCompoundShape>();
  for (size_t i = 0; i < parts.size(); ++i)
    compound->addChildShape(ToBullet(parts[i].frame), shapes[i].get());
  return compound;
}

btRigidBody::btRigidBodyConstructionInfo InfoOf(const Settings& settings, btCollisionShape& shape) {
  const double mass = settings.dynamics ? settings.dynamics->mass : 0;
  btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
  info.m_localInertia = ToBullet(settings.inertia * mass);
  if (settings.dynamics && settings.parts.empty())
    shape.calculateLocalInertia(mass, info.m_localInertia);
  const bool walks = settings.dynamics && settings.dynamics->walking;
  // Bullet multiplies the two. A character's own walk is all the grip that it needs.
  info.m_friction = walks ? 0 : std::sqrt(settings.friction);
  info.m_restitution = settings.bounciness;
  if (!settings.dynamics) return info;
  // Otherwise the least slope or nudge would keep it rolling.
  if (settings.shape.kind == Shape::Kind::kCapsule && !walks)
    info.m_rollingFriction = 0.02 * settings.shape.size.x;
  if (settings.shape.kind == Shape::Kind::kSphere && settings.shape.size.x <= kLargestThin)
    info.m_rollingFriction = kRollingResistance;
  info.m_linearSleepingThreshold = kRestingSpeed;
  info.m_angularSleepingThreshold = kRestingSpin;
  return info;
}

}  // namespace

RigidBody::RigidBody(uint64_t number, const Settings& settings, const glm::dvec3& world_gravity)
    : number_(number),
      settings_(settings),
      world_gravity_(world_gravity),
      parts_(PartsOf(number, settings)),
      part_shapes_(ShapesOf(parts_)),
      compound_(CompoundOf(settings.parts, part_shapes_)),
      body_(InfoOf(settings, compound_ != nullptr ? *compound_ : *part_shapes_[0])) {
  body_.setUserPointer(this);
  body_.setFlags(body_.getFlags() | BT_DISABLE_WORLD_GRAVITY);
  // Bullet gives up on what moves and is as large as a plane.
  if (settings.kinematic && settings.shape.kind != Shape::Kind::kPlane)
    body_.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
  if (settings.trigger)
    body_.setCollisionFlags(body_.getCollisionFlags() | btCollisionObject::CF_NO_CONTACT_RESPONSE);
  // For AdjustContact.
  if (compound_ != nullptr)
    body_.setCollisionFlags(body_.getCollisionFlags() |
                            btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
  for (const Part& part : parts_) thinnest_ = std::min(thinnest_, part.shape.InnerRadius());
  if (settings.dynamics) ApplyDynamics();
}

const btTransform& RigidBody::previous() const {
  if (!body_.isActive()) return body_.getWorldTransform();
  return body_.isKinematicObject() && moved_ ? body_.getInterpolationWorldTransform() : before_;
}

bool RigidBody::Meets(const RigidBody& other) const {
  const Settings& a = settings_;
  const Settings& b = other.settings_;
  if ((a.layers & b.mask) == 0 || (b.layers & a.mask) == 0 || a.carrier == other.number_ ||
      b.carrier == number_ || (a.carrier != 0 && a.carrier == b.carrier) ||
      joined.contains(other.number_))
    return false;
  return a.dynamics || b.dynamics || (a.trigger != b.trigger && (a.kinematic || b.kinematic));
}

bool RigidBody::Adjust(const Settings& settings) {
  if (settings == settings_) return true;
  if (!settings.dynamics || !settings_.dynamics) return false;
  const Dynamics& now = *settings.dynamics;
  Settings rest = settings_;
  rest.dynamics = now;
  if (rest != settings || now.mass != settings_.dynamics->mass ||
      now.walking.has_value() != settings_.dynamics->walking.has_value())
    return false;
  settings_ = settings;
  ApplyDynamics();
  return true;
}

void RigidBody::ApplyDynamics() {
  const Dynamics& dynamics = *settings_.dynamics;
  const bool steered = spring_ || dynamics.walking;
  body_.setGravity(steered ? btVector3(0, 0, 0)
                           : ToBullet(dynamics.gravity.value_or(world_gravity_)));
  body_.setDamping(steered ? 0 : -std::expm1(-dynamics.damping),
                   -std::expm1(-dynamics.angular_damping));
  const bool frozen = dynamics.freeze_rotation || dynamics.walking;
  body_.setAngularFactor(frozen ? 0 : 1);
  if (frozen) body_.setAngularVelocity({0, 0, 0});
  body_.forceActivationState(dynamics.can_sleep ? ACTIVE_TAG : DISABLE_DEACTIVATION);
  body_.setDeactivationTime(0);
}

void RigidBody::SetWorldGravity(const glm::dvec3& gravity) {
  world_gravity_ = gravity;
  if (settings_.dynamics && !settings_.dynamics->gravity) ApplyDynamics();
}

State RigidBody::state() const {
  return {ToFrame(body_.getWorldTransform()),
          ToGlm(body_.getLinearVelocity()),
          ToGlm(body_.getAngularVelocity()),
          !body_.isActive(),
          grounded_,
          ToGlm(flight_)};
}

void RigidBody::Set(const State& state) {
  body_.setWorldTransform(ToBullet(state.frame));
  body_.setInterpolationWorldTransform(body_.getWorldTransform());
  before_ = resting_place_ = body_.getWorldTransform();
  body_.updateInertiaTensor();
  if (!settings_.dynamics) {
    // It stays awake for a step, to find what it touches.
    moved_ = true;
    if (body_.isKinematicObject()) body_.forceActivationState(ACTIVE_TAG);
    return;
  }
  flight_ = settings_.dynamics->walking ? ToBullet(state.flight) : btVector3(0, 0, 0);
  grounded_ = state.grounded;
  body_.setLinearVelocity(ToBullet(state.velocity));
  body_.setAngularVelocity(ToBullet(state.spin));
  ApplyDynamics();
  LimitSpeed();
  if (state.asleep) body_.forceActivationState(ISLAND_SLEEPING);
}

void RigidBody::Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& at,
                     const glm::dvec3& angular_impulse) {
  const double mass = settings_.dynamics->mass;
  const btVector3 linear = ToBullet(AtMost(2 * kFastest * mass, impulse));
  body_.applyImpulse(linear,
                     at ? ToBullet(*at) - body_.getCenterOfMassPosition() : btVector3(0, 0, 0));
  body_.applyTorqueImpulse(ToBullet(AtMost(1e30, angular_impulse)));
  if (settings_.dynamics->walking) flight_ += linear / mass;
  ApplyDynamics();
  LimitSpeed();
}

void RigidBody::Hold(const std::optional<Spring>& spring) {
  spring_ = spring;
  ApplyDynamics();
}

void RigidBody::MoveTo(const Frame& frame) {
  body_.setWorldTransform(ToBullet(frame));
  moved_ = true;
  if (body_.isKinematicObject()) body_.forceActivationState(ACTIVE_TAG);
}

void RigidBody::SetFrozen(bool frozen) {
  const int flags = body_.getCollisionFlags();
  const auto info = InfoOf(settings_, *body_.getCollisionShape());
  body_.setMassProps(frozen ? 0 : info.m_mass, frozen ? btVector3(0, 0, 0) : info.m_localInertia);
  // With no mass, Bullet would take it for static.
  body_.setCollisionFlags(flags);
  body_.updateInertiaTensor();
  body_.setLinearVelocity({0, 0, 0});
  body_.setAngularVelocity({0, 0, 0});
  flight_.setZero();
  if (!frozen) ApplyDynamics();
}

void RigidBody::LimitSpeed() {
  body_.setLinearVelocity(ToBullet(AtMost(kFastest, ToGlm(body_.getLinearVelocity()))));
  body_.setAngularVelocity(ToBullet(AtMost(kFastestSpin, ToGlm(body_.getAngularVelocity()))));
  flight_ = ToBullet(AtMost(kFastest, ToGlm(flight_)));
}

void RigidBody::BeforeStep(const btCollisionWorld& world, double seconds) {
  // A kinematic one is already where the step is to take it.
  before_ = body_.isKinematicObject() && moved_ ? body_.getInterpolationWorldTransform()
                                                : body_.getWorldTransform();
  if (!settings_.dynamics || !body_.isActive()) return;
  const Dynamics& dynamics = *settings_.dynamics;
  if (spring_) {
    const glm::dvec3 gap = spring_->target - ToGlm(before_ * ToBullet(spring_->anchor));
    body_.setLinearVelocity(ToBullet(AtMost(spring_->max_speed, gap * spring_->stiffness)));
    body_.setAngularVelocity(body_.getAngularVelocity() * kSpinKept);
    if (dynamics.walking) flight_ = body_.getLinearVelocity();
    grounded_ = false;
  } else if (dynamics.walking) {
    flight_ = flight_ * std::exp(-dynamics.damping * seconds) +
              ToBullet(dynamics.gravity.value_or(world_gravity_)) * seconds;
    const btVector3 end = Walk(world, *this, seconds, flight_, grounded_);
    body_.setLinearVelocity((end - before_.getOrigin()) / seconds);
  }
}

btVector3 RigidBody::LastStep() const {
  return body_.isActive() && !body_.isStaticObject()
             ? body_.getCenterOfMassPosition() - before_.getOrigin()
             : btVector3(0, 0, 0);
}

void RigidBody::CutStep(double share) {
  body_.getWorldTransform().setOrigin(before_.getOrigin() + LastStep() * share);
}

bool RigidBody::Strayed() const {
  btVector3 low;
  btVector3 high;
  body_.getAabb(low, high);
  const auto& proxy = *static_cast<const btDbvtProxy*>(body_.getBroadphaseHandle());
  return !proxy.leaf->volume.Contain(btDbvtVolume::FromMM(low, high));
}

void RigidBody::AfterStep() {
  if (!settings_.dynamics) {
    // Until it sleeps, it keeps all that it touches awake.
    if (!std::exchange(moved_, false)) body_.forceActivationState(ISLAND_SLEEPING);
    return;
  }
  if (!body_.isActive()) return;
  const btTransform& now = body_.getWorldTransform();
  const double speeds = body_.getLinearVelocity().length2() + body_.getAngularVelocity().length2();
  if (!(now.getOrigin().length2() + now.getBasis()[0].length2() + speeds < 1e32))
    return Set({.frame = ToFrame(before_), .asleep = true});
  if (speeds > kFastestSpin * kFastestSpin) LimitSpeed();
  SleepIfTrembling();
}

// Bullet goes by speed alone, so it is told that any speed is rest while the body gets nowhere.
void RigidBody::SleepIfTrembling() {
  if (thinnest_ > kLargestThin) return;

  const btTransform& now = body_.getWorldTransform();
  const double turn = now.getRotation().angleShortestPath(resting_place_.getRotation());
  // No corner of its bounds has gone farther than this.
  const btVector3 shift = (now.getOrigin() - resting_place_.getOrigin()).absolute() +
                          (now.getBasis() - resting_place_.getBasis()).absolute() *
                              ToBullet(settings_.shape.HalfExtent());
  const bool stays = shift.length() < kTremor && turn < kTremorOfTurn;
  if (!stays) resting_place_ = now;
  body_.setSleepingThresholds(stays ? kFastest : kRestingSpeed, stays ? kFastest : kRestingSpin);
}

}  // namespace scenecast::physics
