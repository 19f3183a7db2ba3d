#include "server/physics/contacts/narrowphase.h"

#include "server/physics/contacts/patch_algorithm.h"
#include "server/physics/rigid_body.h"

namespace scenecast::physics {
namespace {

constexpr int kMostDeepContacts = 4;
// Of the thinner one's inner radius.
constexpr double kDeepShare = 0.25;

void DropAlgorithm(btBroadphasePair& pair, btDispatcher& dispatcher) {
  if (btCollisionAlgorithm* algorithm = std::exchange(pair.m_algorithm, nullptr)) {
    algorithm->~btCollisionAlgorithm();
    dispatcher.freeCollisionAlgorithm(algorithm);
  }
}

bool IsDeeperThan(double depth, btCollisionAlgorithm& algorithm) {
  thread_local btManifoldArray manifolds;
  manifolds.resize(0);
  algorithm.getAllContactManifolds(manifolds);
  for (int i = 0; i < manifolds.size(); ++i) {
    for (int point = 0; point < manifolds[i]->getNumContacts(); ++point) {
      if (manifolds[i]->getContactPoint(point).getDistance() < -depth) return true;
    }
  }
  return false;
}

}  // namespace

btCollisionAlgorithm* Dispatcher::findAlgorithm(const btCollisionObjectWrapper* a,
                                                const btCollisionObjectWrapper* b,
                                                btPersistentManifold* shared,
                                                ebtDispatcherQueryType query) {
  if (!PatchAlgorithm::Takes(*a->getCollisionObject(), *b->getCollisionObject()))
    return btCollisionDispatcher::findAlgorithm(a, b, shared, query);
  return new (allocateCollisionAlgorithm(sizeof(PatchAlgorithm))) PatchAlgorithm(*this);
}

void FindContactsOfPair(btBroadphasePair& pair, btCollisionDispatcher& dispatcher,
                        const btDispatcherInfo& info) {
  RigidBody* a = &RigidBody::Of(*pair.m_pProxy0);
  RigidBody* b = &RigidBody::Of(*pair.m_pProxy1);
  if (!a->settings().dynamics) std::swap(a, b);
  if (!a->settings().dynamics || a->settings().trigger || b->settings().trigger)
    return btCollisionDispatcher::defaultNearCallback(pair, dispatcher, info);

  // Those with what does not move are counted apart, so that a crowd still stands on its floor.
  const bool both_move = b->settings().dynamics.has_value();
  int& of_a = both_move ? a->deep_contacts.with_dynamic : a->deep_contacts.with_others;
  int& of_b = both_move ? b->deep_contacts.with_dynamic : of_a;
  if (std::min(of_a, of_b) >= kMostDeepContacts) return DropAlgorithm(pair, dispatcher);
  if (PatchAlgorithm::Takes(a->bullet(), b->bullet()) &&
      dynamic_cast<PatchAlgorithm*>(pair.m_algorithm) == nullptr)
    DropAlgorithm(pair, dispatcher);
  btCollisionDispatcher::defaultNearCallback(pair, dispatcher, info);
  const double thinnest = both_move ? std::min(a->thinnest(), b->thinnest()) : a->thinnest();
  if (pair.m_algorithm == nullptr || !IsDeeperThan(kDeepShare * thinnest, *pair.m_algorithm))
    return;
  ++of_a;
  if (both_move) ++of_b;
}

}  // namespace scenecast::physics
