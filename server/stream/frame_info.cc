#include "server/stream/frame_info.h"

#include <glm/gtc/type_ptr.hpp>

namespace scenecast::stream {

v1::FrameInfo FrameInfoOf(const render::Picture& picture, v1::Codec codec) {
  v1::FrameInfo info;
  *info.mutable_position() = scene::ToProto(picture.position);
  info.set_width(picture.color.size.width);
  info.set_height(picture.color.size.height);
  info.set_codec(codec);
  const glm::dmat4 world = picture.viewpoint.world_from_camera();
  const glm::dmat4 clip = picture.viewpoint.clip_from_camera(picture.color.size);
  info.mutable_world_from_camera()->Add(glm::value_ptr(world), glm::value_ptr(world) + 16);
  info.mutable_clip_from_camera()->Add(glm::value_ptr(clip), glm::value_ptr(clip) + 16);
  if (picture.viewpoint.lens.written != nullptr)
    *info.mutable_lens() = *picture.viewpoint.lens.written;
  info.set_coarse_order(picture.coarse_order);
  info.set_thinned_particles(picture.thinned_particles);
  return info;
}

}  // namespace scenecast::stream
