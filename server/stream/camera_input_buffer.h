// What a view's controller has yet to hear of.
#pragma once

#include "scenecast/v1/view.pb.h"
#include "server/scene/rig.h"

namespace scenecast::stream {

// It sees every update, and the controller only every frame. So it is the one that tells when a
// controller starts afresh. Not thread-safe.
class CameraInputBuffer {
 public:
  // In both, `shot` is the view's once the request is taken. A refusal changes nothing.
  absl::Status Take(const v1::OpenView& request, const std::shared_ptr<const scene::Shot>& shot);
  absl::Status Take(const v1::ViewUpdate& update, const std::shared_ptr<const scene::Shot>& shot);

  // Makes, ends or feeds the controller, for a frame of the latest shot.
  void Steer(std::optional<scene::Rig>& rig, double seconds_since_last);

 private:
  std::shared_ptr<const scene::Shot> shot_;
  // It is to replace the view's.
  std::optional<scene::Rig> fresh_;
  std::optional<scene::Gesture> gesture_;
};

}  // namespace scenecast::stream
