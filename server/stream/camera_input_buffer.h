// What a view's controller has yet to hear of.
#pragma once

#include "scenecast/v1/view.pb.h"
#include "server/base/time/time_source.h"
#include "server/replica/camera_controller.h"

namespace scenecast::stream {

// It sees every update, and the controller only every frame. So it is the one that tells when a
// controller starts afresh. Not thread-safe.
class CameraInputBuffer {
 public:
  // In both, `shot` is the view's once the request is taken. A refusal changes nothing.
  absl::Status Take(const v1::OpenView& request, const std::shared_ptr<const scene::Shot>& shot);
  absl::Status Take(const v1::ViewUpdate& update, const std::shared_ptr<const scene::Shot>& shot,
                    Instant now = SteadyNow());

  // What the controller must do before a frame of the latest shot.
  struct Steering {
    // If it starts afresh: the shot that it starts with, and any pose that it had reached.
    std::shared_ptr<const scene::Shot> first_shot;
    std::optional<scene::ControllerPose> reached;
    std::optional<scene::Gesture> gesture;
  };
  Steering TakeSteering() { return std::exchange(steering_, {}); }
  // When the camera is to fly home, if no input comes before.
  std::optional<Instant> home_at() const { return home_at_; }
  // Starts that flight if it is due, and says whether it was.
  bool GoHomeIfIdle(Instant now);
  void NotePose(const scene::ControllerPose& pose) { last_pose_ = pose; }
  // For a worker that does not have the controller: it goes on from its last pose, with the keys
  // that are held.
  void Resume(const std::shared_ptr<const scene::Shot>& shot, Steering& steering) const;

 private:
  std::shared_ptr<const scene::Shot> shot_;
  Steering steering_;
  std::optional<scene::ControllerPose> last_pose_;
  std::optional<glm::dvec3> held_move_;
  std::optional<Instant> home_at_;
};

}  // namespace scenecast::stream
