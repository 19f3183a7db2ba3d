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
    if (normal.dot((m_convexToWorld - m_convexFromWorld).normalized()) > -1e-3 ||
        !RigidBody::Of(*result.m_hitCollisionObject)
             .PartHit(result.m_localShapeInfo)
             .Meets(body_.parts()[0]))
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
        up_(walking_.up.x, walking_.up.y, walking_.up.z),
        place_(body.bullet().getWorldTransform()) {}

  const btVector3& up() const { return up_; }
  double Height(const btVector3& point) const { return point.dot(up_); }
  btVector3 Level(const btVector3& way) const { return way - up_ * Height(way); }
  double height() const { return Height(position()); }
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
      if (Height(normal) < walking_.flattest) normal = Level(normal);
      normal.safeNormalize();
      way = goal - position();
      way -= normal * way.dot(normal);
    }
  }

  // A round foot meets the edge of a step at a slant, so this looks at the face just beyond the
  // point.
  bool IsGround(const Obstacle& obstacle, double highest) const {
    if (Height(obstacle.normal) >= walking_.flattest) return true;
    if (Height(obstacle.point) > highest) return false;
    const btVector3 beyond = obstacle.point - Level(obstacle.normal) * 0.01;
    const btTransform from(btMatrix3x3::getIdentity(), beyond + up_ * 0.05);
    const btTransform to(btMatrix3x3::getIdentity(), beyond - up_ * 0.05);
    btCollisionWorld::ClosestRayResultCallback ray(from.getOrigin(), to.getOrigin());
    btCollisionWorld::rayTestSingle(from, to, const_cast<btCollisionObject*>(obstacle.object),
                                    obstacle.object->getCollisionShape(),
                                    obstacle.object->getWorldTransform(), ray);
    return ray.hasHit() && Height(ray.m_hitNormalWorld) >= walking_.flattest;
  }

 private:
  const btCollisionWorld& world_;
  const RigidBody& body_;
  const Walking& walking_;
  const btVector3 up_;
  btTransform place_;
};

}  // namespace

btVector3 Walk(const btCollisionWorld& world, const RigidBody& body, double seconds,
               btVector3& flight, bool& grounded) {
  const Walking& walking = *body.settings().dynamics->walking;
  const Walker standing(world, body);
  const btVector3& up = standing.up();
  const btVector3 second(0, up.z(), up.y());
  const btVector3 along =
      (btVector3(walking.velocity.x, 0, 0) + second * walking.velocity.y + standing.Level(flight)) *
      seconds;
  const double rise = standing.Height(flight) * seconds;
  const double start = standing.height();
  const btVector3 own_up = (up * body.bullet().getWorldTransform().getBasis()).absolute();
  const double half_height =
      glm::dot(body.settings().shape.HalfExtent(), glm::dvec3(own_up.x(), own_up.y(), own_up.z()));
  const double highest = start - half_height + walking.step_height + kSkin;
  const double step = std::exchange(grounded, false) && rise <= 0 ? walking.step_height : 0;
  for (double lift = step;; lift = 0) {
    Walker walker(world, body);
    if (walker.Move(up * (lift + std::max(rise, 0.0))) && rise > 0) flight = standing.Level(flight);
    const double lifted = rise > 0 ? 0 : walker.height() - start;
    walker.Slide(along);
    if (rise > 0) return walker.position();
    const btVector3 aloft = walker.position();
    const btVector3 landing = aloft - up * (lifted - rise);
    const std::optional<Obstacle> below = walker.Move(-up * (lifted - rise + step), true);
    if (below && walker.IsGround(*below, highest)) {
      grounded = true;
      flight = standing.Level(flight) * kSlideKept;
      const btRigidBody& ground = *btRigidBody::upcast(below->object);
      // What is lighter than it does not carry it, but is pushed along.
      if (ground.isActive() && ground.getInvMass() < body.bullet().getInvMass()) {
        const btVector3 carried =
            ground.getVelocityInLocalPoint(below->point - ground.getCenterOfMassPosition());
        walker.Slide(standing.Level(carried) * seconds);
      }
      return walker.position();
    }
    if (!below || walker.height() < standing.Height(landing)) return landing;
    // It may not climb this, so it tries again with its feet down.
    if (lift > 0) continue;
    const btVector3 rest = landing - walker.position();
    const double before = walker.height();
    walker.Move(rest - below->normal * rest.dot(below->normal), true);
    // Wedged between slopes, it gathers no speed.
    if (before - walker.height() < 0.01 * rest.length()) flight = standing.Level(flight);
    return walker.position();
  }
}

}  // namespace scenecast::physics
