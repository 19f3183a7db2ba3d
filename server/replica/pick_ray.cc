#include "server/replica/pick_ray.h"

#include "server/components/node/placement.h"
#include "server/model/values.h"

namespace scenecast::scene {

PickRay PickRayThrough(const Viewpoint& viewpoint, image::Size size, const glm::dvec2& pixel) {
  PickRay line{viewpoint, viewpoint};
  Camera& lens = line.camera.lens;
  if (lens.orthographic_height) *lens.orthographic_height /= size.height;
  lens.fov_degrees =
      glm::degrees(2 * std::atan(std::tan(glm::radians(lens.fov_degrees) / 2) / size.height));
  lens.intrinsics.reset();
  line.ray.lens = lens;
  const glm::dvec2 share = pixel / glm::dvec2(size.width, size.height);
  const glm::dvec3 start = viewpoint.PointAt(share, 0, size);
  glm::dvec3 way = viewpoint.PointAt(share, 1, size) - start;
  if (const auto& model = viewpoint.lens.intrinsics; model && model->distorts()) {
    const std::optional<glm::dvec3> seen = model->Unproject(share * model->size);
    // Beside a fisheye's circle there is nothing.
    if (!seen) line.ray.lens.layer_mask = 0;
    if (seen) way = viewpoint.rotation * (*seen * glm::dvec3(1, -1, -1)) / std::max(seen->z, 0.5);
  }
  line.ray.position += start;
  line.ray.rotation = FacingRotation(way);
  line.ray.lens.near *= glm::length(way);
  line.ray.lens.far *= glm::length(way);
  return line;
}

PickRay PickRayAlong(const glm::dvec3& origin, const glm::dvec3& direction, double length,
                     uint32_t layer_mask) {
  Viewpoint ray{origin, FacingRotation(direction)};
  // A rasteriser places edges to 1/256 of this.
  ray.lens.orthographic_height = 0.01;
  ray.lens.near = 1e-6;
  ray.lens.far = length;
  ray.lens.layer_mask = layer_mask;
  return {ray, ray};
}

v1::Hit HitOf(const PickHit& pick_hit) {
  v1::Hit hit;
  if (pick_hit.node.empty()) return hit;
  hit.set_node(pick_hit.node);
  hit.set_part(pick_hit.part);
  if (pick_hit.instance) hit.set_instance(*pick_hit.instance);
  Write(pick_hit.point, *hit.mutable_point());
  Write(pick_hit.normal, *hit.mutable_normal());
  hit.set_distance(pick_hit.distance);
  if (pick_hit.local_point) Write(*pick_hit.local_point, *hit.mutable_local_point());
  hit.set_snap(pick_hit.snap);
  if (pick_hit.snap == v1::SNAP_EDGE) {
    Write(pick_hit.edge[0], *hit.mutable_edge_start());
    Write(pick_hit.edge[1], *hit.mutable_edge_end());
  }
  return hit;
}

}  // namespace scenecast::scene
