// Works out the cameras of one picture, before it is drawn.
#pragma once

#include "server/components/cameras/seat.h"
#include "server/replica/camera_controller.h"
#include "server/replica/framing.h"
#include "server/replica/replica.h"

namespace scenecast::scene {

struct Cameras {
  // One for each of the shot's panes.
  std::vector<Viewpoint> viewpoints;
  // Where the shot's controller has got to, if it has one.
  std::optional<ControllerPose> controller;
  // The viewers that have a seat in the scene, and the seat that the picture is from.
  std::vector<std::string> seated;
  std::optional<Seat> seat;
};

// `content` is as for ChooseViewpoint. `viewer` is empty for a still. `controller` is a view's,
// which this moves on. With null, a shot's controller is at its start.
Cameras ChooseCameras(const Replica& replica, const std::shared_ptr<const Shot>& shot,
                      const Content& content, const std::string& viewer = "",
                      CameraController* controller = nullptr);

}  // namespace scenecast::scene
