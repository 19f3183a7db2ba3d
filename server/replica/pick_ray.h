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
  // How many of its pixels away a vertex or an edge may be to be snapped to. 0 for no snapping.
  double snap = 0;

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
  // Nothing for a collider's.
  std::optional<glm::dvec3> local_point{};
  v1::Snap snap = v1::SNAP_UNSPECIFIED;
  std::array<glm::dvec3, 2> edge{};
};

v1::Hit HitOf(const PickHit& pick_hit);

}  // namespace scenecast::scene
