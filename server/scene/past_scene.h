// A scene as it was at a moment of its history.
#pragma once

#include "server/scene/scene.h"

namespace scenecast::scene {

// It loads the moment into a scene of its own, which no catalog lists and no client edits. Not
// thread-safe, though that scene is. Each error is on the field `moment`.
class PastScene {
 public:
  static absl::StatusOr<std::unique_ptr<PastScene>> Load(Scene& present, const v1::Moment& moment);

  PastScene() = default;
  PastScene(const PastScene&) = delete;
  // It closes the scene, so that the render workers drop their copies.
  ~PastScene();

  // Give it no view, which would start a realtime clock. HistoryPlayer is for views.
  const std::shared_ptr<Scene>& scene() const { return scene_; }
  // Goes on to a later moment by running the clock, unless that has a stored state of its own.
  absl::StatusOr<bool> RunClockTo(const v1::Moment& moment);

 private:
  absl::Status RunClockTo(uint64_t tick);

  std::shared_ptr<Scene> scene_;
  // As in FoundMoment.
  uint64_t same_state_until_ = 0;
};

// The records of `scene`, and with `live` its live state.
Checkpoint ContentOf(Scene& scene, bool live);
absl::StatusOr<Checkpoint> ContentAt(Scene& present, const v1::Moment& moment, bool live);

}  // namespace scenecast::scene
