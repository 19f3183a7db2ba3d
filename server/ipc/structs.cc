#include "server/ipc/structs.h"

namespace scenecast::ipc {

Camera CameraOf(const scene::Viewpoint& viewpoint) {
  const scene::Camera& lens = viewpoint.lens;
  return {viewpoint.position, viewpoint.rotation,
          lens.fov_degrees,   lens.orthographic_height.value_or(0),
          lens.near,          lens.far,
          lens.layer_mask};
}

scene::Viewpoint ViewpointOf(const Camera& camera) {
  scene::Viewpoint viewpoint{camera.position, camera.rotation};
  viewpoint.lens.fov_degrees = camera.fov_degrees;
  if (camera.orthographic_height > 0)
    viewpoint.lens.orthographic_height = camera.orthographic_height;
  viewpoint.lens.near = camera.near;
  viewpoint.lens.far = camera.far;
  viewpoint.lens.layer_mask = static_cast<uint32_t>(camera.layer_mask);
  return viewpoint;
}

}  // namespace scenecast::ipc
