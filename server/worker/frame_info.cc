#include "server/worker/frame_info.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/model/values.h"

namespace scenecast::worker {

namespace {

// To a FrameInfo or an InsetInfo.
template <typename Info>
void WritePane(const scene::Pane& pane, const scene::Viewpoint& viewpoint, Info& info) {
  const glm::dmat4 world = viewpoint.world_from_camera();
  const glm::dmat4 clip = viewpoint.clip_from_camera(pane.size);
  info.mutable_world_from_camera()->Add(glm::value_ptr(world), glm::value_ptr(world) + 16);
  info.mutable_clip_from_camera()->Add(glm::value_ptr(clip), glm::value_ptr(clip) + 16);
  v1::Area& area = *info.mutable_area();
  area.set_x(pane.corner.x);
  area.set_y(pane.corner.y);
  area.set_width(pane.size.width);
  area.set_height(pane.size.height);
}

}  // namespace

v1::FrameInfo FrameInfoOf(const render::Picture& picture, const scene::Shot& shot,
                          v1::Codec codec) {
  v1::FrameInfo info;
  *info.mutable_position() = scene::ToProto(picture.position);
  info.set_width(picture.color.size.width);
  info.set_height(picture.color.size.height);
  info.set_codec(codec);
  WritePane(shot.panes[0], picture.viewpoints[0], info);
  for (size_t i = 1; i < shot.panes.size(); ++i)
    WritePane(shot.panes[i], picture.viewpoints[i], *info.add_insets());
  if (const scene::Camera& lens = picture.viewpoints[0].lens; lens.written != nullptr) {
    *info.mutable_lens() = *lens.written;
  } else if (lens.layer_mask != UINT32_MAX) {
    // A visitor's automatic camera has a hidden camera's layers, which bound what it hears too.
    info.mutable_lens()->set_layer_mask(lens.layer_mask);
  }
  if (const std::optional<scene::ControllerPose>& pose = picture.controller) {
    scene::Write(pose->position, *info.mutable_controller()->mutable_position());
    scene::Write(pose->rotation, *info.mutable_controller()->mutable_rotation());
    info.mutable_controller()->set_distance(pose->distance);
  }
  if (picture.seat) {
    info.mutable_seat()->set_viewer(picture.seat->viewer);
    info.mutable_seat()->set_capture_pointer(picture.seat->capture_pointer);
  }
  info.set_coarse_order(picture.coarse_order);
  info.set_thinned_particles(picture.thinned_particles);
  info.set_dropped_lights(picture.dropped_lights);
  scene::WriteTimestamp(picture.timestamp, info);
  info.set_up(picture.up.z ? v1::UP_AXIS_Z : v1::UP_AXIS_Y);
  return info;
}

}  // namespace scenecast::worker
