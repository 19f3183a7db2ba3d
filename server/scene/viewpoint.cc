#include "server/scene/viewpoint.h"

#include "server/scene/poser.h"

namespace scenecast::scene {

namespace {

// Nothing if there is no such camera.
std::optional<Viewpoint> ViewpointOf(const Replica& replica, const NodeOrPart& name) {
  const Replica::Node* node = replica.Find(name.node);
  if (node == nullptr) return std::nullopt;
  const Record& record = *node->record;
  const glm::dquat rotation = replica.WorldRotationOf(*node);
  if (!name.part) {
    const Lens* lens = record.Find<Lens>();
    return lens == nullptr ? std::nullopt
                           : std::optional(Viewpoint{node->world_from_node[3], rotation, *lens});
  }
  const assets::ModelPart* part = FindPart(record, *name.part);
  if (part == nullptr || !part->camera) return std::nullopt;
  const PosedPart posed = PartAt(record, *name.part, replica.position().tick);
  return Viewpoint{node->world_from_node * posed.model_from_part[3], rotation * posed.rotation,
                   LensOf(*part->camera)};
}

}  // namespace

Viewpoint ChooseViewpoint(const Replica& replica, const Shot& shot,
                          const std::function<assets::Bounds()>& content) {
  if (shot.free_camera) return *shot.free_camera;
  const std::set<std::string>& cameras = replica.cameras();
  for (const std::string& name : {shot.authored.camera(), replica.settings().active_camera,
                                  cameras.empty() ? "" : *cameras.begin()}) {
    const std::optional<Viewpoint> viewpoint = ViewpointOf(replica, NodeOrPart(name));
    if (!viewpoint) continue;
    if (assets::IsWithinReach(viewpoint->world_from_camera())) return *viewpoint;
    break;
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
