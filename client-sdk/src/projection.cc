#include <scenecast/projection.h>

namespace scenecast {

std::optional<glm::dvec3> Projection::ToScreen(const glm::dvec3& point) const {
  const glm::dvec3 seen =
      (point - glm::dvec3(world_from_camera[3])) * glm::dmat3(world_from_camera);
  if (!(seen.z < 0)) return std::nullopt;
  const glm::dvec4 clip = clip_from_camera * glm::dvec4(seen, 1);
  return glm::dvec3(area.x + (1 + clip.x / clip.w) / 2 * area.width,
                    area.y + (1 - clip.y / clip.w) / 2 * area.height, -seen.z);
}

Ray Projection::RayAt(const glm::dvec2& pixel) const {
  const glm::dvec3 across((2 * (pixel.x - area.x) / area.width - 1) / clip_from_camera[0][0],
                          (1 - 2 * (pixel.y - area.y) / area.height) / clip_from_camera[1][1], 0);
  const bool perspective = clip_from_camera[2][3] != 0;
  return {world_from_camera * glm::dvec4(perspective ? glm::dvec3(0) : across, 1),
          glm::normalize(glm::dmat3(world_from_camera) *
                         ((perspective ? across : glm::dvec3(0)) - glm::dvec3(0, 0, 1)))};
}

}  // namespace scenecast
