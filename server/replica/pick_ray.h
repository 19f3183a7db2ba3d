// A line along which the renderer is asked what shows.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/replica/shot.h"

namespace scenecast::scene {

// Both viewpoints are for a picture of one pixel.
struct PickRay {
  // What billboards and lines face.
  Viewpoint camera;
  Viewpoint ray;

  glm::dvec3 direction() const { return ray.rotation * glm::dvec3(0, 0, -1); }
};

// `pixel` counts from the top left corner of a picture of that size, and may lie outside it.
PickRay PickRayThrough(const Viewpoint& viewpoint, image::Size size, const glm::dvec2& pixel);
// `direction` is of unit length.
PickRay PickRayAlong(const glm::dvec3& origin, const glm::dvec3& direction, double length,
                     uint32_t layer_mask);

// What a pick ray meets.
struct PickHit {
  // As in query.proto's Hit.
  std::string node;
  std::string part;
  std::optional<uint32_t> instance;
  glm::dvec3 point{0};
  glm::dvec3 normal{0};
  double distance = 0;
  // The dynamic body that the node is or hangs on, if any, and the point in that one's frame.
  std::string body;
  glm::dvec3 in_body{0};
};

v1::Hit HitOf(const PickHit& pick_hit);

}  // namespace scenecast::scene
