#include "server/physics/contacts/contact_solver.h"

#include <algorithm>

#include "server/physics/rigid_body.h"

namespace scenecast::physics {
namespace {

bool HasThinBody(const btPersistentManifold* manifold) {
  const auto is_thin = [](const btCollisionObject* object) {
    const RigidBody& body = RigidBody::Of(*object);
    return body.settings().dynamics && body.thinnest() <= kLargestThin;
  };
  return is_thin(manifold->getBody0()) || is_thin(manifold->getBody1());
}

bool KeepsFriction(const btContactSolverInfo& info) {
  return (info.m_solverMode & SOLVER_USE_2_FRICTION_DIRECTIONS) != 0;
}

}  // namespace

void AddImpulse(btSolverConstraint& row, double impulse, std::span<btSolverBody> bodies) {
  btSolverBody& a = bodies[row.m_solverBodyIdA];
  btSolverBody& b = bodies[row.m_solverBodyIdB];
  row.m_appliedImpulse += impulse;
  a.internalApplyImpulse(row.m_contactNormal1 * a.internalGetInvMass(), row.m_angularComponentA,
                         impulse);
  b.internalApplyImpulse(row.m_contactNormal2 * b.internalGetInvMass(), row.m_angularComponentB,
                         impulse);
}

btVector3 FrictionOf(const btManifoldPoint& contact) {
  return contact.m_lateralFrictionDir1 * contact.m_appliedImpulseLateral1 +
         contact.m_lateralFrictionDir2 * contact.m_appliedImpulseLateral2;
}

btContactSolverInfo ContactSolver::SuitedTo(std::span<btPersistentManifold*> manifolds,
                                            bool has_joints, btContactSolverInfo info) {
  if (!has_joints && std::ranges::none_of(manifolds, HasThinBody)) return info;
  info.m_numIterations = kCarefulPasses;
  info.m_warmstartingFactor = 1;
  info.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
  // An overlap is undone by moving the bodies. Any speed given for that would be kept too.
  info.m_splitImpulsePenetrationThreshold = 0;
  return info;
}

void ContactSolver::convertContacts(btPersistentManifold** manifolds, int manifold_count,
                                    const btContactSolverInfo& info) {
  // Bullet is about to choose new directions for them.
  std::vector<std::pair<const btManifoldPoint*, btVector3>> frictions;
  for (int i = 0; KeepsFriction(info) && i < manifold_count; ++i) {
    for (int k = 0; k < manifolds[i]->getNumContacts(); ++k) {
      const btManifoldPoint& contact = manifolds[i]->getContactPoint(k);
      frictions.emplace_back(&contact, FrictionOf(contact));
    }
  }
  btSequentialImpulseConstraintSolver::convertContacts(manifolds, manifold_count, info);
  int next = 0;
  for (const auto& [contact, friction] : frictions) {
    if (next == m_tmpSolverContactConstraintPool.size()) break;
    const btSolverConstraint& support = m_tmpSolverContactConstraintPool[next];
    if (support.m_originalContactPoint != contact) continue;
    ++next;
    int row = support.m_frictionIndex;
    for (const btVector3& along : {contact->m_lateralFrictionDir1, contact->m_lateralFrictionDir2})
      AddImpulse(m_tmpSolverContactFrictionConstraintPool[row++], friction.dot(along),
                 solver_bodies());
  }
}

btScalar ContactSolver::solveSingleIteration(int iteration, btCollisionObject** bodies,
                                             int body_count, btPersistentManifold** manifolds,
                                             int manifold_count, btTypedConstraint** joints,
                                             int joint_count, const btContactSolverInfo& info,
                                             btIDebugDraw* drawer) {
  const btScalar residual = btSequentialImpulseConstraintSolver::solveSingleIteration(
      iteration, bodies, body_count, manifolds, manifold_count, joints, joint_count, info, drawer);
  // Bullet leaves the friction of a contact as it is once nothing presses there.
  for (int i = 0; KeepsFriction(info) && i < m_tmpSolverContactFrictionConstraintPool.size(); ++i) {
    btSolverConstraint& row = m_tmpSolverContactFrictionConstraintPool[i];
    if (row.m_appliedImpulse != 0 &&
        m_tmpSolverContactConstraintPool[row.m_frictionIndex].m_appliedImpulse <= 0)
      AddImpulse(row, -row.m_appliedImpulse, solver_bodies());
  }
  return residual;
}

}  // namespace scenecast::physics
