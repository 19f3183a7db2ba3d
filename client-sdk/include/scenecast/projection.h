// Between the world and the pixels of a picture.
#pragma once

#include <glm/mat4x4.hpp>
#include <scenecast/types.h>

namespace scenecast {

struct Ray {
  glm::dvec3 origin{0};
  // Of unit length.
  glm::dvec3 direction{0, 0, -1};
};

// One camera of a frame. Pixels count from the whole picture's top left corner, so the middle of
// the first is (0.5, 0.5).
struct Projection {
  Area area{};
  glm::dmat4 world_from_camera{1};
  glm::dmat4 clip_from_camera{1};
  // For its distortion.
  std::optional<Intrinsics> intrinsics{};

  // The pixel, which may lie outside the area, and the depth. Nothing for a point behind the
  // camera, unless a fisheye sees it.
  std::optional<glm::dvec3> ToScreen(const glm::dvec3& point) const;
  // It starts at a depth of 0. Its direction is NaN where a lens shows nothing.
  Ray RayAt(const glm::dvec2& pixel) const;
};

}  // namespace scenecast
