#include "server/physics/contacts/contact_callbacks.h"

#include <mutex>

#include <BulletCollision/CollisionDispatch/btCompoundCompoundCollisionAlgorithm.h>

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

// Bullet calls it only if one of the two is compound, and the other is then a trigger.
bool AdjustContact(btManifoldPoint& contact, const btCollisionObjectWrapper* a, int, int,
                   const btCollisionObjectWrapper* b, int, int) {
  const RigidBody& first = RigidBody::Of(*a->getCollisionObject());
  const RigidBody& second = RigidBody::Of(*b->getCollisionObject());
  SetMaterial(contact, first, first.IndexOfPart(*a->getCollisionShape()), second,
              second.IndexOfPart(*b->getCollisionShape()));
  return true;
}

}  // namespace

void SetMaterial(btManifoldPoint& contact, const RigidBody& first, size_t first_part,
                 const RigidBody& second, size_t second_part) {
  const Part& one = first.parts()[first_part];
  const Part& other = second.parts()[second_part];
  contact.m_partId0 = static_cast<int>(first_part);
  contact.m_partId1 = static_cast<int>(second_part);
  // A character has no friction.
  const auto grip = [](const RigidBody& body, const Part& part) {
    return body.settings().parts.empty() ? body.bullet().getFriction() : std::sqrt(part.friction);
  };
  contact.m_combinedFriction = grip(first, one) * grip(second, other);
  contact.m_combinedRestitution = std::max(one.bounciness, other.bounciness);
}

void InstallContactCallbacks() {
  static std::once_flag once;
  std::call_once(once, [] {
    gCalculateCombinedRestitutionCallback = HigherRestitution;
    gCompoundChildShapePairCallback = PartsMeet;
    gContactAddedCallback = AdjustContact;
  });
}

}  // namespace scenecast::physics
