#include "server/physics/contacts/patch_algorithm.h"

#include <algorithm>

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>

#include "server/physics/contacts/contact_callbacks.h"
#include "server/physics/contacts/contact_solver.h"

namespace scenecast::physics {
namespace {

// In metres. It is more than a body falls in its first tick, and than the gap that a character
// keeps.
constexpr double kPatchRange = 0.008;
// The most that a moving shell adds to that.
constexpr double kLongestShellStep = 0.5;
// The cosine of the most that a contact's normal turns in a step.
constexpr double kSameContact = 0.9;

struct NearPart {
  size_t index = 0;
  PlacedShape placed;
  btDbvtVolume bounds;
};

// Those of `body` that may be within `range` of `other`.
std::vector<NearPart> PartsNear(const RigidBody& body, const RigidBody& other, double range) {
  const btDbvtVolume around =
      BoundsOf(*other.bullet().getCollisionShape(), other.place_for_contacts());
  std::vector<NearPart> near;
  for (size_t i = 0; i < body.parts().size(); ++i) {
    const btTransform place = body.place_for_contacts() * ToBullet(body.parts()[i].frame);
    btDbvtVolume bounds = BoundsOf(body.ShapeOfPart(i), place);
    bounds.Expand({range, range, range});
    if (Intersect(bounds, around))
      near.push_back({i, {body.parts()[i].shape, body.ShapeOfPart(i), place}, bounds});
  }
  return near;
}

// A shell that passed the middle of a body would push it out behind, so it is met before the step.
double RangeOf(const RigidBody& first, const RigidBody& second) {
  if (second.settings().shape.convex()) return kPatchRange;
  const btVector3& centre = first.bullet().getCenterOfMassPosition();
  const btVector3 carried =
      second.bullet().getWorldTransform() * second.place_for_contacts().invXform(centre);
  return kPatchRange + std::min(carried.distance(centre), kLongestShellStep);
}

btManifoldPoint ContactAt(const FacingPoints& points, const btVector3& normal,
                          const btRigidBody& first, const btRigidBody& second) {
  const btVector3 on_first = points.on_second + normal * points.distance;
  btManifoldPoint contact(first.getWorldTransform().invXform(on_first),
                          second.getWorldTransform().invXform(points.on_second), normal,
                          points.distance);
  contact.m_positionWorldOnA = on_first;
  contact.m_positionWorldOnB = points.on_second;
  contact.m_combinedRollingFriction = gCalculateCombinedRollingFrictionCallback(&first, &second);
  return contact;
}

// The solver would take the gap out of the bounce. So what is about to bounce counts as touching.
void CloseGapOfBounce(btManifoldPoint& contact, const btRigidBody& first,
                      const btRigidBody& second) {
  if (contact.m_combinedRestitution == 0 || contact.m_distance1 > kPatchRange) return;
  const auto velocity = [&](const btRigidBody& body) {
    return body.getVelocityInLocalPoint(contact.m_positionWorldOnB -
                                        body.getCenterOfMassPosition());
  };
  if (contact.m_normalWorldOnB.dot(velocity(second) - velocity(first)) > kSlowestBounce)
    contact.m_distance1 = std::min(contact.m_distance1, 0.0);
}

// The solver starts from the last step's impulses, so each goes to the point that is now nearest.
void CarryOver(const btManifoldPoint& earlier,
               const std::vector<btPersistentManifold*>& manifolds) {
  btManifoldPoint* nearest = nullptr;
  for (btPersistentManifold* manifold : manifolds) {
    for (int i = 0; i < manifold->getNumContacts(); ++i) {
      btManifoldPoint& point = manifold->getContactPoint(i);
      if (point.m_normalWorldOnB.dot(earlier.m_normalWorldOnB) > kSameContact &&
          (nearest == nullptr || point.m_localPointA.distance2(earlier.m_localPointA) <
                                     nearest->m_localPointA.distance2(earlier.m_localPointA)))
        nearest = &point;
    }
  }
  if (nearest == nullptr) return;
  nearest->m_appliedImpulse += earlier.m_appliedImpulse;
  btVector3 friction = FrictionOf(*nearest) + FrictionOf(earlier);
  nearest->m_appliedImpulseLateral1 = friction.length();
  nearest->m_lateralFrictionDir1 = friction.safeNormalize();
}

// A character keeps a gap, also from the edge that it stands on.
bool Walks(const RigidBody& body) {
  return body.settings().dynamics && body.settings().dynamics->walking;
}

bool IsSettlingBox(const RigidBody& body) {
  return body.settings().shape.kind == Shape::Kind::kBox && body.bullet().getDeactivationTime() > 0;
}

// It empties them.
std::vector<btManifoldPoint> TakeContacts(const std::vector<btPersistentManifold*>& manifolds) {
  std::vector<btManifoldPoint> contacts;
  for (btPersistentManifold* manifold : manifolds) {
    for (int i = 0; i < manifold->getNumContacts(); ++i)
      contacts.push_back(manifold->getContactPoint(i));
    manifold->clearManifold();
  }
  return contacts;
}

}  // namespace

bool PatchAlgorithm::Takes(const btCollisionObject& a, const btCollisionObject& b) {
  bool simple = true;
  for (const btCollisionObject* object : {&a, &b}) {
    // A query is no body.
    if (btRigidBody::upcast(object) == nullptr || !object->hasContactResponse()) return false;
    const RigidBody& body = RigidBody::Of(*object);
    const Settings& settings = body.settings();
    simple &=
        (settings.shape.kind == Shape::Kind::kBox || settings.shape.kind == Shape::Kind::kSphere) &&
        settings.parts.empty() && !settings.kinematic && body.thinnest() > kLargestThin;
  }
  return !simple || (IsSettlingBox(RigidBody::Of(a)) && IsSettlingBox(RigidBody::Of(b)));
}

PatchAlgorithm::~PatchAlgorithm() { Release(manifolds_); }

void PatchAlgorithm::Release(const ManifoldsOfParts& manifolds) {
  for (const auto& [parts, of_parts] : manifolds) {
    for (btPersistentManifold* manifold : of_parts) m_dispatcher->releaseManifold(manifold);
  }
}

void PatchAlgorithm::processCollision(const btCollisionObjectWrapper* a,
                                      const btCollisionObjectWrapper* b,
                                      const btDispatcherInfo& /*info*/,
                                      btManifoldResult* /*result*/) {
  if (a->getCollisionShape()->isConcave()) std::swap(a, b);
  const RigidBody& first = RigidBody::Of(*a->getCollisionObject());
  const RigidBody& second = RigidBody::Of(*b->getCollisionObject());
  const double range = RangeOf(first, second);
  ManifoldsOfParts earlier = std::exchange(manifolds_, {});
  const std::vector<NearPart> others = PartsNear(second, first, range);
  for (const NearPart& own : PartsNear(first, second, range)) {
    for (const NearPart& other : others) {
      if (!Intersect(own.bounds, other.bounds) ||
          !first.parts()[own.index].Meets(second.parts()[other.index]))
        continue;
      const std::vector<ContactPatch> patches =
          FindPatches(own.placed, other.placed, {range, Walks(first) || Walks(second) ? range : 0});
      if (patches.empty()) continue;
      manifolds_.insert(earlier.extract({own.index, other.index}));
      Manifolds& manifolds = manifolds_[{own.index, other.index}];
      const std::vector<btManifoldPoint> last_contacts = TakeContacts(manifolds);
      while (manifolds.size() < patches.size())
        manifolds.push_back(m_dispatcher->getNewManifold(&first.bullet(), &second.bullet()));
      for (size_t i = 0; i < patches.size(); ++i) {
        for (const FacingPoints& points : patches[i].points) {
          btManifoldPoint contact =
              ContactAt(points, patches[i].normal, first.bullet(), second.bullet());
          SetMaterial(contact, first, own.index, second, other.index);
          CloseGapOfBounce(contact, first.bullet(), second.bullet());
          manifolds[i]->addManifoldPoint(contact, /*isPredictive=*/true);
        }
      }
      for (const btManifoldPoint& contact : last_contacts) CarryOver(contact, manifolds);
    }
  }
  Release(earlier);
}

void PatchAlgorithm::getAllContactManifolds(btManifoldArray& manifolds) {
  for (const auto& [parts, of_parts] : manifolds_) {
    for (btPersistentManifold* manifold : of_parts) manifolds.push_back(manifold);
  }
}

}  // namespace scenecast::physics
