#include "server/physics/contacts/broadphase.h"

namespace scenecast::physics {
namespace {

// Whether `plane` is one, and the box of `other` lies wholly above it.
bool IsClearOf(const btBroadphaseProxy& plane, const btBroadphaseProxy& other) {
  const RigidBody& body = RigidBody::Of(plane);
  if (body.settings().shape.kind != Shape::Kind::kPlane) return false;
  const btTransform& place = body.bullet().getWorldTransform();
  const btVector3 up = place.getBasis().getColumn(1);
  const btDbvtVolume& box = static_cast<const btDbvtProxy&>(other).leaf->volume;
  return up.dot(box.Center() - place.getOrigin()) > up.absolute().dot(box.Extents());
}

// Whether both are dynamic, and the middle of one is inside the other. A compound body may be
// hollow there.
bool AreInOneAnother(const RigidBody& a, const RigidBody& b) {
  const auto is_whole = [](const RigidBody& body) {
    return body.settings().dynamics && body.settings().parts.empty();
  };
  return is_whole(a) && is_whole(b) &&
         a.bullet().getCenterOfMassPosition().distance(b.bullet().getCenterOfMassPosition()) <
             std::max(a.thinnest(), b.thinnest());
}

bool AreClear(const btBroadphaseProxy& a, const btBroadphaseProxy& b) {
  return IsClearOf(a, b) || IsClearOf(b, a);
}

class PairAdder final : public btBroadphaseAabbCallback {
 public:
  PairAdder(btOverlappingPairCache& pairs, btBroadphaseProxy& own) : pairs_(pairs), own_(own) {}

  bool process(const btBroadphaseProxy* proxy) override {
    if (proxy != &own_) pairs_.addOverlappingPair(&own_, const_cast<btBroadphaseProxy*>(proxy));
    return true;
  }

 private:
  btOverlappingPairCache& pairs_;
  btBroadphaseProxy& own_;
};

}  // namespace

Broadphase::Broadphase(uint64_t most_pairs) : most_pairs_(most_pairs) {
  m_paircache->setOverlapFilterCallback(this);
}

btBroadphaseProxy* Broadphase::createProxy(const btVector3& low, const btVector3& high, int shape,
                                           void* object, int group, int mask,
                                           btDispatcher* dispatcher) {
  // Colliders that come in a row would make the tree a list.
  if (++added_ > 64 + m_sets[0].m_leaves / 4) {
    m_sets[0].optimizeTopDown(8);
    added_ = 0;
  }
  return btDbvtBroadphase::createProxy(low, high, shape, object, group, mask, dispatcher);
}

// A kinematic shell may have gone right past what lay on it.
void Broadphase::setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
                         btDispatcher* dispatcher) {
  btVector3 least = low;
  btVector3 most = high;
  if (const RigidBody& body = RigidBody::Of(*proxy);
      body.bullet().isKinematicObject() && !body.settings().shape.convex()) {
    body.ShapeOfPart(0).getAabb(body.place_for_contacts(), least, most);
    least.setMin(low);
    most.setMax(high);
  }
  btDbvtBroadphase::setAabb(proxy, least, most, dispatcher);
}

// New pairs were found as their boxes moved.
void Broadphase::calculateOverlappingPairs(btDispatcher* dispatcher) {
  if (std::exchange(m_needcleanup, false)) DropPartedPairs(dispatcher);
  RetryUnpaired();
}

bool Broadphase::HasRoom(uint64_t most) const {
  return static_cast<uint64_t>(m_paircache->getNumOverlappingPairs()) < most;
}

void Broadphase::RetryUnpaired() {
  for (auto next = unpaired_.begin(); next != unpaired_.end() && HasRoom(most_pairs_);) {
    RigidBody& body = *next->second;
    unpaired_.erase(next);
    auto& proxy = *static_cast<btDbvtProxy*>(body.bullet().getBroadphaseHandle());
    PairAdder adder(*m_paircache, proxy);
    aabbTest(proxy.leaf->volume.Mins(), proxy.leaf->volume.Maxs(), adder);
    if (!unpaired_.contains(body.number()) && body.bullet().getInvMass() == 0)
      body.SetFrozen(false);
    next = unpaired_.upper_bound(body.number());
  }
  for (const auto& [number, body] : unpaired_) body->SetFrozen(true);
}

void Broadphase::DropPartedPairs(btDispatcher* dispatcher) {
  btBroadphasePairArray& pairs = m_paircache->getOverlappingPairArray();
  for (int i = pairs.size(); i-- > 0;) {
    auto* a = static_cast<btDbvtProxy*>(pairs[i].m_pProxy0);
    auto* b = static_cast<btDbvtProxy*>(pairs[i].m_pProxy1);
    if (!Intersect(a->leaf->volume, b->leaf->volume) || AreClear(*a, *b))
      m_paircache->removeOverlappingPair(a, b, dispatcher);
  }
}

bool Broadphase::needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const {
  if (!RigidBody::Of(*a).Meets(RigidBody::Of(*b)) || AreClear(*a, *b)) return false;
  // A crowd at one point must leave pairs for its floor, and for the rest of the scene. It needs
  // only a few to push it apart.
  const bool crowded = AreInOneAnother(RigidBody::Of(*a), RigidBody::Of(*b));
  if (HasRoom(crowded ? (most_pairs_ + 3) / 4 : most_pairs_) ||
      m_paircache->findPair(a, b) != nullptr)
    return true;
  for (RigidBody* body : {&RigidBody::Of(*a), &RigidBody::Of(*b)}) {
    if (!crowded && body->settings().dynamics) unpaired_[body->number()] = body;
  }
  return false;
}

}  // namespace scenecast::physics
