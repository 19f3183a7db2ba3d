#include "server/scene/sightline.h"

#include "server/scene/placement.h"

namespace scenecast::scene {

Sightline SightlineThrough(const Viewpoint& viewpoint, image::Size size, const glm::dvec2& pixel) {
  Sightline line{viewpoint, viewpoint};
  Lens& lens = line.camera.lens;
  if (lens.orthographic_height) *lens.orthographic_height /= size.height;
  lens.fov_degrees =
      glm::degrees(2 * std::atan(std::tan(glm::radians(lens.fov_degrees) / 2) / size.height));
  line.ray.lens = lens;
  const glm::dvec2 share = pixel / glm::dvec2(size.width, size.height);
  const glm::dvec3 start = viewpoint.PointAt(share, 0, size);
  const glm::dvec3 way = viewpoint.PointAt(share, 1, size) - start;
  line.ray.position += start;
  line.ray.rotation = FacingRotation(way);
  line.ray.lens.near *= glm::length(way);
  line.ray.lens.far *= glm::length(way);
  return line;
}

Sightline SightlineAlong(const glm::dvec3& origin, const glm::dvec3& direction, double length,
                         uint32_t layer_mask) {
  Viewpoint ray{origin, FacingRotation(direction)};
  // A rasteriser places edges to 1/256 of this.
  ray.lens.orthographic_height = 0.01;
  ray.lens.near = 1e-6;
  ray.lens.far = length;
  ray.lens.layer_mask = layer_mask;
  return {ray, ray};
}

}  // namespace scenecast::scene
