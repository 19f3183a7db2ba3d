#include "server/physics/character.h"

namespace scenecast::physics {
namespace {

// The gap that it keeps from what it meets.
constexpr double kSkin = 0.005;
// The share of a push along the ground that is left after a step.
constexpr double kSlideKept = 0.85;

struct Obstacle {
  btVector3 point;
  btVector3 normal;
  const btCollisionObject* object;
};

class Sweep final : public btCollisionWorld::ClosestConvexResultCallback {
 public:
  Sweep(const RigidBody& body, const btVector3& from, const btVector3& to, bool meets_dynamic)
      : ClosestConvexResultCallback(from, to), body_(body), meets_dynamic_(meets_dynamic) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    const RigidBody& other = RigidBody::Of(*proxy);
    return &other != &body_ && body_.Meets(other) && !other.settings().trigger &&
           (meets_dynamic_ || !other.settings().dynamics);
  }

  btScalar addSingleResult(btCollisionWorld::LocalConvexResult& result, bool in_world) override {
    const btVector3 normal = NormalInWorld(result, in_world);
    // What it touches already does not stop it from leaving.
    if (normal.dot((m_convexToWorld - m_convexFromWorld).normalized()) > -1e-3)
      return m_closestHitFraction;
    return ClosestConvexResultCallback::addSingleResult(result, in_world);
  }

 private:
  const RigidBody& body_;
  const bool meets_dynamic_{};
};

class Walker {
 public:
  Walker(const btCollisionWorld& world, const RigidBody& body)
      : world_(world),
        body_(body),
        walking_(*body.settings().dynamics->walking),
        place_(body.bullet().getWorldTransform()) {}

  const btVector3& position() const { return place_.getOrigin(); }

  // As far as it can go.
  std::optional<Obstacle> Move(const btVector3& way, bool meets_dynamic = false) {
    const double length = way.length();
    if (length < 1e-9) return std::nullopt;
    const btTransform end(place_.getBasis(), position() + way * (1 + kSkin / length));
    Sweep sweep(body_, position(), end.getOrigin(), meets_dynamic);
    world_.convexSweepTest(static_cast<const btConvexShape*>(body_.bullet().getCollisionShape()),
                           place_, end, sweep);
    const double free = std::max(sweep.m_closestHitFraction * (length + kSkin) - kSkin, 0.0);
    place_.getOrigin() += way * (free / length);
    if (!sweep.hasHit()) return std::nullopt;
    return Obstacle{sweep.m_hitPointWorld, sweep.m_hitNormalWorld.normalized(),
                    sweep.m_hitCollisionObject};
  }

  // What is too steep to walk on is as a wall.
  void Slide(btVector3 way) {
    const btVector3 wish = way;
    for (int bends = 0; bends < 3 && way.dot(wish) > 0; ++bends) {
      const btVector3 goal = position() + way;
      const std::optional<Obstacle> obstacle = Move(way);
      if (!obstacle) return;
      btVector3 normal = obstacle->normal;
      if (normal.y() < walking_.flattest) normal.setY(0);
      normal.safeNormalize();
      way = goal - position();
      way -= normal * way.dot(normal);
    }
  }

  // A round foot meets the edge of a step at a slant, so this looks at the face just beyond the
  // point.
  bool IsGround(const Obstacle& obstacle, double highest) const {
    if (obstacle.normal.y() >= walking_.flattest) return true;
    if (obstacle.point.y() > highest) return false;
    const btVector3 beyond =
        obstacle.point - btVector3(obstacle.normal.x(), 0, obstacle.normal.z()) * 0.01;
    const btTransform from(btMatrix3x3::getIdentity(), beyond + btVector3(0, 0.05, 0));
    const btTransform to(btMatrix3x3::getIdentity(), beyond - btVector3(0, 0.05, 0));
    btCollisionWorld::ClosestRayResultCallback ray(from.getOrigin(), to.getOrigin());
    btCollisionWorld::rayTestSingle(from, to, const_cast<btCollisionObject*>(obstacle.object),
                                    obstacle.object->getCollisionShape(),
                                    obstacle.object->getWorldTransform(), ray);
    return ray.hasHit() && ray.m_hitNormalWorld.y() >= walking_.flattest;
  }

 private:
  const btCollisionWorld& world_;
  const RigidBody& body_;
  const Walking& walking_;
  btTransform place_;
};

}  // namespace

btVector3 Walk(const btCollisionWorld& world, const RigidBody& body, double seconds,
               btVector3& flight, bool& grounded) {
  const Walking& walking = *body.settings().dynamics->walking;
  const btVector3 up(0, 1, 0);
  const btVector3 along =
      btVector3(walking.velocity.x + flight.x(), 0, walking.velocity.y + flight.z()) * seconds;
  const double rise = flight.y() * seconds;
  const double start = body.bullet().getWorldTransform().getOrigin().y();
  const double highest = start - body.settings().shape.HalfExtent().y + walking.step_height + kSkin;
  const double step = std::exchange(grounded, false) && rise <= 0 ? walking.step_height : 0;
  for (double lift = step;; lift = 0) {
    Walker walker(world, body);
    if (walker.Move(up * (lift + std::max(rise, 0.0))) && rise > 0) flight.setY(0);
    const double lifted = rise > 0 ? 0 : walker.position().y() - start;
    walker.Slide(along);
    if (rise > 0) return walker.position();
    const btVector3 aloft = walker.position();
    const btVector3 landing = aloft - up * (lifted - rise);
    const std::optional<Obstacle> below = walker.Move(-up * (lifted - rise + step), true);
    if (below && walker.IsGround(*below, highest)) {
      grounded = true;
      flight = btVector3(flight.x(), 0, flight.z()) * kSlideKept;
      const btRigidBody& ground = *btRigidBody::upcast(below->object);
      // What is lighter than it does not carry it, but is pushed along.
      if (ground.isActive() && ground.getInvMass() < body.bullet().getInvMass()) {
        const btVector3 carried =
            ground.getVelocityInLocalPoint(below->point - ground.getCenterOfMassPosition());
        walker.Slide(btVector3(carried.x(), 0, carried.z()) * seconds);
      }
      return walker.position();
    }
    if (!below || walker.position().y() < landing.y()) return landing;
    // It may not climb this, so it tries again with its feet down.
    if (lift > 0) continue;
    const btVector3 rest = landing - walker.position();
    const double before = walker.position().y();
    walker.Move(rest - below->normal * rest.dot(below->normal), true);
    // Wedged between slopes, it gathers no speed.
    if (before - walker.position().y() < 0.01 * rest.length()) flight.setY(0);
    return walker.position();
  }
}

}  // namespace scenecast::physics
