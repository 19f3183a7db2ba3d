#include "server/physics/contact_callbacks.h"

#include <mutex>

#include <BulletCollision/CollisionDispatch/btCompoundCompoundCollisionAlgorithm.h>

#include "server/physics/inner_edges.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {
namespace {

// With Bullet's product, nothing would bounce on a floor that says nothing of bouncing.
btScalar HigherRestitution(const btCollisionObject* a, const btCollisionObject* b) {
  return std::max(a->getRestitution(), b->getRestitution());
}

// The shape of a query has no part.
bool PartsMeet(const btCollisionShape* a, const btCollisionShape* b) {
  const auto* one = static_cast<const Part*>(a->getUserPointer());
  const auto* other = static_cast<const Part*>(b->getUserPointer());
  return one == nullptr || other == nullptr || one->Meets(*other);
}

bool IsTriangle(const btCollisionObjectWrapper& side) {
  return side.getCollisionShape()->getShapeType() == TRIANGLE_SHAPE_PROXYTYPE;
}

// It turns the contact about its point on the other side, which is `a` if `shell_is_b`.
void LeaveInnerEdge(btManifoldPoint& contact, const btCollisionObjectWrapper& shell,
                    const btCollisionObjectWrapper& other, bool shell_is_b) {
  const double sign = shell_is_b ? 1 : -1;
  btVector3& on_shell = shell_is_b ? contact.m_positionWorldOnB : contact.m_positionWorldOnA;
  const btVector3& on_other = shell_is_b ? contact.m_positionWorldOnA : contact.m_positionWorldOnB;
  const std::optional<btVector3> normal =
      NormalAtInnerEdge(*shell.getCollisionObject(), on_shell, contact.m_normalWorldOnB * sign,
                        other.getWorldTransform().getOrigin());
  if (!normal) return;
  contact.m_normalWorldOnB = *normal * sign;
  contact.m_distance1 = normal->dot(on_other - on_shell);
  on_shell = on_other - *normal * contact.m_distance1;
  (shell_is_b ? contact.m_localPointB : contact.m_localPointA) =
      shell.getCollisionObject()->getWorldTransform().invXform(on_shell);
}

// Bullet calls it only if one of the two is a shell or is compound.
bool AdjustContact(btManifoldPoint& contact, const btCollisionObjectWrapper* a, int, int,
                   const btCollisionObjectWrapper* b, int, int) {
  const RigidBody& first = RigidBody::Of(*a->getCollisionObject());
  const RigidBody& second = RigidBody::Of(*b->getCollisionObject());
  if (IsTriangle(*a) != IsTriangle(*b) && !first.settings().trigger && !second.settings().trigger)
    IsTriangle(*b) ? LeaveInnerEdge(contact, *b, *a, true) : LeaveInnerEdge(contact, *a, *b, false);
  if (first.settings().parts.empty() && second.settings().parts.empty()) return true;

  const auto part_of = [](const RigidBody& body, const btCollisionObjectWrapper& side) {
    return body.settings().parts.empty()
               ? body.parts().data()
               : static_cast<const Part*>(side.getCollisionShape()->getUserPointer());
  };
  const Part* one = part_of(first, *a);
  const Part* other = part_of(second, *b);
  contact.m_partId0 = static_cast<int>(one - first.parts().data());
  contact.m_partId1 = static_cast<int>(other - second.parts().data());
  // A character has no friction.
  const auto grip = [](const RigidBody& body, const Part& part) {
    return body.settings().parts.empty() ? body.bullet().getFriction() : std::sqrt(part.friction);
  };
  contact.m_combinedFriction = grip(first, *one) * grip(second, *other);
  contact.m_combinedRestitution = std::max(one->bounciness, other->bounciness);
  return true;
}

}  // namespace

void InstallContactCallbacks() {
  static std::once_flag once;
  std::call_once(once, [] {
    gCalculateCombinedRestitutionCallback = HigherRestitution;
    gCompoundChildShapePairCallback = gCompoundCompoundChildShapePairCallback = PartsMeet;
    gContactAddedCallback = AdjustContact;
  });
}

}  // namespace scenecast::physics
