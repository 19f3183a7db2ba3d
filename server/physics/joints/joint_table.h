// The joints of a world. Each is in Bullet for as long as both of its bodies are.
#pragma once

#include <map>
#include <set>

#include "server/physics/joints/joint_constraint.h"

namespace scenecast::physics {

class JointTable {
 public:
  using Bodies = std::map<uint64_t, std::unique_ptr<RigidBody>>;

  // Both outlive it.
  JointTable(btDiscreteDynamicsWorld& world, const Bodies& bodies);

  // These two are as in World. They return whether anything changed.
  bool Put(uint64_t number, const JointSettings& settings, const JointEnd& first,
           const JointEnd& second);
  bool Remove(uint64_t number);
  // Before the body is destroyed. Its joints come back with the next body of that number.
  void DetachFrom(uint64_t body);
  void WakeJoinedTo(uint64_t body);
  void BeforeStep(double seconds);

 private:
  struct Entry {
    JointSettings settings;
    JointEnd first;
    JointEnd second;
    std::unique_ptr<JointConstraint> constraint{};
  };

  // Null if there is none.
  RigidBody* BodyOf(const JointEnd& end);
  void Wake(const Entry& entry);
  void Attach(Entry& entry);
  void Detach(Entry& entry);

  btDiscreteDynamicsWorld& world_;
  const Bodies& bodies_;
  // It stands for the world, and is not in it. Bullet's own is shared among threads.
  RigidBody ground_;
  std::map<uint64_t, Entry> entries_;
  // Each is the number of a body and that of one of its joints.
  std::set<std::pair<uint64_t, uint64_t>> by_body_;
};

}  // namespace scenecast::physics
