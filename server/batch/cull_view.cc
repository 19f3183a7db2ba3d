#include "server/batch/cull_view.h"

#include <glm/gtc/matrix_transform.hpp>

namespace scenecast::batch {

glm::dmat4 CullView::PixelsFromEye() const {
  const glm::dmat4 camera_from_eye = glm::mat4_cast(glm::inverse(viewpoint.rotation));
  const glm::dvec3 half(size.width / 2.0, size.height / 2.0, 1);
  glm::dmat4 pixels = glm::translate(glm::scale(glm::dmat4(1), half), {1, 1, 0}) *
                      viewpoint.clip_from_camera(size) * camera_from_eye;
  for (int column = 0; column < 4; ++column) pixels[column].z = -camera_from_eye[column].z;
  return pixels;
}

}  // namespace scenecast::batch
