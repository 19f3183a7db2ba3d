// Solves contacts and joints together.
#pragma once

#include "server/physics/bullet_types.h"

namespace scenecast::physics {

// Bullet's solver, with what joints need of it: soft rows, the last step's impulses to start from,
// and more iterations.
class JointSolver final : public btSequentialImpulseConstraintSolver {
 public:
  btScalar solveGroup(btCollisionObject** bodies, int body_count, btPersistentManifold** manifolds,
                      int manifold_count, btTypedConstraint** joints, int joint_count,
                      const btContactSolverInfo& info, btIDebugDraw* drawer,
                      btDispatcher* dispatcher) override;

 private:
  template <typename Visit>
  void ForEachRow(const Visit& visit);
};

}  // namespace scenecast::physics
