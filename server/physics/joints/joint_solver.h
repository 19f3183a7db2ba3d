// Solves contacts and joints together.
#pragma once

#include "server/physics/contacts/contact_solver.h"
#include "server/physics/joints/joint_tree.h"

namespace scenecast::physics {

// Bullet's solver, with what joints need of it: soft rows, the last step's impulses to start from,
// and an exact solution of each tree of joints between its own passes.
class JointSolver final : public ContactSolver {
 public:
  btScalar solveGroup(btCollisionObject** bodies, int body_count, btPersistentManifold** manifolds,
                      int manifold_count, btTypedConstraint** joints, int joint_count,
                      const btContactSolverInfo& info, btIDebugDraw* drawer,
                      btDispatcher* dispatcher) override;

 private:
  btScalar solveSingleIteration(int iteration, btCollisionObject** bodies, int body_count,
                                btPersistentManifold** manifolds, int manifold_count,
                                btTypedConstraint** joints, int joint_count,
                                const btContactSolverInfo& info, btIDebugDraw* drawer) override;
  std::vector<JointTree::Rows> RowsOfJoints();
  void UpdateSpeeds();

  // Of the group that is being solved.
  std::vector<JointTree::Rows> joints_;
  // Those that each joint's rows ask for at present.
  std::vector<std::array<double, JointConstraint::kMostRows>> speeds_;
  std::vector<JointTree> trees_;
};

}  // namespace scenecast::physics
