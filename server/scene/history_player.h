// Shows a view the moments of a scene's history, one after another.
#pragma once

#include "server/scene/past_scene.h"

namespace scenecast::scene {

// Its scene follows each moment as a fleet's follower does its leader. So its clock stands, nothing
// can be grabbed, and a render worker is sent only what differs. Not thread-safe.
class HistoryPlayer {
 public:
  static absl::StatusOr<std::unique_ptr<HistoryPlayer>> Open(std::shared_ptr<Scene> present,
                                                             const v1::Moment& moment);

  HistoryPlayer() = default;
  HistoryPlayer(const HistoryPlayer&) = delete;
  ~HistoryPlayer();

  const std::shared_ptr<Scene>& scene() const { return shown_; }
  // If it fails, the scene stays as it was.
  absl::Status AdvanceTo(const v1::Moment& moment);

 private:
  std::shared_ptr<Scene> present_;
  // Null after a failure.
  std::unique_ptr<PastScene> past_;
  std::shared_ptr<Scene> shown_;
};

}  // namespace scenecast::scene
