#include "server/scene/viewpoint.h"

#include "server/scene/placement.h"

namespace scenecast::scene {

Viewpoint ChooseViewpoint(const Replica& replica, const Shot& shot,
                          const std::function<assets::Bounds()>& content) {
  if (shot.free_camera) return *shot.free_camera;
  const std::set<std::string>& cameras = replica.cameras();
  auto id = cameras.find(shot.authored.camera());
  if (id == cameras.end()) id = cameras.find(replica.settings().active_camera);
  if (id == cameras.end()) id = cameras.begin();
  if (id != cameras.end()) {
    const Replica::Node& node = *replica.Find(*id);
    if (assets::IsWithinReach(glm::dmat4(node.world_from_node))) {
      return {node.world_from_node[3], replica.WorldRotationOf(node), *node.record->Find<Lens>()};
    }
  }
  return FrameBounds(content(), shot.size);
}

Viewpoint FrameBounds(const assets::Bounds& bounds, image::Size size) {
  constexpr double kFill = 0.9;
  assets::Bounds box = bounds;
  if (box.empty()) box.Add(glm::dvec3(0));
  if (box.min == box.max) box = {box.min - 0.5, box.max + 0.5};

  Viewpoint viewpoint;
  const glm::dvec3 back = glm::normalize(glm::dvec3(0.7, 0.5, 1));
  viewpoint.rotation = FacingRotation(-back);
  const double slope_y = kFill * std::tan(glm::radians(viewpoint.lens.fov_degrees) / 2);
  const double slope_x = slope_y * size.width / size.height;
  const double radius = glm::length(box.half_size());
  // Outside the bounding sphere at least, so that the near plane has room.
  double distance = radius * 1.1;
  for (const glm::dvec3& corner : box.corners()) {
    const glm::dvec3 p = glm::inverse(viewpoint.rotation) * (corner - box.center());
    distance = std::max({distance, p.z + std::abs(p.x) / slope_x, p.z + std::abs(p.y) / slope_y});
  }
  viewpoint.position = box.center() + back * distance;
  viewpoint.lens.near = (distance - radius) / 2;
  viewpoint.lens.far = distance + 2 * radius;
  return viewpoint;
}

}  // namespace scenecast::scene
