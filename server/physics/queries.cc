// The part of World that casts rays, and finds what is in a volume.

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

  btScalar addSingleResult(btCollisionWorld::LocalRayResult& result, bool in_world) override {
    const Part& part = RigidBody::Of(*result.m_collisionObject).PartHit(result.m_localShapeInfo);
    if ((part.layers & mask_) == 0) return m_closestHitFraction;
    number = part.number;
    return ClosestRayResultCallback::addSingleResult(result, in_world);
  }

  uint64_t number = 0;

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
    const RigidBody& body = RigidBody::Of(*other->getCollisionObject());
    const Part& part = body.parts()[body.IndexOfPart(*other->getCollisionShape())];
    if (point.getDistance() <= 0 && (part.layers & mask_) != 0) found.insert(part.number);
    return 0;
  }

  std::set<uint64_t> found;

 private:
  const btCollisionObject& probe_;
  const uint32_t mask_{};
};

class NearbyParts final : public btBroadphaseAabbCallback {
 public:
  explicit NearbyParts(uint32_t mask) : mask_(mask) {}

  bool process(const btBroadphaseProxy* proxy) override {
    const RigidBody& body = RigidBody::Of(*proxy);
    for (const Part& part : body.parts()) {
      if (body.settings().trigger || (part.layers & mask_) == 0) continue;
      found.push_back({part.number, part.shape, ToFrame(body.previous()) * part.frame,
                       ToFrame(body.bullet().getWorldTransform()) * part.frame, part.friction});
    }
    return true;
  }

  std::vector<MovingCollider> found;

 private:
  const uint32_t mask_{};
};

}  // namespace

std::optional<RayHit> World::CastRay(const glm::dvec3& from, const glm::dvec3& to,
                                     uint32_t mask) const {
  Ray ray(ToBullet(from), ToBullet(to), mask);
  parts_->world.rayTest(ToBullet(from), ToBullet(to), ray);
  if (!ray.hasHit()) return std::nullopt;
  return RayHit{ray.number, ToGlm(ray.m_hitPointWorld),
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

std::vector<MovingCollider> World::FindNear(const glm::dvec3& low, const glm::dvec3& high,
                                            uint32_t mask) const {
  NearbyParts nearby(mask);
  parts_->broadphase.aabbTest(ToBullet(low), ToBullet(high), nearby);
  return std::move(nearby.found);
}

}  // namespace scenecast::physics
