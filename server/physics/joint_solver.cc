#include "server/physics/joint_solver.h"

#include "server/physics/joint_constraint.h"

namespace scenecast::physics {
namespace {

constexpr int kIterationsWithJoints = 40;

}  // namespace

template <typename Visit>
void JointSolver::ForEachRow(const Visit& visit) {
  btConstraintArray& rows = m_tmpSolverNonContactConstraintPool;
  for (int i = 0, first = 0; i < rows.size(); ++i) {
    void* joint = rows[i].m_originalContactPoint;
    if (joint != rows[first].m_originalContactPoint) first = i;
    visit(
        rows[i],
        static_cast<JointConstraint*>(static_cast<btTypedConstraint*>(joint))->impulses[i - first]);
  }
}

btScalar JointSolver::solveGroup(btCollisionObject** bodies, int body_count,
                                 btPersistentManifold** manifolds, int manifold_count,
                                 btTypedConstraint** joints, int joint_count,
                                 const btContactSolverInfo& info, btIDebugDraw* drawer,
                                 btDispatcher* /*dispatcher*/) {
  btContactSolverInfo own = info;
  if (joint_count > 0) own.m_numIterations = kIterationsWithJoints;
  solveGroupCacheFriendlySetup(bodies, body_count, manifolds, manifold_count, joints, joint_count,
                               own, drawer);
  ForEachRow([&](btSolverConstraint& row, double impulse) {
    // Bullet leaves a row's softness out of its effective mass, and so diverges on a soft one.
    const double share = 1 / (1 + row.m_cfm * row.m_jacDiagABInv);
    row.m_rhs *= share;
    row.m_jacDiagABInv *= share;
    row.m_cfm *= row.m_jacDiagABInv;
    row.m_appliedImpulse = btClamped(impulse, row.m_lowerLimit, row.m_upperLimit);
    btSolverBody& a = m_tmpSolverBodyPool[row.m_solverBodyIdA];
    btSolverBody& b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
    a.internalApplyImpulse(row.m_contactNormal1 * a.internalGetInvMass(), row.m_angularComponentA,
                           row.m_appliedImpulse);
    b.internalApplyImpulse(row.m_contactNormal2 * b.internalGetInvMass(), row.m_angularComponentB,
                           row.m_appliedImpulse);
  });
  solveGroupCacheFriendlyIterations(bodies, body_count, manifolds, manifold_count, joints,
                                    joint_count, own, drawer);
  ForEachRow([](const btSolverConstraint& row, double& impulse) {
    impulse = std::isfinite(row.m_appliedImpulse) ? row.m_appliedImpulse : 0;
  });
  return solveGroupCacheFriendlyFinish(bodies, body_count, own);
}

}  // namespace scenecast::physics
