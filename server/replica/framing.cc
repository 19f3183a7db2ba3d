#include "server/replica/framing.h"

#include "server/components/node/placement.h"

namespace scenecast::scene {
namespace {

// The way from the content to an automatic camera.
constexpr glm::dvec3 kAutomaticBack(0.7, 0.5, 1);

}  // namespace

Viewpoint FrameBounds(const assets::Bounds& bounds, image::Size size, UpAxis up) {
  constexpr double kFill = 0.9;
  assets::Bounds box = bounds;
  if (box.empty()) box.Add(glm::dvec3(0));
  if (box.min == box.max) box = {box.min - 0.5, box.max + 0.5};

  Viewpoint viewpoint;
  const glm::dvec3 back = glm::normalize(kAutomaticBack);
  viewpoint.rotation = up.rotation() * FacingRotation(-back);
  const double slope_y = kFill * std::tan(glm::radians(viewpoint.lens.fov_degrees) / 2);
  const double slope_x = slope_y * size.width / size.height;
  const double radius = glm::length(box.half_size());
  // Outside the bounding sphere at least, so that the near plane has room.
  double distance = radius * 1.1;
  for (const glm::dvec3& corner : box.corners()) {
    const glm::dvec3 p = glm::inverse(viewpoint.rotation) * (corner - box.center());
    distance = std::max({distance, p.z + std::abs(p.x) / slope_x, p.z + std::abs(p.y) / slope_y});
  }
  viewpoint.position = box.center() + up.FromUpright(back) * distance;
  viewpoint.lens.near = (distance - radius) / 2;
  viewpoint.lens.far = distance + 2 * radius;
  return viewpoint;
}

Viewpoint Fitted(Viewpoint viewpoint, const Content& content, image::Size size, UpAxis up) {
  // It leaves room for a shadow on the floor.
  constexpr double kFill = 0.86;
  Camera& lens = viewpoint.lens;
  if (!lens.fit) return viewpoint;
  if (viewpoint.position == glm::dvec3(0) && viewpoint.rotation == lens.node_from_camera)
    viewpoint.rotation = up.rotation() * FacingRotation(-glm::normalize(kAutomaticBack));
  const glm::dvec2 aspect(static_cast<double>(size.width) / size.height, 1);
  const glm::dvec2 slope =
      lens.orthographic_height ? glm::dvec2(0) : kFill * lens.HalfExtentAt(1, size);

  // Along the camera's axes, from the first point. The sides of the frustum that touch the content
  // meet the plane z = 0 at `low` and `high`.
  const std::span<const glm::dvec3> points = content.outline();
  const glm::dvec3 origin = points.empty() ? glm::dvec3(0) : points[0];
  const glm::dmat3 camera_from_world = glm::mat3_cast(glm::inverse(viewpoint.rotation));
  assets::Bounds box;
  glm::dvec2 low(HUGE_VAL);
  glm::dvec2 high(-HUGE_VAL);
  const auto add = [&](const glm::dvec3& point) {
    box.Add(point);
    low = glm::min(low, glm::dvec2(point) - slope * point.z);
    high = glm::max(high, glm::dvec2(point) + slope * point.z);
  };
  for (const glm::dvec3& point : points) add(camera_from_world * (point - origin));
  if (box.empty() || box.min == box.max)
    std::ranges::for_each(assets::Bounds{glm::dvec3(-0.5), glm::dvec3(0.5)}.corners(), add);

  const double radius = glm::length(box.half_size());
  double z = box.max.z + radius / 10;
  if (lens.orthographic_height) {
    const glm::dvec2 heights = (high - low) / aspect / kFill;
    lens.orthographic_height = std::max({heights.x, heights.y, radius / 1000});
    // So that a controller can turn it.
    z += 2 * radius;
  } else {
    const glm::dvec2 distances = (high - low) / (2.0 * slope);
    z = std::max({z, distances.x, distances.y});
  }
  viewpoint.position = origin + viewpoint.rotation * glm::dvec3((low + high) / 2.0, z);
  if (!lens.written->has_near()) lens.near = (z - box.max.z) / 4;
  if (!lens.written->has_far()) lens.far = z - box.min.z + 4 * radius;
  if (lens.post != nullptr && lens.post->focus &&
      !lens.written->post().depth_of_field().has_focus_distance()) {
    auto post = std::make_shared<Post>(*lens.post);
    post->focus->distance = static_cast<float>(z - box.center().z);
    lens.post = std::move(post);
  }
  // One that was given may lie beyond the other.
  lens.far = std::max(lens.far, 1.001 * lens.near);
  return viewpoint;
}

}  // namespace scenecast::scene
