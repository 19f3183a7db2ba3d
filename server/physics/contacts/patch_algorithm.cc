#include "server/physics/contacts/patch_algorithm.h"

#include <algorithm>

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>

#include "server/physics/contacts/contact_callbacks.h"
#include "server/physics/contacts/contact_solver.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {
namespace {

// In metres. It is more than a body falls in its first tick.
constexpr double kPatchRange = 0.004;
// The cosine of the most that a contact's normal turns in a step.
constexpr double kSameContact = 0.9;

struct EarlierContact {
  btVector3 on_first;
  btVector3 normal;
  double impulse = 0;
  btVector3 friction;
};

// The solver starts from the last step's impulses, so each goes to the point that is now nearest.
void CarryOver(const EarlierContact& earlier, const std::vector<btPersistentManifold*>& manifolds) {
  btManifoldPoint* nearest = nullptr;
  for (btPersistentManifold* manifold : manifolds) {
    for (int i = 0; i < manifold->getNumContacts(); ++i) {
      btManifoldPoint& point = manifold->getContactPoint(i);
      if (point.m_normalWorldOnB.dot(earlier.normal) > kSameContact &&
          (nearest == nullptr || point.m_localPointA.distance2(earlier.on_first) <
                                     nearest->m_localPointA.distance2(earlier.on_first)))
        nearest = &point;
    }
  }
  if (nearest == nullptr) return;
  nearest->m_appliedImpulse += earlier.impulse;
  btVector3 friction = FrictionOf(*nearest) + earlier.friction;
  nearest->m_appliedImpulseLateral1 = friction.length();
  nearest->m_lateralFrictionDir1 = friction.safeNormalize();
}

}  // namespace

bool PatchAlgorithm::Takes(const btCollisionObjectWrapper& a, const btCollisionObjectWrapper& b) {
  bool simple = true;
  for (const btCollisionObjectWrapper* side : {&a, &b}) {
    // A query is no body, and a triangle is no part.
    const btRigidBody* body = btRigidBody::upcast(side->getCollisionObject());
    if (body == nullptr || !body->hasContactResponse() ||
        side->getCollisionShape()->getUserPointer() == nullptr)
      return false;
    const Shape& shape = PartOf(*side).shape;
    simple &= (shape.kind == Shape::Kind::kBox || shape.kind == Shape::Kind::kSphere) &&
              shape.LeastHalfSize() > kLargestThin;
  }
  return !simple;
}

PatchAlgorithm::~PatchAlgorithm() {
  for (btPersistentManifold* manifold : manifolds_) m_dispatcher->releaseManifold(manifold);
}

void PatchAlgorithm::processCollision(const btCollisionObjectWrapper* a,
                                      const btCollisionObjectWrapper* b,
                                      const btDispatcherInfo& /*info*/,
                                      btManifoldResult* /*result*/) {
  if (a->getCollisionShape()->isConcave()) std::swap(a, b);
  const btCollisionObject& first = *a->getCollisionObject();
  const btCollisionObject& second = *b->getCollisionObject();
  absl::InlinedVector<EarlierContact, MANIFOLD_CACHE_SIZE> earlier;
  for (btPersistentManifold* manifold : manifolds_) {
    for (int i = 0; i < manifold->getNumContacts(); ++i) {
      const btManifoldPoint& point = manifold->getContactPoint(i);
      earlier.push_back(
          {point.m_localPointA, point.m_normalWorldOnB, point.m_appliedImpulse, FrictionOf(point)});
    }
    manifold->clearManifold();
  }
  const std::vector<ContactPatch> patches = FindPatches(*a, *b, kPatchRange);
  for (size_t i = 0; i < patches.size(); ++i) {
    if (i == manifolds_.size()) manifolds_.push_back(m_dispatcher->getNewManifold(&first, &second));
    for (const auto& [on_second, distance] : patches[i].points) {
      const btVector3 on_first = on_second + patches[i].normal * distance;
      btManifoldPoint point(first.getWorldTransform().invXform(on_first),
                            second.getWorldTransform().invXform(on_second), patches[i].normal,
                            distance);
      point.m_positionWorldOnA = on_first;
      point.m_positionWorldOnB = on_second;
      point.m_combinedRollingFriction = gCalculateCombinedRollingFrictionCallback(&first, &second);
      SetMaterial(point, *a, *b);
      manifolds_[i]->addManifoldPoint(point, /*isPredictive=*/true);
    }
  }
  for (const EarlierContact& contact : earlier) CarryOver(contact, manifolds_);
}

void PatchAlgorithm::getAllContactManifolds(btManifoldArray& manifolds) {
  for (btPersistentManifold* manifold : manifolds_) manifolds.push_back(manifold);
}

}  // namespace scenecast::physics
