#include "server/physics/contacts/contact_callbacks.h"

#include <mutex>

#include <BulletCollision/CollisionDispatch/btCompoundCompoundCollisionAlgorithm.h>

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

// Bullet calls it only if one of the two is compound.
bool AdjustContact(btManifoldPoint& contact, const btCollisionObjectWrapper* a, int, int,
                   const btCollisionObjectWrapper* b, int, int) {
  SetMaterial(contact, *a, *b);
  return true;
}

}  // namespace

void SetMaterial(btManifoldPoint& contact, const btCollisionObjectWrapper& a,
                 const btCollisionObjectWrapper& b) {
  const RigidBody& first = RigidBody::Of(*a.getCollisionObject());
  const RigidBody& second = RigidBody::Of(*b.getCollisionObject());
  const auto part_of = [](const RigidBody& body, const btCollisionObjectWrapper& side) {
    return body.settings().parts.empty() ? body.parts().data() : &PartOf(side);
  };
  const Part* one = part_of(first, a);
  const Part* other = part_of(second, b);
  contact.m_partId0 = static_cast<int>(one - first.parts().data());
  contact.m_partId1 = static_cast<int>(other - second.parts().data());
  // A character has no friction.
  const auto grip = [](const RigidBody& body, const Part& part) {
    return body.settings().parts.empty() ? body.bullet().getFriction() : std::sqrt(part.friction);
  };
  contact.m_combinedFriction = grip(first, *one) * grip(second, *other);
  contact.m_combinedRestitution = std::max(one->bounciness, other->bounciness);
}

void InstallContactCallbacks() {
  static std::once_flag once;
  std::call_once(once, [] {
    gCalculateCombinedRestitutionCallback = HigherRestitution;
    gCompoundChildShapePairCallback = gCompoundCompoundChildShapePairCallback = PartsMeet;
    gContactAddedCallback = AdjustContact;
  });
}

}  // namespace scenecast::physics
