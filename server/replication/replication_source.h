// The leader's side of replication: it gives each of a scene's publications to its followers.
#pragma once

#include "server/replication/replication_stream.h"
#include "server/state/scene_assets.h"
#include "server/state/working_state.h"

namespace scenecast::scene {

class ReplicationSource final : public PublishListener {
 public:
  // It listens to what `state` publishes.
  ReplicationSource(WorkingState& state, const SceneAssets& assets);

  // The stream gets the scene as it is, and then each step, until it is dropped. This takes the
  // commit lock.
  absl::StatusOr<std::shared_ptr<ReplicationStream>> Open();

  void OnPublish(const Publication& publication) override;

 private:
  WorkingState& state_;
  const SceneAssets& assets_;
  std::vector<std::weak_ptr<ReplicationStream>> streams_;
};

}  // namespace scenecast::scene
