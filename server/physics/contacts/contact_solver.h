// Solves contacts, with the care that thin and jointed bodies need.
#pragma once

#include <span>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// Adds to a row's impulse, and moves its bodies by that.
void AddImpulse(btSolverConstraint& row, double impulse, std::span<btSolverBody> bodies);

// The impulse of friction that a contact gave its first body in the last step.
btVector3 FrictionOf(const btManifoldPoint& contact);

// Bullet's solver starts each step with no friction and with 85% of the last step's support. A pile
// of thin bodies cannot make that up in a step, and so creeps for ever. Wheels skid sideways. So
// a group that has a thin body or a joint starts from the whole of both, and takes more passes.
class ContactSolver : public btSequentialImpulseConstraintSolver {
 protected:
  static constexpr int kCarefulPasses = 33;

  static btContactSolverInfo SuitedTo(std::span<btPersistentManifold*> manifolds, bool has_joints,
                                      btContactSolverInfo info);
  std::span<btSolverBody> solver_bodies() {
    return {&m_tmpSolverBodyPool[0], static_cast<size_t>(m_tmpSolverBodyPool.size())};
  }

  void convertContacts(btPersistentManifold** manifolds, int manifold_count,
                       const btContactSolverInfo& info) override;
  btScalar solveSingleIteration(int iteration, btCollisionObject** bodies, int body_count,
                                btPersistentManifold** manifolds, int manifold_count,
                                btTypedConstraint** joints, int joint_count,
                                const btContactSolverInfo& info, btIDebugDraw* drawer) override;
};

}  // namespace scenecast::physics
