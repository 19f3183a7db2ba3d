#include "server/ipc/structs.h"

namespace scenecast::ipc {

Camera CameraOf(const scene::Viewpoint& viewpoint) {
  const scene::Camera& lens = viewpoint.lens;
  Camera camera{viewpoint.position, viewpoint.rotation,
                lens.fov_degrees,   lens.orthographic_height.value_or(0),
                lens.near,          lens.far,
                lens.layer_mask,    lens.sections.size()};
  std::ranges::copy(lens.sections, camera.sections.begin());
  camera.has_intrinsics = lens.intrinsics ? 1 : 0;
  camera.intrinsics = lens.intrinsics.value_or(wire::LensModel());
  return camera;
}

scene::Viewpoint ViewpointOf(const Camera& camera) {
  scene::Viewpoint viewpoint{camera.position, camera.rotation};
  viewpoint.lens.fov_degrees = camera.fov_degrees;
  if (camera.orthographic_height > 0)
    viewpoint.lens.orthographic_height = camera.orthographic_height;
  viewpoint.lens.near = camera.near;
  if (camera.has_intrinsics != 0) viewpoint.lens.intrinsics = camera.intrinsics;
  viewpoint.lens.far = camera.far;
  viewpoint.lens.layer_mask = static_cast<uint32_t>(camera.layer_mask);
  std::copy_n(camera.sections.begin(), std::min<size_t>(camera.section_count, scene::kMostSections),
              std::back_inserter(viewpoint.lens.sections));
  return viewpoint;
}

std::string PackCameras(const std::vector<scene::Viewpoint>& viewpoints) {
  std::string bytes;
  for (const scene::Viewpoint& viewpoint : viewpoints) bytes += Pack(CameraOf(viewpoint));
  return bytes;
}

std::vector<scene::Viewpoint> UnpackCameras(const std::string& bytes) {
  std::vector<scene::Viewpoint> viewpoints;
  for (const Camera& camera : UnpackAll<Camera>(bytes)) viewpoints.push_back(ViewpointOf(camera));
  return viewpoints;
}

}  // namespace scenecast::ipc
