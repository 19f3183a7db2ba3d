#include "server/physics/tunnelling.h"

namespace scenecast::physics {
namespace {

// How far a body may end a step inside another, as a share of its own thinnest half.
constexpr double kDeepest = 0.25;

class BodySweep final : public btBroadphaseAabbCallback, btCollisionWorld::ConvexResultCallback {
 public:
  explicit BodySweep(const RigidBody& body) : body_(body) {}

  double share() const { return share_; }

  // Each is met as it is now, so the sweep is by the motion between the two.
  bool process(const btBroadphaseProxy* proxy) override {
    RigidBody& other = RigidBody::Of(*proxy);
    if (&other == &body_ || other.settings().trigger || !body_.Meets(other)) return true;
    way_ = body_.LastStep() - other.LastStep();
    if (way_.length() <= body_.thinnest()) return true;
    const btTransform& end = body_.bullet().getWorldTransform();
    btRigidBody& target = other.bullet();
    btCollisionWorld::objectQuerySingle(
        static_cast<const btConvexShape*>(body_.bullet().getCollisionShape()),
        btTransform(end.getBasis(), end.getOrigin() - way_), end, &target,
        target.getCollisionShape(), target.getWorldTransform(), *this, 0);
    return true;
  }

 private:
  btScalar addSingleResult(btCollisionWorld::LocalConvexResult& result, bool in_world) override {
    if (const double approach = -way_.dot(NormalInWorld(result, in_world)); approach > 0)
      share_ = std::min(share_, result.m_hitFraction + kDeepest * body_.thinnest() / approach);
    return 1;
  }

  const RigidBody& body_;
  btVector3 way_{0, 0, 0};
  double share_ = 1;
};

}  // namespace

double ShareOfStepAllowed(btBroadphaseInterface& broadphase, const RigidBody& body) {
  const btVector3 step = body.LastStep();
  if (!body.settings().dynamics || step.length2() <= body.thinnest() * body.thinnest() ||
      body.settings().trigger || body.settings().dynamics->walking)
    return 1;
  btVector3 low;
  btVector3 high;
  body.bullet().getAabb(low, high);
  low.setMin(low - step);
  high.setMax(high - step);
  BodySweep sweep(body);
  broadphase.aabbTest(low, high, sweep);
  return sweep.share();
}

}  // namespace scenecast::physics
