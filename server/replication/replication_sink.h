// The follower's side of replication: it takes a scene through its leader's steps.
#pragma once

#include "server/replication/replication_step.h"
#include "server/simulation/bodies/grip.h"
#include "server/state/scene_assets.h"
#include "server/state/working_state.h"

namespace scenecast::scene {

// What a follower asks of its leader. Thread-safe. Its functions are as in scene/grabbing.h.
class Leader {
 public:
  virtual ~Leader() = default;
  virtual std::optional<Grip> Grab(const std::string& id, const std::string& viewer,
                                   const glm::dvec3& anchor) = 0;
  virtual void Drag(const Grip& grip, const glm::dvec3& target) = 0;
  virtual void Release(const Grip& grip, const std::optional<glm::dvec3>& velocity) = 0;
};

class ReplicationSink {
 public:
  ReplicationSink(WorkingState& state, SceneAssets& assets) : state_(state), assets_(assets) {}

  // For a new scene, before it is shared.
  absl::Status Start(std::shared_ptr<Leader> leader, ReplicationStep first);
  // It takes the commit lock.
  absl::Status Apply(const ReplicationStep& step);

  // Null unless the scene is a follower.
  Leader* leader() const { return leader_.get(); }
  const Services& services() const { return state_.services; }
  Lookup lookup() const { return state_.published.lookup(); }

 private:
  absl::Status AdvanceTo(uint64_t tick, const ReplicationStep& step);

  WorkingState& state_;
  SceneAssets& assets_;
  std::shared_ptr<Leader> leader_;
};

}  // namespace scenecast::scene
