#include "viewer/orbit.h"

#include <algorithm>
#include <numbers>

namespace scenecast::viewer {
namespace {

constexpr double kPi = std::numbers::pi;

// The depth in the middle of the picture, or else the median of all that was hit, or else 0.
double SubjectDepth(const Still& still) {
  const size_t middle = size_t{still.info.height / 2} * still.info.width + still.info.width / 2;
  if (middle < still.depth.size() && still.depth[middle] > 0) return still.depth[middle];
  std::vector<float> hits = still.depth;
  std::erase(hits, 0.0F);
  std::ranges::sort(hits);
  return hits.empty() ? 0 : hits[hits.size() / 2];
}

}  // namespace

Orbit::Orbit(const Still& still) : lens_(still.info.lens) {
  const glm::dmat4& pose = still.info.world_from_camera;
  const glm::dmat4& lens = still.info.clip_from_camera;
  if (const double depth = SubjectDepth(still); depth > 0) distance_ = depth;
  first_distance_ = distance_;
  center_ = pose[3] - pose[2] * distance_;
  // From the right vector, which still says where the camera faces when it looks straight down.
  const bool level = std::abs(pose[2].y) < 0.999;
  yaw_ = level ? std::atan2(pose[2].x, pose[2].z) : std::atan2(-pose[0].z, pose[0].x);
  pitch_ = -std::asin(std::clamp(pose[2].y, -1.0, 1.0));
  fov_ = 2 * std::atan(1 / lens[1][1]);
  // An orthographic camera's zoom follows the distance, as this field of view's would.
  if (lens_.orthographic_height) fov_ = 2 * std::atan(*lens_.orthographic_height / 2 / distance_);
  near_ = lens[3][2] / (lens[2][2] - 1);
  far_ = std::abs(lens[3][2] / (lens[2][2] + 1));
  if (lens_.orthographic_height) {
    near_ = (lens[3][2] + 1) / lens[2][2];
    far_ = (lens[3][2] - 1) / lens[2][2];
  }
}

void Orbit::Turn(glm::dvec2 drag) {
  yaw_ -= drag.x * kPi;
  pitch_ = std::clamp(pitch_ - drag.y * kPi, -kPi / 2, kPi / 2);
}

void Orbit::Pan(glm::dvec2 drag) {
  center_ += rotation() * glm::dvec3(-drag.x, drag.y, 0) * (2 * distance_ * std::tan(fov_ / 2));
}

void Orbit::Zoom(double steps) {
  distance_ =
      std::clamp(distance_ * std::pow(0.88, steps), first_distance_ / 1000, first_distance_ * 1000);
}

glm::dquat Orbit::rotation() const {
  return glm::angleAxis(yaw_, glm::dvec3(0, 1, 0)) * glm::angleAxis(pitch_, glm::dvec3(1, 0, 0));
}

FreeCamera Orbit::camera() const {
  // Automatic framing fits its clip planes to one pose, so leave room to move.
  return {.position = center_ + rotation() * glm::dvec3(0, 0, distance_),
          .rotation = rotation(),
          .lens = Camera{
              .fov_degrees = std::clamp(glm::degrees(fov_), 0.01, 179.0),
              .near = std::max(1e-6, std::min(near_, distance_ / 20)),
              .far = std::min(1e12, far_ + 2 * distance_),
              .fog = lens_.fog,
              .layer_mask = lens_.layer_mask,
              .orthographic_height =
                  lens_.orthographic_height
                      ? std::optional(std::clamp(2 * distance_ * std::tan(fov_ / 2), 1e-6, 1e12))
                      : std::nullopt}};
}

}  // namespace scenecast::viewer
