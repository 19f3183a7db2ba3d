// What a World is made of. Only its own files include this.
#pragma once

#include "server/physics/contacts/broadphase.h"
#include "server/physics/contacts/narrowphase.h"
#include "server/physics/joints/joint_solver.h"
#include "server/physics/joints/joint_table.h"
#include "server/physics/world.h"

namespace scenecast::physics {

struct World::Parts {
  explicit Parts(uint64_t most_pairs) : broadphase(most_pairs) {}

  void WakeAround(const RigidBody& body);

  // The world goes first, since it reads them as it does.
  std::map<uint64_t, std::unique_ptr<RigidBody>> bodies;
  // Those that are not static.
  std::map<uint64_t, RigidBody*> movers;
  glm::dvec3 gravity{0};
  // Contacts may have changed since the last step.
  bool disturbed = false;
  btDefaultCollisionConfiguration configuration;
  Dispatcher dispatcher{&configuration};
  Broadphase broadphase;
  JointSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
  JointTable joints{world, bodies};
};

}  // namespace scenecast::physics
