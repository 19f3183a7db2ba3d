#include "server/physics/joints/joint_solver.h"

#include <map>

namespace scenecast::physics {
namespace {

// The trees are solved after the first pass, the last, and some between.
constexpr int kPassesBetweenTrees = 8;

JointConstraint& JointOf(JointTree::Rows rows) {
  return *static_cast<JointConstraint*>(
      static_cast<btTypedConstraint*>(rows[0].m_originalContactPoint));
}

// Its body has no other joint, and hangs from what it cannot move.
bool IsPendulum(const btTypedConstraint& joint) {
  const btRigidBody& a = joint.getRigidBodyA();
  const btRigidBody& b = joint.getRigidBodyB();
  return a.getInvMass() * b.getInvMass() == 0 &&
         RigidBody::Of(a.getInvMass() > 0 ? a : b).joint_count == 1;
}

// A light link under a heavy load would swing to and fro faster than a step can follow, and ever
// wider. For as long as this lasts, each such body has just enough inertia that it does not.
class RaisedInertia {
 public:
  explicit RaisedInertia(std::span<btTypedConstraint*> joints) {
    std::map<btRigidBody*, btVector3> needed;
    for (btTypedConstraint* joint : joints) {
      if (IsPendulum(*joint)) continue;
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
      // It keeps its momentum, and so cannot gain energy.
      const btMatrix3x3& axes = body->getWorldTransform().getBasis();
      body->setAngularVelocity(axes * (body->getAngularVelocity() * axes / excess));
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

void JointSolver::UpdateSpeeds() {
  for (size_t joint = 0; joint < joints_.size(); ++joint) {
    const JointTree::Rows rows = joints_[joint];
    const auto speeds = JointOf(rows).Speeds(m_tmpSolverBodyPool[rows[0].m_solverBodyIdA],
                                             m_tmpSolverBodyPool[rows[0].m_solverBodyIdB]);
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i].m_rhs += (speeds[i] - speeds_[joint][i]) * rows[i].m_jacDiagABInv;
    speeds_[joint] = speeds;
  }
}

btScalar JointSolver::solveGroup(btCollisionObject** bodies, int body_count,
                                 btPersistentManifold** manifolds, int manifold_count,
                                 btTypedConstraint** joints, int joint_count,
                                 const btContactSolverInfo& info, btIDebugDraw* drawer,
                                 btDispatcher* dispatcher) {
  const btContactSolverInfo own =
      SuitedTo({manifolds, static_cast<size_t>(manifold_count)}, joint_count > 0, info);
  if (joint_count == 0)
    return ContactSolver::solveGroup(bodies, body_count, manifolds, manifold_count, joints, 0, own,
                                     drawer, dispatcher);
  const RaisedInertia raised({joints, static_cast<size_t>(joint_count)});

  solveGroupCacheFriendlySetup(bodies, body_count, manifolds, manifold_count, joints, joint_count,
                               own, drawer);
  const std::span<btSolverBody> solved = solver_bodies();
  joints_ = RowsOfJoints();
  speeds_.assign(joints_.size(), {});
  for (const JointTree::Rows& rows : joints_) {
    for (size_t i = 0; i < rows.size(); ++i) {
      btSolverConstraint& row = rows[i];
      // Bullet leaves a row's softness out of its effective mass, and so diverges on a soft one.
      const double share = 1 / (1 + row.m_cfm * row.m_jacDiagABInv);
      row.m_rhs *= share;
      row.m_jacDiagABInv *= share;
      row.m_cfm = row.m_cfm * row.m_jacDiagABInv + JointTree::kLeastSoftness;
      AddImpulse(row, btClamped(JointOf(rows).impulses[i], row.m_lowerLimit, row.m_upperLimit),
                 solved);
    }
  }
  UpdateSpeeds();
  trees_ = JointTree::Spanning(joints_, solved);
  solveGroupCacheFriendlyIterations(bodies, body_count, manifolds, manifold_count, joints,
                                    joint_count, own, drawer);
  trees_.clear();
  for (const JointTree::Rows& rows : std::exchange(joints_, {})) {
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
  const btScalar residual = ContactSolver::solveSingleIteration(
      iteration, bodies, body_count, manifolds, manifold_count, joints, joint_count, info, drawer);
  if (joints_.empty()) return residual;
  static_assert(kCarefulPasses % kPassesBetweenTrees == 1);
  if (iteration % kPassesBetweenTrees == 0) {
    for (JointTree& tree : trees_) tree.Solve();
    if (iteration + 1 < kCarefulPasses) UpdateSpeeds();
  }
  // Bullet would stop early at 0, though the speeds have changed.
  return HUGE_VAL;
}

}  // namespace scenecast::physics
