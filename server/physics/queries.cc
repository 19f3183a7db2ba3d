// The part of World that casts rays and finds overlaps.

#include <set>

#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include "server/physics/world_parts.h"

namespace scenecast::physics {
namespace {

class Ray final : public btCollisionWorld::ClosestRayResultCallback {
 public:
  Ray(const btVector3& from, const btVector3& to, uint32_t mask)
      : ClosestRayResultCallback(from, to), mask_(mask) {
    // The default stops a centimetre short.
    m_flags |= btTriangleRaycastCallback::kF_UseGjkConvexCastRaytest;
  }

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    const Settings& settings = RigidBody::Of(*proxy).settings();
    return !settings.trigger && (settings.layers & mask_) != 0;
  }

 private:
  const uint32_t mask_{};
};

class Overlap final : public btCollisionWorld::ContactResultCallback {
 public:
  Overlap(const btCollisionObject& probe, uint32_t mask) : probe_(probe), mask_(mask) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    return (RigidBody::Of(*proxy).settings().layers & mask_) != 0;
  }

  btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* a, int, int,
                           const btCollisionObjectWrapper* b, int, int) override {
    const btCollisionObjectWrapper* other = a->getCollisionObject() == &probe_ ? b : a;
    if (point.getDistance() <= 0)
      found.insert(RigidBody::Of(*other->getCollisionObject()).number());
    return 0;
  }

  std::set<uint64_t> found;

 private:
  const btCollisionObject& probe_;
  const uint32_t mask_{};
};

}  // namespace

std::optional<RayHit> World::CastRay(const glm::dvec3& from, const glm::dvec3& to,
                                     uint32_t mask) const {
  Ray ray(ToBullet(from), ToBullet(to), mask);
  parts_->world.rayTest(ToBullet(from), ToBullet(to), ray);
  if (!ray.hasHit()) return std::nullopt;
  return RayHit{RigidBody::Of(*ray.m_collisionObject).number(), ToGlm(ray.m_hitPointWorld),
                ToGlm(ray.m_hitNormalWorld.safeNormalize())};
}

std::vector<uint64_t> World::FindOverlaps(const Shape& shape, const Frame& frame,
                                          uint32_t mask) const {
  const std::unique_ptr<btCollisionShape> solid = NewBulletShape(shape);
  btCollisionObject probe;
  probe.setCollisionShape(solid.get());
  probe.setWorldTransform(ToBullet(frame));
  Overlap overlap(probe, mask);
  parts_->world.contactTest(&probe, overlap);
  return {overlap.found.begin(), overlap.found.end()};
}

}  // namespace scenecast::physics
