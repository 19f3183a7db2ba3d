#include "server/physics/joint_solver.h"

#include <map>

namespace scenecast::physics {
namespace {

// The trees are solved after the first pass, the last, and some between.
constexpr int kPassesBetweenTrees = 8;
constexpr int kPassesWithJoints = 4 * kPassesBetweenTrees + 1;

JointConstraint& JointOf(JointTree::Rows rows) {
  return *static_cast<JointConstraint*>(
      static_cast<btTypedConstraint*>(rows[0].m_originalContactPoint));
}

// A light link under a heavy load would swing to and fro faster than a step can follow, and ever
// wider. For as long as this lasts, each such body has just enough inertia that it does not.
class RaisedInertia {
 public:
  explicit RaisedInertia(std::span<btTypedConstraint*> joints) {
    std::map<btRigidBody*, btVector3> needed;
    for (btTypedConstraint* joint : joints) {
      const std::array<btVector3, 2> least = static_cast<JointConstraint*>(joint)->LeastInertia();
      needed.try_emplace(&joint->getRigidBodyA(), 0, 0, 0).first->second += least[0];
      needed.try_emplace(&joint->getRigidBodyB(), 0, 0, 0).first->second += least[1];
    }
    for (const auto& [body, least] : needed) {
      const btVector3 own = body->getInvInertiaDiagLocal();
      btVector3 excess = own * least;
      if (excess[excess.maxAxis()] <= 1) continue;
      excess.setMax({1, 1, 1});
      earlier_.emplace_back(body, own);
      SetInverseInertia(*body, own / excess);
    }
  }
  RaisedInertia(const RaisedInertia&) = delete;
  ~RaisedInertia() {
    for (const auto& [body, own] : earlier_) SetInverseInertia(*body, own);
  }

 private:
  static void SetInverseInertia(btRigidBody& body, const btVector3& inverse) {
    body.setInvInertiaDiagLocal(inverse);
    body.updateInertiaTensor();
  }

  std::vector<std::pair<btRigidBody*, btVector3>> earlier_;
};

}  // namespace

std::vector<JointTree::Rows> JointSolver::RowsOfJoints() {
  std::vector<JointTree::Rows> joints;
  btConstraintArray& rows = m_tmpSolverNonContactConstraintPool;
  for (int first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() &&
           rows[end].m_originalContactPoint == rows[first].m_originalContactPoint)
      ++end;
    joints.emplace_back(&rows[first], end - first);
  }
  return joints;
}

btScalar JointSolver::solveGroup(btCollisionObject** bodies, int body_count,
                                 btPersistentManifold** manifolds, int manifold_count,
                                 btTypedConstraint** joints, int joint_count,
                                 const btContactSolverInfo& info, btIDebugDraw* drawer,
                                 btDispatcher* dispatcher) {
  if (joint_count == 0)
    return btSequentialImpulseConstraintSolver::solveGroup(
        bodies, body_count, manifolds, manifold_count, joints, 0, info, drawer, dispatcher);
  const RaisedInertia raised({joints, static_cast<size_t>(joint_count)});
  btContactSolverInfo own = info;
  own.m_numIterations = kPassesWithJoints;
  solveGroupCacheFriendlySetup(bodies, body_count, manifolds, manifold_count, joints, joint_count,
                               own, drawer);
  const std::span<btSolverBody> solved(&m_tmpSolverBodyPool[0], m_tmpSolverBodyPool.size());
  const std::vector<JointTree::Rows> all = RowsOfJoints();
  for (const JointTree::Rows& rows : all) {
    for (size_t i = 0; i < rows.size(); ++i) {
      btSolverConstraint& row = rows[i];
      // Bullet leaves a row's softness out of its effective mass, and so diverges on a soft one.
      const double share = 1 / (1 + row.m_cfm * row.m_jacDiagABInv);
      row.m_rhs *= share;
      row.m_jacDiagABInv *= share;
      row.m_cfm *= row.m_jacDiagABInv;
      AddImpulse(row, btClamped(JointOf(rows).impulses[i], row.m_lowerLimit, row.m_upperLimit),
                 solved);
    }
  }
  trees_ = JointTree::Spanning(all, solved);
  solveGroupCacheFriendlyIterations(bodies, body_count, manifolds, manifold_count, joints,
                                    joint_count, own, drawer);
  trees_.clear();
  for (const JointTree::Rows& rows : all) {
    for (size_t i = 0; i < rows.size(); ++i)
      JointOf(rows).impulses[i] =
          std::isfinite(rows[i].m_appliedImpulse) ? rows[i].m_appliedImpulse : 0;
  }
  return solveGroupCacheFriendlyFinish(bodies, body_count, own);
}

btScalar JointSolver::solveSingleIteration(int iteration, btCollisionObject** bodies,
                                           int body_count, btPersistentManifold** manifolds,
                                           int manifold_count, btTypedConstraint** joints,
                                           int joint_count, const btContactSolverInfo& info,
                                           btIDebugDraw* drawer) {
  const btScalar residual = btSequentialImpulseConstraintSolver::solveSingleIteration(
      iteration, bodies, body_count, manifolds, manifold_count, joints, joint_count, info, drawer);
  if (iteration % kPassesBetweenTrees == 0) {
    for (JointTree& tree : trees_) tree.Solve();
  }
  return residual;
}

}  // namespace scenecast::physics
