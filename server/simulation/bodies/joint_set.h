// The joints of one scene, each with where it was assembled.
#pragma once

#include <map>
#include <set>

#include "server/physics/world.h"
#include "server/simulation/bodies/joint_design.h"

namespace scenecast::scene {

struct JointChange {
  // Where the bodies are taken to be as it is assembled.
  enum class Assembly { kAsBefore, kAtPresentPoses, kAtWrittenPoses };

  // Null for a node that has no joint now.
  std::shared_ptr<const JointDesign> design;
  Assembly assembly = Assembly::kAsBefore;
};

// Not thread-safe.
class JointSet {
 public:
  // What a joint needs to know of a body.
  struct Mount {
    uint64_t number = 0;
    physics::Frame world_from_node;
    physics::Frame node_from_shape;
  };
  using Locate = std::function<Mount(const std::string& body)>;
  struct Entry {
    uint64_t number = 0;
    std::shared_ptr<const JointDesign> design;
    // As in StoredJoint.
    physics::Frame on_other;
  };
  using Entries = std::map<std::string, Entry>;

  explicit JointSet(Locate locate) : locate_(std::move(locate)) {}

  // These three come after the world's bodies have been changed.
  void Apply(const std::map<std::string, JointChange>& changes, physics::World& world);
  // It does nothing if there is no such joint.
  void Restore(const std::string& id, const physics::Frame& on_other, physics::World& world);
  // Goes back to what `entries` once gave.
  void Revert(const Entries& earlier, physics::World& world);

  const Entries& entries() const { return entries_; }
  // The joints whose designs follow from a node.
  const std::set<std::string>& DependingOn(const std::string& node) const;
  // It rises whenever a joint is assembled or removed.
  uint64_t assemblies() const { return assemblies_; }

 private:
  void Put(const std::string& id, Entry entry, physics::World& world);
  void Remove(const std::string& id, physics::World& world);
  void Unlink(const std::string& id);
  Mount MountOf(const std::string& body) const { return body.empty() ? Mount() : locate_(body); }

  const Locate locate_;
  Entries entries_;
  absl::flat_hash_map<std::string, std::set<std::string>> dependents_;
  uint64_t last_number_ = 0;
  uint64_t assemblies_ = 0;
};

}  // namespace scenecast::scene
