#include "server/ipc/structs.h"

namespace scenecast::ipc {

Camera CameraOf(const scene::Viewpoint& viewpoint) {
  const scene::Camera& lens = viewpoint.lens;
  Camera camera{viewpoint.position, viewpoint.rotation,
                lens.fov_degrees,   lens.orthographic_height.value_or(0),
                lens.near,          lens.far,
                lens.layer_mask,    lens.sections.size()};
  std::ranges::copy(lens.sections, camera.sections.begin());
  return camera;
}

scene::Viewpoint ViewpointOf(const Camera& camera) {
  scene::Viewpoint viewpoint{camera.position, camera.rotation};
  viewpoint.lens.fov_degrees = camera.fov_degrees;
  if (camera.orthographic_height > 0)
    viewpoint.lens.orthographic_height = camera.orthographic_height;
  viewpoint.lens.near = camera.near;
  viewpoint.lens.far = camera.far;
  viewpoint.lens.layer_mask = static_cast<uint32_t>(camera.layer_mask);
  std::copy_n(camera.sections.begin(), std::min<size_t>(camera.section_count, scene::kMostSections),
              std::back_inserter(viewpoint.lens.sections));
  return viewpoint;
}

}  // namespace scenecast::ipc
