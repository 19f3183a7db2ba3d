// Between glm's types and Bullet's. Only this folder includes Bullet.
#pragma once

#include <btBulletDynamicsCommon.h>

#include "server/physics/shape.h"

namespace scenecast::physics {

inline btVector3 ToBullet(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
inline glm::dvec3 ToGlm(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

inline btTransform ToBullet(const Frame& frame) {
  const glm::dquat& q = frame.rotation;
  return btTransform({q.x, q.y, q.z, q.w}, ToBullet(frame.position));
}

inline Frame ToFrame(const btTransform& transform) {
  const btQuaternion q = transform.getRotation();
  return {ToGlm(transform.getOrigin()), {q.w(), q.x(), q.y(), q.z()}};
}

inline btDbvtVolume BoundsOf(const btCollisionShape& shape, const btTransform& place) {
  btDbvtVolume bounds;
  shape.getAabb(place, bounds.tMins(), bounds.tMaxs());
  return bounds;
}

inline btVector3 NormalInWorld(const btCollisionWorld::LocalConvexResult& hit, bool in_world) {
  return in_world ? hit.m_hitNormalLocal
                  : hit.m_hitCollisionObject->getWorldTransform().getBasis() * hit.m_hitNormalLocal;
}

// It must not outlive the shape's mesh.
std::unique_ptr<btCollisionShape> NewBulletShape(const Shape& shape);

}  // namespace scenecast::physics
