#include <scenecast/projection.h>

#include "wire/lens/lens_model.h"

namespace scenecast {
namespace {

// Between OpenGL's camera space and OpenCV's.
constexpr glm::dvec3 kFlipToOpenCv(1, -1, -1);

std::optional<wire::LensModel> DistortionOf(const Projection& projection) {
  if (!projection.intrinsics) return std::nullopt;
  const Intrinsics& given = *projection.intrinsics;
  const wire::LensModel lens =
      wire::LensModelOf({given.width, given.height}, {given.fx, given.fy}, {given.cx, given.cy},
                        given.distortion, given.fisheye);
  if (!lens.distorts()) return std::nullopt;
  return lens.Resized({projection.area.width, projection.area.height});
}

}  // namespace

std::optional<glm::dvec3> Projection::ToScreen(const glm::dvec3& point) const {
  const glm::dvec3 seen =
      (point - glm::dvec3(world_from_camera[3])) * glm::dmat3(world_from_camera);
  if (const std::optional<wire::LensModel> lens = DistortionOf(*this)) {
    const std::optional<glm::dvec2> pixel = lens->Project(seen * kFlipToOpenCv);
    if (!pixel) return std::nullopt;
    return glm::dvec3(area.x + pixel->x, area.y + pixel->y, -seen.z);
  }
  if (!(seen.z < 0)) return std::nullopt;
  const glm::dvec4 clip = clip_from_camera * glm::dvec4(seen, 1);
  return glm::dvec3(area.x + (1 + clip.x / clip.w) / 2 * area.width,
                    area.y + (1 - clip.y / clip.w) / 2 * area.height, -seen.z);
}

Ray Projection::RayAt(const glm::dvec2& pixel) const {
  const glm::dvec2 within = pixel - glm::dvec2(area.x, area.y);
  if (const std::optional<wire::LensModel> lens = DistortionOf(*this)) {
    const glm::dvec3 direction = lens->Unproject(within).value_or(glm::dvec3(NAN));
    return {world_from_camera[3], glm::dmat3(world_from_camera) * (direction * kFlipToOpenCv)};
  }
  const glm::dmat4& clip = clip_from_camera;
  const glm::dvec3 across((2 * within.x / area.width - 1 + clip[2][0]) / clip[0][0],
                          (1 - 2 * within.y / area.height + clip[2][1]) / clip[1][1], 0);
  const bool perspective = clip[2][3] != 0;
  return {world_from_camera * glm::dvec4(perspective ? glm::dvec3(0) : across, 1),
          glm::normalize(glm::dmat3(world_from_camera) *
                         ((perspective ? across : glm::dvec3(0)) - glm::dvec3(0, 0, 1)))};
}

}  // namespace scenecast
