#include "server/replica/cameras.h"

#include "server/replica/viewpoint.h"

namespace scenecast::scene {
namespace {

// A pane that names no camera has the viewer's seat, if there is one.
void TakeSeat(const Replica& replica, const std::string& viewer, Pane& pane, Cameras& cameras) {
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* seat = node->record->Find<Seat>();
    if (seat == nullptr) continue;
    cameras.seated.push_back(seat->viewer);
    if (seat->viewer != viewer || !pane.camera.empty() || pane.free_camera) continue;
    pane.camera = id;
    pane.shown_cameras_only = false;
    cameras.seat = *seat;
  }
}

std::optional<sim::Pose> PoseToFollow(const Replica& replica, const std::string& id) {
  const Replica::Node* node = replica.Find(id);
  if (node == nullptr || !assets::IsWithinReach(glm::dmat4(node->world_from_node)))
    return std::nullopt;
  return sim::Pose{node->world_from_node[3], replica.WorldRotationOf(*node)};
}

}  // namespace

Cameras ChooseCameras(const Replica& replica, const std::shared_ptr<const Shot>& shot,
                      const Content& content, const std::string& viewer,
                      CameraController* controller) {
  std::optional<CameraController> fresh;
  if (controller == nullptr && shot->controller) controller = &fresh.emplace(shot);
  Cameras cameras;
  for (Pane pane : shot->panes) {
    const bool first = cameras.viewpoints.empty();
    if (first) TakeSeat(replica, viewer, pane, cameras);
    Viewpoint viewpoint = ChooseViewpoint(replica, pane, content);
    if (first && shot->controller) {
      viewpoint =
          controller->Steer({viewpoint, pane.size, content.bounds,
                             PoseToFollow(replica, shot->controller->node), replica.settings().up});
      cameras.controller = controller->pose();
    }
    std::ranges::copy(shot->sections, std::back_inserter(viewpoint.lens.sections));
    cameras.viewpoints.push_back(Shaken(viewpoint, replica.position().tick));
  }
  return cameras;
}

}  // namespace scenecast::scene
